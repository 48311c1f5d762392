import { SAVE_MODES, type SaveMode } from '../../dataset/write-contract.js';
import { CONVERT_OPTIONS, INPUT_OPTIONS, type WithParsedSchemas } from '../convert/options.js';
import { FORMAT_NAMES, FORMAT_OPTIONS, FORMATS } from '../formats/table.js';
import { invalidOption, type OptionDeclarations, type OptionsOf, optionParser } from '../options.js';

const { subject, schema, message } = INPUT_OPTIONS;

const LAYOUT_OPTIONS = {
  partitionBy: CONVERT_OPTIONS.partitionBy,
  compression: { ...CONVERT_OPTIONS.compression, description: 'The compression of the files. Default: snappy.' },
  recordName: { type: 'text', description: "The name of the files' root record. Default: the schema's own." },
  recordNamespace: { type: 'text', description: "The namespace of that record. Default: the schema's own." },
  keepPartitionColumns: {
    type: 'boolean',
    description: 'Whether a field that names a folder stays in the files too. Default: true.',
  },
  timeZone: {
    type: 'text',
    description: 'The zone of partition dates, and of instants typed without an offset. Default: UTC.',
  },
} as const satisfies OptionDeclarations;

const RETENTION_OPTIONS = {
  retain: { type: 'text', description: 'How long records and dead letters are kept, such as 30d. It needs retainBy.' },
  retainBy: { type: 'text', description: 'The date or timestamp column that retain counts from. Nulls stay.' },
} as const satisfies OptionDeclarations;

export const PROTECTION_OPTIONS = {
  drop: {
    type: 'text',
    commas: true,
    description:
      'Paths of fields that are never stored, with commas between. * stands for any part of a name, and ** for any depth.',
  },
  hash: {
    type: 'text',
    commas: true,
    description: 'Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey.',
  },
  where: { type: 'text', description: 'A filter. Records that fail it are counted as skipped, and not stored.' },
  deadLetterPayloads: {
    type: 'boolean',
    description: 'Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash.',
  },
} as const satisfies OptionDeclarations;

const { avroSchema, toSchema, toSubject, toVersion, toMessage } = CONVERT_OPTIONS;

/** The members of a declaration that can be changed later. */
export const CHANGEABLE_OPTIONS = { ...PROTECTION_OPTIONS, ...RETENTION_OPTIONS } as const;

export const DECLARATION_OPTIONS = { subject, schema, message, ...LAYOUT_OPTIONS, ...CHANGEABLE_OPTIONS } as const;

export const WRITE_OPTIONS = {
  ...INPUT_OPTIONS,
  ...{ avroSchema, toSchema, toSubject, toVersion, toMessage },
  ...LAYOUT_OPTIONS,
  ...CHANGEABLE_OPTIONS,
  inferSchema: {
    type: 'boolean',
    description: 'Take the schema of a new dataset from its records. A folder does so when none is named.',
  },
  saveMode: {
    type: 'keyword',
    values: SAVE_MODES,
    synonyms: { error: 'errorIfExists' },
    description:
      'What to do when there are records already. Default: append for a dataset, errorIfExists for a folder.',
  },
  partitionOverwriteMode: {
    type: 'keyword',
    values: ['static', 'dynamic'],
    description: 'What overwrite replaces: everything (static, the default), or the partitions that get records.',
  },
} as const satisfies OptionDeclarations;

export type WriteOptions = WithParsedSchemas<OptionsOf<typeof WRITE_OPTIONS>> & {
  /** The members that can be changed are only for a new dataset. A stream compares them at its start, and not later. */
  followsChanges?: boolean;
  /** A stream's metadata columns that are stored although they can hold protected values, with commas between. */
  keepMetadata?: string;
};

export const parseWriteOptions = optionParser(WRITE_OPTIONS);

export function saveModeOf({ saveMode, partitionOverwriteMode }: WriteOptions, byDefault: SaveMode): SaveMode {
  if (partitionOverwriteMode === 'dynamic' && saveMode !== 'overwrite') {
    throw invalidOption('partitionOverwriteMode says what an overwrite replaces; add saveMode=overwrite');
  }
  return saveMode === 'overwrite' && partitionOverwriteMode === 'dynamic' ? 'dynamic' : (saveMode ?? byDefault);
}

export const INFER_OPTIONS = {
  from: {
    ...WRITE_OPTIONS.from,
    values: FORMAT_NAMES.filter((name) => FORMATS[name].text),
    description: 'The format of the input. Default: what its name says, else JSON if it starts so, else CSV.',
  },
  recordName: { type: 'text', description: 'The name of the record. Default: topLevelRecord.' },
  recordNamespace: { type: 'text', description: 'Its namespace. Default: none.' },
  mode: WRITE_OPTIONS.mode,
  encoding: WRITE_OPTIONS.encoding,
  ...FORMAT_OPTIONS,
} as const;
