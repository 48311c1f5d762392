import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { checkDatasetName, declarationOf } from '../../dataset/declaration.js';
import type { CONVERT_OPTIONS, WithParsedSchemas } from '../../gateway/convert/options.js';
import { checkSchemaNames, namesSchema, targetNames, textSchemaNames, typeOf } from '../../gateway/convert/schemas.js';
import { WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { FORMAT_OPTIONS, FORMATS } from '../../gateway/formats/table.js';
import { invalidOption, type OptionDeclarations, type OptionsOf } from '../../gateway/options.js';
import { parseFieldPaths } from '../../schema/field-paths.js';
import { parseSchema, type Schema } from '../../schema/schema.js';
import { KEY_COLUMN, planAddedColumns } from '../../stream/added-columns.js';
import { CHANGE_OPTIONS, planChanges } from '../../stream/change-options.js';
import type { SourceDescriptor, SourceSetup } from '../../stream/descriptor.js';
import type { StreamOptions } from '../../stream/destination.js';
import type { SourcePlan } from '../../stream/source.js';
import { readSchemaFlag } from '../arguments/schema-source.js';

const { saveMode: _mode, partitionOverwriteMode: _overwrite, inferSchema: _infer, ...APPEND_OPTIONS } = WRITE_OPTIONS;

/** What a stream has beside its source's settings. */
export const STREAM_OPTIONS = {
  ...APPEND_OPTIONS,
  ...CHANGE_OPTIONS,
  mode: {
    ...WRITE_OPTIONS.mode,
    description: 'PERMISSIVE (default) makes a bad message a dead letter and goes on. FAILFAST stops the stream.',
  },
  dataset: { type: 'text', description: 'The dataset to store the records in.' },
  checkpoint: { type: 'text', description: "A name for the stream's position in the dataset. A new one starts over." },
  includeMetadata: { type: 'boolean', description: "Add the source's columns, such as the offset or the file's path." },
  keepMetadata: {
    type: 'text',
    commas: true,
    description: 'Metadata columns to store under drop or hash although they can hold the same values, such as _key.',
  },
} as const satisfies OptionDeclarations;

type GivenOptions = OptionsOf<typeof STREAM_OPTIONS>;

/** Refuses the first of `names` that is given. `reason` says when it has no effect. */
function refuseUnused(given: Record<string, unknown>, names: readonly string[], reason: string): void {
  const unused = names.find((name) => given[name] !== undefined);
  if (unused !== undefined) throw invalidOption(`${unused} has no effect ${reason}`);
}

/** A schema may be a path. A mistake in it is found at the start, rather than at the first message. */
export function withParsedSchema<Options extends OptionsOf<typeof CONVERT_OPTIONS>>(
  options: Options,
  protoPath: readonly string[] | undefined,
  limits: Limits,
): WithParsedSchemas<Options> {
  checkSchemaNames(options);
  targetNames(options);
  const parsed = (['schema', 'avroSchema', 'toSchema'] as const).flatMap((name) => {
    const [given, message] = [options[name], name === 'schema' ? options.message : options.toMessage];
    if (given === undefined) return [];
    const schema = parseSchema(readSchemaFlag(given, { protoPath, message, limits }), { limits });
    if (message !== undefined) typeOf(schema, message);
    return [[name, schema]];
  });
  if (parsed.length === 0) refuseUnused({ protoPath }, ['protoPath'], 'without schema');
  return { ...options, ...Object.fromEntries(parsed) };
}

function checkOptions({ delivers, columns }: SourceDescriptor, given: GivenOptions): void {
  const { from, batch, framing, dataset } = given;
  if (dataset !== undefined) checkDatasetName(dataset);
  const stray = parseFieldPaths('keepMetadata', given.keepMetadata).find((name) => !Object.hasOwn(columns, name));
  if (stray) throw invalidOption(`keepMetadata takes ${Object.keys(columns).join(', ')}, not ${quote(stray)}`);
  const format = from && FORMATS[from];
  if (delivers === 'messages' && (format?.hasMessages === false || batch !== undefined || framing === 'container')) {
    throw invalidOption('a message holds one Avro, Protobuf or JSON record; CSV, batches and containers are for files');
  }
  const fileOptions = Object.keys(FORMAT_OPTIONS);
  if (delivers === 'messages')
    refuseUnused(given, [...fileOptions, 'encoding'], 'on messages, since it describes a file');
  if (format === undefined) return;
  // A printed record is JSON too.
  const isJsonUsed = format.codec === 'json' || dataset === undefined;
  const unused = [
    ...fileOptions.filter((name) => !(name in (format.options ?? {}))),
    ...(format.hasMessages ? [] : ['framing']),
    ...(format.text ? ['batch'] : ['encoding']),
    ...(format.codec === 'avro' ? ['unknownFields'] : []),
    ...(isJsonUsed ? [] : ['json']),
  ];
  refuseUnused(given, unused, `with from=${from}`);
}

/** Checks a stream's options and its source's settings, without connecting. */
export function planStream(
  descriptor: SourceDescriptor,
  settings: Record<string, unknown>,
  given: GivenOptions,
  setup: Pick<SourceSetup, 'availableNow' | 'commits' | 'storeLocation' | 'limits' | 'maxBatchBytes'> & {
    protoPath?: string[];
  },
): { source: SourcePlan; options: StreamOptions } {
  checkOptions(descriptor, given);
  const { protoPath, limits } = setup;
  const keyNames = { schema: given.keySchema, message: given.keyMessage };
  const keySchema =
    given.keySchema === undefined ? undefined : (withParsedSchema(keyNames, protoPath, limits).schema as Schema);
  const parsed = withParsedSchema(given, keySchema && given.schema === undefined ? undefined : protoPath, limits);
  const changes = planChanges({ ...given, keySchema });
  if (!(KEY_COLUMN in descriptor.columns))
    refuseUnused(given, Object.keys(CHANGE_OPTIONS), `on ${descriptor.name}, whose input has no keys`);
  if (!given.includeMetadata && !changes) refuseUnused(given, ['keepMetadata'], 'without includeMetadata');
  const added = planAddedColumns(descriptor, given, changes);
  declarationOf(parsed);
  // An undefined option would hide what the dataset declares.
  const defined = Object.entries({ ...parsed, added }).filter(([, value]) => value !== undefined);
  const options: StreamOptions = Object.fromEntries(defined);
  if (descriptor.delivers === 'files' && !namesSchema(textSchemaNames(options))) options.inferSchema = true;
  const { dataset } = given;
  const includeMetadata = added !== undefined && added.fields.length > 0;
  const plan = descriptor.plan({ ...settings, ...setup, dataset, includeMetadata, changes, reading: options });
  return { source: { source: descriptor.name, ...plan }, options };
}
