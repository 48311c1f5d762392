import type { ConvertedPayloads } from '../../gateway/convert/contract.js';
import type { ConvertOptions } from '../../gateway/convert/options.js';
import { parseWithPreset, rememberedOptions } from '../../gateway/convert/presets.js';
import { bufferPool } from '../../pipeline/buffer-pool.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { readPayloadField, writePayloadField } from '../payload-field.js';
import { type Definition, givenFields, type Wire } from '../rpc.js';

export interface ConvertRequest {
  options: ConvertOptions;
  idempotencyKey?: string;
  payloads: Payloads;
}

const PAYLOADS_FIELD = 1;

/** Remembers parsed options and the last encoded count, since each costs as much as converting a small record. */
export function convertWire(
  { requestDeserialize, responseSerialize }: Definition,
  preset: ConvertOptions,
): Partial<Wire<ConvertedPayloads>> {
  const remembered = rememberedOptions();
  let lastCount = { records: 0, bytes: responseSerialize({}) };

  return {
    decode(message): ConvertRequest {
      const { payloads, rest } = readPayloadField(message, PAYLOADS_FIELD);
      const text = rest.toString('latin1');
      const known = remembered.get(text);
      if (known) return { options: known, payloads };
      const { idempotencyKey, ...fields } = givenFields(requestDeserialize(rest));
      const options = parseWithPreset(fields, preset);
      if (idempotencyKey === undefined) remembered.set(text, options);
      return { options, idempotencyKey: idempotencyKey as string | undefined, payloads };
    },
    encode({ payloads, records, rejected, problems, lossy }) {
      if (records !== lastCount.records) lastCount = { records, bytes: responseSerialize({ records }) };
      const isPlain = rejected === 0 && lossy === 0;
      const rest = isPlain ? lastCount.bytes : responseSerialize({ records, rejected, problems, lossy });
      const message = writePayloadField(payloads, rest);
      bufferPool.giveBack(payloads.bytes);
      return message;
    },
  };
}
