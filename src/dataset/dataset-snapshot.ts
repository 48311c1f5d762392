import { isHiddenName } from '../base/folder-names.js';
import type { Limits } from '../base/limits.js';
import type { RecordType } from '../schema/model.js';
import type { DeclaredRow } from './commit-log/dataset-row.js';
import { requireMatch } from './commit-log/marker.js';
import type { KnownFile, PinnedDataset } from './commit-log/snapshot.js';
import type { Storage } from './commit-log/storage.js';
import type { DataFile, Snapshot } from './data-file.js';
import { DEAD_LETTER_FOLDER, DEAD_LETTER_SCHEMAS } from './dead-letters.js';
import { type Declaration, parseDeclaration } from './declaration.js';
import type { Listings } from './list-files.js';
import { hasOwnName } from './new-file.js';
import {
  type PartitionColumn,
  type PartitionExpression,
  parsePartitionBy,
  partitionColumnsOf,
} from './partition-by.js';
import type { FolderRuleMaker } from './scan/folder-rule.js';
import { openTable, type Table } from './scan/table.js';
import { type DatasetSchema, mergeSchemas, STORED_LIMITS } from './stored-schema.js';

export interface DatasetSnapshot extends Snapshot {
  row: DeclaredRow;
  declaration: Declaration;
  /** Reads the records of all its schemas. It has the partition fields, even where the files leave them out. */
  schema: RecordType;
  schemas: readonly DatasetSchema[];
  /** The ids of those that have records. */
  schemasInUse: Set<string>;
  partitionBy: PartitionExpression[];
  partitionColumns: PartitionColumn[];
  /** Those of `files` that stand for pending records. */
  pending: KnownFile[];
  deadLetters: KnownFile[];
  /** What no reader sees: files that were set aside, and those of dead letters that the catalog does not know. */
  hidden: { records: DataFile[]; deadLetters: DataFile[] };
}

/** Others' hidden files are listed only with `includesHidden`. Folders that are ruled out may be left out. */
export async function snapshotOf(
  storage: Storage,
  listings: Listings,
  pinned: PinnedDataset,
  row: DeclaredRow,
  includesHidden: boolean,
  ruledOutBy?: FolderRuleMaker,
): Promise<DatasetSnapshot> {
  const declaration = parseDeclaration(row.declaration);
  const { schema } = mergeSchemas(pinned.schemas);
  const partitionBy = parsePartitionBy(schema.fields.length > 0 ? declaration.partitionBy : []);
  const partitionColumns = partitionColumnsOf(schema, partitionBy);
  const rule = ruledOutBy?.({ schema, partitionBy, partitionColumns, timeZone: declaration.timeZone ?? 'UTC' });
  const { sealed, pending, foreign } = await listings.filesOf(pinned, includesHidden, rule);
  // Files of ours that the catalog does not know may hold the very records that it takes for pending.
  if (foreign.some(({ path }) => hasOwnName(path))) await requireMatch(storage);
  await pinned.confirm();
  const own = [...sealed, ...pending];
  const hidden = [...foreign, ...own.filter(({ folder }) => folder !== DEAD_LETTER_FOLDER)].filter(
    (file) => !isData(file),
  );
  return {
    row,
    declaration,
    schema,
    schemas: pinned.schemas,
    schemasInUse: schemaIdsOf(own),
    partitionBy,
    partitionColumns,
    files: [...foreign, ...own].filter(isData),
    pending: pending.filter(isData),
    deadLetters: own.filter(({ folder }) => folder === DEAD_LETTER_FOLDER),
    hidden: { records: hidden.filter((file) => !holdsDeadLetters(file)), deadLetters: hidden.filter(holdsDeadLetters) },
    release: () => pinned.release(),
  };
}

/** Some files as a table with the dataset's columns. */
export function recordTable(snapshot: DatasetSnapshot, files: DataFile[], limits = STORED_LIMITS): Promise<Table> {
  return openTable({ ...snapshot, files, timeZone: snapshot.declaration.timeZone ?? 'UTC' }, limits);
}

export function deadLetterTable(files: DataFile[], limits: Limits = STORED_LIMITS): Promise<Table> {
  return openTable({ files, schemas: DEAD_LETTER_SCHEMAS }, limits);
}

export function schemaIdsOf(files: readonly KnownFile[]): Set<string> {
  return new Set(files.map(({ schemaId }) => schemaId));
}

function isData({ path }: DataFile): boolean {
  return !path.split('/').some(isHiddenName);
}

function holdsDeadLetters({ path, schemaText }: DataFile): boolean {
  return path.split('/').includes(DEAD_LETTER_FOLDER) || DEAD_LETTER_SCHEMAS.some(({ text }) => text === schemaText);
}
