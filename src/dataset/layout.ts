import { GatewayError } from '../base/errors.js';
import { memoized } from '../base/memoized.js';
import { compileWriter, DEFAULT_CODEC_OPTIONS } from '../codec/plan.js';
import type { PartitionTarget } from '../pipeline/consumers/partitions.js';
import { childrenOf } from '../schema/avro/equality.js';
import { columnKey, stampOf, withKey, withProtectionNote, withStamp } from '../schema/avro/identity.js';
import { MergedSchema } from '../schema/avro/merged-schema.js';
import { namespaceOf } from '../schema/avro/names.js';
import { printAvroSchema } from '../schema/avro/print.js';
import { fieldNamed } from '../schema/avro/select.js';
import { withUniqueNames } from '../schema/avro/unique-names.js';
import { requireSharedField } from '../schema/field-pairs.js';
import { EXTRA_FIELD, roleOf } from '../schema/json-schema/mapped.js';
import { numberedRecordOf } from '../schema/mapping/field-numbers.js';
import { protobufAsAvro } from '../schema/mapping/protobuf-to-avro.js';
import {
  describeType,
  type Field,
  nullable,
  type RecordType,
  shortName,
  type Type,
  withoutNull,
} from '../schema/model.js';
import { isImplied, withDeclaredLogicalType } from '../schema/semantic.js';
import type { Declaration } from './declaration.js';
import {
  isPlainField,
  isSameName,
  type PartitionExpression,
  parsePartitionBy,
  repeatsColumn,
  resolveExpression,
} from './partition-by.js';
import { requirePartitionsKept } from './partition-changes.js';
import { placeSchema } from './place-schema.js';
import { isProtected } from './protect/members.js';
import { type ProtectionPlan, planProtection } from './protect/plan.js';
import type { FolderValue } from './scan/folder-values.js';
import { type DatasetSchema, mergeSchemas } from './stored-schema.js';
import { checkKeyOf } from './value-checks.js';

export const RESCUED_DATA: Field = {
  name: '_rescued_data',
  type: nullable({ kind: 'bytes' }),
  defaultJson: 'null',
  doc: 'The original payload, when it held more than the other columns can.',
};

/** How the records of one writer schema are stored in one dataset. */
export interface FileLayout {
  schema: DatasetSchema;
  target: PartitionTarget;
  /** The schema as it was offered, before fields were dropped and it was placed among the dataset's. */
  offered: RecordType;
  /** Stands for the check that `target` makes of each record. */
  checkKey: string;
  /** The clash that its types win, provided that the columns hold no value yet. */
  clash?: GatewayError;
}

export interface LayoutOptions {
  /** Columns that the caller adds to each record. */
  trailing?: readonly Field[];
  /** They are there only for `partitionBy`, so a record that has fields of their names does without them. */
  trailingYields?: boolean;
  /** The schemas of the records that these are to join, oldest first. */
  held?: readonly DatasetSchema[];
  /** The `column=value` folders that there are, where `held` may lack the fields that they are named after. */
  folders?: readonly FolderValue[];
  /** Whether there are records already, so that these may be an export of them. */
  mayBeExport?: boolean;
  /** Gives the record or message in every registered version, oldest first. */
  versions?(): Promise<RecordType[]>;
  /** The types that the records are read into first, in order. The last is stored. */
  targets?: Type[];
  /** The schemas that tell what the columns have been called. Default: `held`. */
  earlier?: readonly DatasetSchema[];
  hashKey?: string;
}

/** The record that values of a type are stored as. */
export function avroRecordOf(type: Type): RecordType {
  if (type.kind === 'record') return type.protobuf ? protobufAsAvro(type).type : type;
  throw new GatewayError('schema_mismatch', `a dataset holds records, but the schema is ${describeType(type)}`);
}

