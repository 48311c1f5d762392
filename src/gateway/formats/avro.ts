import { isContainer } from '../../pipeline/container/format.js';
import { readBlocks, readHeader } from '../../pipeline/container/read.js';
import { containerType, legacyCalendarOf } from '../../pipeline/container/schema.js';
import { encodeHeader, newSync } from '../../pipeline/container/write.js';
import type { Binding, BlockSegment, Rejection } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Type } from '../../schema/model.js';
import { type Format, messagesOutput } from './format.js';

const schemaTexts = new WeakMap<Type, string>();

export const AVRO: Format & Required<Pick<Format, 'open'>> = {
  title: 'Avro',
  codec: 'avro',
  mediaTypes: /avro/,
  endings: ['avro'],
  startsLike: isContainer,
  schemaFormat: 'avro',
  hasMessages: true,

  async open({ limits }, _options, { bytes }) {
    const header = await readHeader(bytes, limits);
    const type = containerType(header, limits);
    const legacyCalendar = legacyCalendarOf(header);
    const container = { schema: header.schema, legacyCalendar };
    function explain(rejection: Rejection): void {
      rejection.header = { container };
    }
    return {
      many: true,
      segments: async (bind) =>
        boundBlocks(readBlocks(bytes, header, limits), await bind({ format: 'avro', type, legacyCalendar }), explain),
    };
  },

  output({ framing, batch, compression = 'snappy' }, many) {
    if (framing !== 'container') return messagesOutput('avro', batch, many);
    const sync = newSync();
    return {
      contentType: 'application/avro',
      settings: { format: 'avro', layout: 'blocks', compression, sync },
      header(type) {
        const schema = schemaTexts.get(type) ?? printAvroSchema(type);
        schemaTexts.set(type, schema);
        return encodeHeader({ schema, compression, sync });
      },
    };
  },
};

async function* boundBlocks(
  groups: AsyncIterable<BlockSegment['blocks']>,
  binding: Binding,
  explain: BoundSegment['explain'],
): AsyncGenerator<BoundSegment> {
  for await (const blocks of groups) yield { segment: { layout: 'blocks', blocks }, binding, explain };
}
