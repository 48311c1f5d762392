import { memoized } from '../../base/memoized.js';
import { rememberedOptions } from '../../gateway/convert/presets.js';
import { parseWriteOptions, type WriteOptions } from '../../gateway/datasets/options.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { readPayloadField } from '../payload-field.js';
import { type Definition, givenFields, type Wire } from '../rpc.js';

export interface WriteFields extends Record<string, unknown> {
  dataset?: string;
  messages: { type_url?: string; value?: Buffer }[];
  partitionBy: string[];
  keepPartitionColumns?: boolean;
  deadLetterPayloads?: boolean;
  idempotencyKey?: string;
  ifMatch?: string;
}

export interface WriteRequest {
  payloads: Payloads;
  /** All the others. They are frozen if they are remembered. */
  fields: WriteFields;
}

const PAYLOADS_FIELD = 2;

/** Remembers the fields that come with payloads, so that a write finds the plan of an earlier one. */
export function writeWire({ requestDeserialize }: Definition): Pick<Wire, 'decode'> {
  const remembered = rememberedOptions<WriteFields>();
  return {
    decode(message): WriteRequest {
      const { payloads, rest } = readPayloadField(message, PAYLOADS_FIELD);
      // The records are then among the other fields.
      if (payloads.bounds.length === 0) return { payloads, fields: requestDeserialize(rest) as WriteFields };
      const text = rest.toString('latin1');
      const known = remembered.get(text);
      if (known) return { payloads, fields: known };
      const fields = requestDeserialize(rest) as WriteFields;
      const mayRecur = !fields.idempotencyKey && !fields.ifMatch && fields.messages.length === 0;
      if (mayRecur) remembered.set(text, Object.freeze(fields));
      return { payloads, fields };
    },
  };
}

const frozenOptions = memoized((fields: WriteFields) => Object.freeze(parseFields(fields)));

export function optionsIn(fields: WriteFields): WriteOptions {
  return Object.isFrozen(fields) ? frozenOptions(fields) : parseFields(fields);
}

function parseFields({ dataset, payloads, messages, idempotencyKey, ifMatch, ...options }: WriteFields): WriteOptions {
  const { partitionBy, keepPartitionColumns, deadLetterPayloads, ...rest } = options;
  const given = givenFields({ partitionBy: partitionBy.join(), ...rest });
  return parseWriteOptions(given, { keepPartitionColumns, deadLetterPayloads });
}