export async function layoutOf(read: Type, declaration: Declaration, options: LayoutOptions = {}): Promise<FileLayout> {
  const { held = [], targets = [] } = options;
  const source = targets.reduce(requireReadable, read);
  const message = avroRecordOf(source) === source ? undefined : (source as RecordType);
  const unprotected = message
    ? numberedRecordOf(message)
    : withJsonKeys(withProtectionNote(source as RecordType, undefined));
  const plan = await protectionPlanOf(unprotected, message, declaration, options);
  const numbered = plan?.protect(unprotected) ?? unprotected;
  const isReshaped = targets.length > 0 || plan?.rules !== undefined;
  // A copy, since the codec tells layouts apart by this object.
  const whole = isReshaped ? { ...numbered } : avroRecordOf(source);
  const isOwn = ({ name }: Field): boolean => whole.fields.some((field) => isSameName(field.name, name));
  const trailing = options.trailingYields && options.trailing?.every(isOwn) ? [] : (options.trailing ?? []);
  const added = message ? [RESCUED_DATA, ...trailing] : trailing;
  const expressions = parsePartitionBy(declaration.partitionBy);
  const derived = expressions.filter((expression) => !isPlainField(expression));
  const taken = [...whole.fields.map(({ name }) => name), ...derived.map(({ column }) => column)];
  const clash = added.find(({ name }) => taken.some((other) => isSameName(other, name)));
  if (clash) throw new GatewayError('schema_mismatch', `the dataset adds a column \`${clash.name}\`, a name in use`);

  // An export has the columns that only folders hold. They are checked against the folders, and not stored again.
  const repeats = expressions.map((expression) =>
    options.mayBeExport ? whole.fields.findIndex((field) => repeatsColumn(field, expression)) : -1,
  );
  const indexes = [...whole.fields.keys()].filter((index) => !repeats.includes(index));
  const record = withOnly(whole, indexes);
  const name = recordNameOf(whole, declaration);
  const namesFoldersByCount = (expression: PartitionExpression): boolean => {
    const field = isPlainField(expression) ? fieldNamed(whole, expression.column) : undefined;
    const type = field && withoutNull(field.type);
    const isSpeltOtherwise = type !== undefined && isImplied(type) && /^date|timestamp-m/.test(describeType(type));
    return isSpeltOtherwise && options.folders?.some((folder) => isCountOf(expression.column, folder)) === true;
  };
  const keepsImplied = mergeSchemas(held).sources.some(hasUndeclaredTypes) || expressions.some(namesFoldersByCount);
  const asStored = (type: RecordType): RecordType => {
    const own = withOnly(stampOf(type) ? withStamp(type, undefined) : type, indexes);
    const isAsItIs = name === type.name && added.length === 0 && !plan?.rules && own.fields === type.fields;
    const stored = isAsItIs ? own : withUniqueNames({ ...own, name, fields: [...own.fields, ...added] });
    return keepsImplied ? stored : withDeclaredTypes(stored);
  };

  const offered = asStored(numbered);
  const withHistory = async (): Promise<RecordType> => {
    if (!message || !options.versions || held.length === 0) return offered;
    const known = withEarlierNames(message, await options.versions());
    return asStored(plan?.protect(known) ?? known);
  };
  const isOnlyCopy = expressions.map((expression) => !declaration.keepPartitionColumns && isPlainField(expression));
  const leftOutOf = (named: RecordType): number[] =>
    expressions.flatMap((expression, at) => (isOnlyCopy[at] && resolveExpression(named, expression).fields) || []);
  const placed = await placeSchema(offered, held, { withHistory, leftOutOf });
  requirePartitionsKept(mergeSchemas(held), placed.merged, expressions);

  const named = placed.merged.namedAsColumns(placed.source);
  const leftOut = leftOutOf(named);
  const needed = leftOut.find((index) => index >= indexes.length);
  if (needed !== undefined) {
    const { name: column } = named.fields[needed] as Field;
    const cure = `name the folders otherwise, as in ${column} AS ${column.replace(/^_/, '')}`;
    throw new GatewayError('invalid_option', `keepPartitionColumns cannot leave out \`${column}\`; ${cure}`);
  }
  const kept = [...indexes.keys()].filter((index) => !leftOut.includes(index));
  if (kept.length === 0 && leftOut.length > 0) {
    throw new GatewayError('schema_mismatch', 'every field is a partition column, so the files would hold none');
  }
  const { timeZone = 'UTC' } = declaration;
  const trailingStart = named.fields.length - trailing.length;
  const keys = expressions.map((expression, at): PartitionTarget['keys'][number] => {
    const { part, epochUnit, column, path } = expression;
    const { fields, type } = resolveExpression(named, expression);
    // Readers turn such a folder's name back into an instant, so its zone cannot vary from write to write.
    const key = {
      timeZone: part ? undefined : timeZone,
      isOnlyCopy: isOnlyCopy[at] === true,
      isBare: isImplied(type) && type.kind !== 'bytes',
      column,
      path: path.join('.'),
    };
    if (fields === undefined) return { ...key, isNull: true, fields: [] };
    const [first, ...inner] = fields;
    const repeat = repeats[at] === -1 ? undefined : repeats[at];
    // The time of ingestion cannot be worked out again, so an export keeps its own.
    if (first === undefined) return repeat === undefined ? { ...key, part, fields: [] } : { ...key, fields: [repeat] };
    const isTrailing = first >= trailingStart;
    const own = isTrailing ? first - trailingStart : (indexes[first] as number);
    return { ...key, part, epochUnit, isTrailing, fields: [own, ...inner], repeat };
  });
  const check = placed.merged.checkOf(placed.source);
  const checked = check?.indexes.filter((index) => index < indexes.length) ?? [];
  return {
    schema: placed.schema,
    offered: plan?.rules ? unprotected : offered,
    clash: placed.clash,
    checkKey: checkKeyOf(placed.merged, placed.source),
    target: {
      schemaId: placed.schema.id,
      preparation:
        plan || isReshaped
          ? {
              targets,
              rules: plan?.rules,
              hashKey: plan?.hashKey,
              where: plan?.where,
              record: isReshaped ? whole : undefined,
            }
          : undefined,
      type: withOnly(record, kept),
      via: message && !isReshaped && leftOut.length > 0 ? whole : undefined,
      keys,
      trailing: trailing.length > 0 ? { kind: 'record', name: 'Trailing', fields: [...trailing] } : undefined,
      keysId: `${timeZone} ${declaration.partitionBy}`,
      rescues: message !== undefined,
      check:
        check && checked.length > 0
          ? { record, stored: placed.source, columns: withOnly(check.type, checked) }
          : undefined,
    },
  };
}

