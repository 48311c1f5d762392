/**
 * A write checks its values, and those that are stored, against the schemas that it has seen. Others may commit
 * meanwhile, so its commit makes sure that those checks still cover everything.
 */
import { GatewayError } from '../../base/errors.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import type { Queries } from '../../store/catalog/catalog.js';
import type { DataFile } from '../data-file.js';
import { parseDeclaration } from '../declaration.js';
import { transientContainerOf } from '../new-file.js';
import { parsePartitionBy, partitionColumnsOf } from '../partition-by.js';
import { isPartitionAmong, requirePartitionsKept } from '../partition-changes.js';
import { openTable } from '../scan/table.js';
import { type DatasetSchema, mergeSchemas, STORED_LIMITS } from '../stored-schema.js';
import { checkKeyOf, requireValuesKept } from '../value-checks.js';
import type { DatasetRow } from './dataset-row.js';
import { heldAt, pendingGroups, pendingPath, readPending } from './pending.js';

/** Says that the values stored up to a tick survive the change that `key` stands for. */
export interface StoredCheck {
  key: string;
  at: number;
}

/** What a write has checked. */
export interface ValueChecks {
  /** The dataset's list of schemas when the write began. */
  schemaIds?: string;
  /** For each of its schemas, the key of the check that its records have passed. */
  own: ReadonlyMap<string, string>;
  stored?: StoredCheck;
}

/** The write has values to check before it can commit. Nothing has changed. */
export class ChecksOutdated extends GatewayError {
  constructor() {
    super('dataset_conflict', "the dataset kept changing while this write's types were checked; send it again");
  }
}

/** A dataset's schemas, joined by those of a write. Making one throws if they cannot merge. */
export class SchemaChange {
  readonly added: DatasetSchema[];
  readonly schemas: DatasetSchema[];
  /** The held schemas whose stored values the change might alter. */
  readonly affected: Set<string>;
  readonly key: string;
  private readonly merged: MergedSchema;

  constructor(
    held: readonly DatasetSchema[],
    offered: readonly DatasetSchema[],
    private readonly declaration: string,
  ) {
    this.added = offered.filter(({ id }) => !held.some((schema) => schema.id === id));
    this.schemas = [...held, ...this.added];
    const before = mergeSchemas(held);
    this.merged = mergeSchemas(this.schemas);
    const clash = this.merged.clashes[before.clashes.length];
    if (clash) throw clash;
    const changed =
      this.merged.typeChanges === before.typeChanges
        ? []
        : held.filter(({ id }, index) => {
            const key = this.checkKeyOf(id);
            return key !== '' && key !== checkKeyOf(before, before.sourceAt(index));
          });
    this.affected = new Set(changed.map(({ id }) => id));
    this.key = changed.map(({ id }) => id + this.checkKeyOf(id)).join();
    if (this.added.length === 0) return;
    const expressions = parsePartitionBy(parseDeclaration(declaration).partitionBy);
    // A column that could no longer name a folder would make the dataset unreadable.
    partitionColumnsOf(this.merged.schema, expressions);
    requirePartitionsKept(before, this.merged, expressions);
  }

  /** Tests whether a dynamic overwrite with records for these folders replaces another. */
  replacedBy(folders: readonly string[]): (folder: string) => boolean {
    const expressions = parsePartitionBy(parseDeclaration(this.declaration).partitionBy);
    return isPartitionAmong(folders, folders.length > 0 ? partitionColumnsOf(this.merged.schema, expressions) : []);
  }

  checkKeyOf(schemaId: string): string {
    return checkKeyOf(this.merged, this.merged.sourceAt(this.schemas.findIndex(({ id }) => id === schemaId)));
  }

  /** Throws at the first value in these files that the merged schema would change. */
  async check(files: DataFile[]): Promise<void> {
    const { timeZone = 'UTC' } = parseDeclaration(this.declaration);
    const table = await openTable({ files, schemas: this.schemas, timeZone }, STORED_LIMITS);
    await requireValuesKept(table, STORED_LIMITS);
  }

  /**
   * Under the dataset's lock, checks what was stored since `earlier`. Only pending records can be read there. They are
   * the few that came meanwhile, so a steady flow of writes cannot keep the change out.
   */
  async checkSince(db: Queries, row: DatasetRow, earlier: StoredCheck | undefined): Promise<void> {
    const at = earlier?.key === this.key ? earlier.at : undefined;
    const newFiles = await db
      .selectFrom('dataset_files')
      .select('schema_id')
      .distinct()
      .where(heldAt(row.id, row.clock))
      .where('added_at', '>', at ?? 0)
      .execute();
    const groups = (await pendingGroups(db, row.id, row.clock))
      .map((group) => ({ ...group, blocks: group.blocks.filter((block) => block.added_at > (at ?? 0)) }))
      .filter(({ schemaId, blocks }) => this.affected.has(schemaId) && blocks.length > 0);
    const hasNewFile = newFiles.some(({ schema_id: id }) => id !== null && this.affected.has(id));
    if (hasNewFile || (at === undefined && groups.length > 0)) throw new ChecksOutdated();
    await this.check(
      groups.map((group) => {
        const { fileText } = this.schemas.find(({ id }) => id === group.schemaId) as DatasetSchema;
        const read = (): AsyncIterable<Buffer> => transientContainerOf(fileText, readPending(db, row, group));
        return { path: pendingPath(group), bytes: group.bytes, schemaId: group.schemaId, schemaText: fileText, read };
      }),
    );
  }
}
