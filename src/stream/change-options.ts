/** The options for a topic whose keys and tombstones carry meaning, as those of change data do. */
import type { InputContext } from '../gateway/convert/contract.js';
import { INPUT_OPTIONS, type InputOptions } from '../gateway/convert/options.js';
import { findSchema, namesSchema, SCHEMA_LANGUAGES, typeOf } from '../gateway/convert/schemas.js';
import { FRAMING_NAMES } from '../gateway/framings/table.js';
import { invalidOption, type OptionDeclarations, type OptionsOf } from '../gateway/options.js';
import type { Schema } from '../schema/schema.js';

export const CHANGE_OPTIONS = {
  keyFormat: {
    type: 'keyword',
    values: ['auto', 'avro', 'protobuf', 'json', 'string'],
    description: 'Decode each key into _key. With auto, its framing names its schema.',
  },
  keySubject: { type: 'text', description: "The subject of the keys' registered schema." },
  keySchema: { type: 'text', description: "The text of the keys' schema, in place of a registered one." },
  keyMessage: { type: 'text', description: 'The Protobuf message of the keys.' },
  keyFraming: {
    ...INPUT_OPTIONS.framing,
    values: FRAMING_NAMES,
    description: 'What stands before a key. Default: told from its first bytes, except raw Avro.',
  },
  tombstones: {
    type: 'keyword',
    values: ['store', 'skip'],
    description: 'What becomes of a message with no value. Default: store if keys are decoded, else skip.',
  },
} as const satisfies OptionDeclarations;

export type ChangeOptions = Omit<OptionsOf<typeof CHANGE_OPTIONS>, 'keySchema'> & { keySchema?: Schema };

export interface ChangePlan {
  /** Keys stay bytes, are text, or are read by these options. */
  keys: 'bytes' | 'string' | InputOptions;
  storesTombstones: boolean;
}

/** Absent when neither keys nor tombstones are wanted. */
export function planChanges(options: ChangeOptions): ChangePlan | undefined {
  const keys = keyReadingOf(options);
  const storesTombstones = options.tombstones === undefined ? keys !== 'bytes' : options.tombstones === 'store';
  return keys !== 'bytes' || storesTombstones ? { keys, storesTombstones } : undefined;
}

/** Throws if the keys' schema is not to be had, which is no fault of any message. */
export async function checkKeySetup(
  { registry, limits }: InputContext,
  changes: ChangePlan | undefined,
): Promise<void> {
  const keys = changes?.keys;
  if (typeof keys !== 'object' || !namesSchema(keys)) return;
  const { schema } = await findSchema(keys, registry, limits);
  if (keys.message !== undefined) typeOf(schema, keys.message);
  if (keys.from !== undefined && keys.from !== 'json' && keys.from !== schema.format) {
    throw invalidOption(`keyFormat is ${keys.from}, but the keys' schema is ${SCHEMA_LANGUAGES[schema.format]}`);
  }
}

function keyReadingOf(options: ChangeOptions): ChangePlan['keys'] {
  const { keyFormat, keySubject: subject, keySchema: schema, keyMessage: message, keyFraming } = options;
  const isNamed = subject !== undefined || schema !== undefined || message !== undefined;
  if (subject !== undefined && schema !== undefined)
    throw invalidOption('give either keySubject or keySchema, not both');
  if (keyFormat === 'string') {
    if (isNamed || keyFraming) throw invalidOption('keyFormat string takes keys as text, with no schema or framing');
    return 'string';
  }
  if (!isNamed && keyFormat === undefined && keyFraming === undefined) return 'bytes';
  if (!isNamed && (keyFormat === 'json' || keyFraming === 'raw')) {
    throw invalidOption('such keys need keySubject or keySchema; to keep them as text, use keyFormat string');
  }
  if (keyFormat === 'auto' && keyFraming === 'raw')
    throw invalidOption('keyFormat auto is for framed keys, not raw ones');
  // Under an inline schema, Avro is otherwise taken to be raw.
  const framing = keyFraming ?? (keyFormat === 'auto' && schema !== undefined ? 'confluent' : undefined);
  return { from: keyFormat === 'auto' ? undefined : keyFormat, subject, schema, message, framing };
}
