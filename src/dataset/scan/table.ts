import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { FORMAT_KEY } from '../../pipeline/container/checksums.js';
import { readHeader } from '../../pipeline/container/read.js';
import { containerType } from '../../pipeline/container/schema.js';
import { stampOf } from '../../schema/avro/identity.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { type Field, nullable, type RecordType, type Type } from '../../schema/model.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { type DataFile, holdsData } from '../data-file.js';
import type { PartitionColumn, PartitionExpression } from '../partition-by.js';
import { openFile, whileReading } from '../read-file.js';

import { type DatasetSchema, mergeSchemas, parseStoredSchema } from '../stored-schema.js';
import { type FolderValue, folderValuesOf, inferFolderType, numeralsOf } from './folder-values.js';

export type InputFile = DataFile;

/** Files to read as one table, with what is known of them beforehand. */
export interface TableSource {
  files: InputFile[];
  /** Those of all the files that have a `schemaId`, oldest first. */
  schemas?: readonly DatasetSchema[];
  partitionColumns?: PartitionColumn[];
  partitionBy?: PartitionExpression[];
  /** The zone of timestamps in folder names. */
  timeZone?: string;
}

export interface TableFile {
  file: InputFile;
  /** A header that cannot be read matters only to a scan that needs the file. */
  type: RecordType | GatewayError;
  /** Its schema among those that were merged. Unlike `type`, it has the partition fields that the file leaves out. */
  source?: RecordType;
  /** Whether serdegate wrote it, so that its records agree with its folders. */
  isOurs: boolean;
  folders: Map<string, FolderValue>;
}

export interface Table {
  files: TableFile[];
  merged: MergedSchema;
  /** The merge of the files' schemas, and then the columns that only folders give. */
  schema: RecordType;
  /** The names of those last columns. */
  inferred: string[];
  /** Taken from all the files, so that a filter means the same for any part of them. */
  numerals: Map<string, string[]>;
  partitionBy: PartitionExpression[];
  timeZone: string | undefined;
}

const lastWidened = new WeakMap<RecordType, { key: string; schema: RecordType }>();
const fileTypes = new WeakMap<RecordType, RecordType>();
const wrappedTypes = new WeakMap<Type, RecordType>();

export async function openTable(source: TableSource, limits: Limits): Promise<Table> {
  const { schemas = [] } = source;
  const known = mergeSchemas(schemas);
  const byId = new Map(schemas.map((schema, index) => [schema.id, { schema, source: known.sourceAt(index) }]));
  const files = await forEachFile(source.files.filter(holdsData), async (file): Promise<TableFile> => {
    const folders = folderValuesOf(file.path);
    const own = byId.get(file.schemaId ?? '');
    if (own) return { file, type: fileTypeOf(own.source, own.schema), source: own.source, isOurs: true, folders };
    const { type, isOurs } = await inspect(file, limits);
    return { file, type, isOurs, source: type instanceof GatewayError ? undefined : type, folders };
  });
  const others = new Set(files.flatMap((file) => file.source ?? []));
  for (const type of known.sources) others.delete(type);
  const merged = known.with(inMergeOrder(others));
  const failure = files[0]?.type;
  if (merged.sources.length === 0 && failure instanceof GatewayError) throw failure;
  const stored = merged.schema;
  const added = folderFields(files, stored, source.partitionColumns ?? []);
  const inferred = added.map(({ name }) => name);
  const { partitionBy = [] } = source;
  return {
    files,
    merged,
    schema: withFolderFields(stored, added),
    inferred,
    numerals: numeralsOf({ files, inferred, partitionBy }),
    partitionBy,
    timeZone: source.timeZone,
  };
}

/** It lasts as long as the dataset's merge, so no scan parses it again. */
function fileTypeOf(source: RecordType, { text, fileText }: DatasetSchema): RecordType {
  const type = fileTypes.get(source) ?? (fileText === text ? source : parseStoredSchema(fileText));
  fileTypes.set(source, type);
  return type;
}

/** Files have no order of their own, so those that we wrote say where their schemas stand. */
function inMergeOrder(types: Iterable<RecordType>): RecordType[] {
  const ranked = [...types].map((type) => ({ type, order: stampOf(type)?.order ?? -1 }));
  return ranked.sort((a, b) => a.order - b.order).map(({ type }) => type);
}

export function withFields(record: RecordType, added: Field[]): RecordType {
  return added.length === 0 ? record : withUniqueNames({ ...record, fields: [...record.fields, ...added] });
}

/** The same type for each scan of a dataset, so that what is compiled for it is used again. */
function withFolderFields(stored: RecordType, added: Field[]): RecordType {
  const key = JSON.stringify(added);
  const last = lastWidened.get(stored);
  const schema = last?.key === key ? last.schema : withFields(stored, added);
  lastWidened.set(stored, { key, schema });
  return schema;
}

/** Values that are no records are one column, whose bytes are the same. */
function asRecord(type: Type): RecordType {
  if (type.kind === 'record') return type;
  const record = wrappedTypes.get(type) ?? {
    kind: 'record',
    name: 'topLevelRecord',
    fields: [{ name: 'value', type }],
  };
  wrappedTypes.set(type, record);
  return record;
}

async function inspect(file: InputFile, limits: Limits): Promise<Pick<TableFile, 'type' | 'isOurs'>> {
  if (file.schemaText !== undefined) {
    return { type: asRecord(containerType({ schema: file.schemaText }, limits)), isOurs: true };
  }
  const { input, close } = openFile(file);
  try {
    const header = await readHeader(input, limits);
    return { type: asRecord(containerType(header, limits)), isOurs: header.metadata?.has(FORMAT_KEY) === true };
  } catch (error) {
    // A store that fails now may work later, and the scan would then lack this file's columns.
    if (!(error instanceof GatewayError) || error.category === 'unavailable') throw error;
    return { type: whileReading(error, file, { offset: 0 }) as GatewayError, isOurs: false };
  } finally {
    await close();
  }
}

function folderFields(files: TableFile[], stored: RecordType, declared: PartitionColumn[]): Field[] {
  const names = new Map(declared.map(({ name }) => [name.toLowerCase(), name]));
  for (const { folders } of files) for (const [key, { column }] of folders) names.set(key, names.get(key) ?? column);
  return [...names].flatMap(([key, name]): Field[] => {
    if (fieldNamed(stored, name)) return [];
    const values = [...new Set(files.map(({ folders }) => folders.get(key)?.value ?? null))];
    const type = declared.find((column) => column.name === name)?.type;
    if (type === undefined) return [{ name, type: inferFolderType(values) }];
    return [{ name, type: values.includes(null) ? nullable(type) : type }];
  });
}