/** A JSON Schema's columns are known by their keys, since the name that a key gets depends on the keys beside it. */
function withJsonKeys(record: RecordType): RecordType {
  if (roleOf(record) !== 'object') return record;
  return withUniqueNames(record, (part) =>
    'kind' in part || part.name === EXTRA_FIELD ? part : (withKey(part, columnKey(part)) as typeof part),
  );
}

/**
 * Files declare the logical types that a schema only implies, so that Spark knows them too. Where earlier files do not,
 * later ones do not either: other readers then see one type in all of them, and folders keep their spelling.
 */
function withDeclaredTypes(record: RecordType): RecordType {
  if (!hasUndeclaredTypes(record)) return record;
  return withUniqueNames(record, (part) => ('kind' in part ? (withDeclaredLogicalType(part) as typeof part) : part));
}

const hasUndeclaredTypes = memoized((record: RecordType): boolean => {
  const types = new Set<Type>([record]);
  for (const type of types) for (const child of childrenOf(type)) types.add(child);
  return [...types].some((type) => withDeclaredLogicalType(type) !== type);
});

function isCountOf(column: string, folder: FolderValue): boolean {
  return isSameName(folder.column, column) && /^-?\d+$/.test(folder.value ?? '');
}

/** Refuses a target that can hold no record of `source`, and otherwise returns it. */
function requireReadable(source: Type, target: Type): Type {
  requireSharedField(source, target);
  compileWriter('json', source, target, DEFAULT_CODEC_OPTIONS);
  return target;
}

async function protectionPlanOf(
  record: RecordType,
  message: RecordType | undefined,
  declaration: Declaration,
  { held = [], earlier = held, hashKey, versions: versionsOf }: LayoutOptions,
): Promise<ProtectionPlan | undefined> {
  if (!isProtected(declaration) && declaration.where === undefined) return undefined;
  const versions = (await versionsOf?.()) ?? [];
  return planProtection(declaration, {
    record,
    known: message ? withEarlierNames(message, versions) : record,
    versions: message ? versions.map(numberedRecordOf) : versions.map(withJsonKeys),
    messages: message?.protobuf?.messages,
    earlier,
    hashKey,
  });
}

function withOnly(record: RecordType, indexes: number[]): RecordType {
  if (indexes.length === record.fields.length) return record;
  return { ...record, fields: indexes.map((index) => record.fields[index] as Field) };
}

/** The registry knows of versions that were never written, and of their order. */
function withEarlierNames(message: RecordType, versions: RecordType[]): RecordType {
  const own = numberedRecordOf(message);
  const text = printAvroSchema(own);
  const history = versions.map(numberedRecordOf);
  const same = history.find((version) => printAvroSchema(version) === text);
  return same ? MergedSchema.EMPTY.with(history).placed(same, { keepsNames: true }) : own;
}

function recordNameOf({ name }: RecordType, { recordName, recordNamespace }: Declaration): string {
  const namespace = recordNamespace ?? namespaceOf(name);
  return (namespace === '' ? '' : `${namespace}.`) + (recordName ?? shortName(name));
}
