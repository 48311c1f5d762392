import { type CodecOptions, compileWriter } from '../../codec/plan.js';
import { Rescue } from '../../codec/protect/rescue.js';
import { outputLength, rewindOutput, writeRecord } from '../../codec/transcode.js';
import type { RecordType } from '../../schema/model.js';
import type { Consumer } from './consumer.js';

/** For each record that is not rejected, what a dataset would keep in `_rescued_data`, in base64. */
export type Rescues = (string | undefined)[];

/** The target is the Avro record that a message is stored as. Other sources have none. It must be a job's last consumer. */
export function rescuesConsumer(_settings: undefined, codec: CodecOptions): Consumer<RecordType | undefined, Rescues> {
  const rescues: Rescues = [];
  return {
    bind({ type }, record) {
      if (record === undefined) return () => void rescues.push(undefined);
      const writer = compileWriter('avro', type, record, codec);
      const rescue = new Rescue(type, codec);
      return (bytes, start, end) => {
        const mark = outputLength();
        rescue.discard();
        writeRecord(writer);
        rewindOutput(mark);
        const payload = rescue.payload(bytes, start, end);
        rescues.push(payload && Buffer.from(payload).toString('base64'));
      };
    },
    finish: () => rescues,
  };
}
