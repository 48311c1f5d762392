import { groupsOf, runsOf } from '../../base/lists.js';
import { DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import { isSameType } from '../../schema/avro/equality.js';
import { withStamp } from '../../schema/avro/identity.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import type { RecordType } from '../../schema/model.js';
import { parseDeclaration } from '../declaration.js';
import { compressed, containerOf, type NewFile, type Records } from '../new-file.js';
import { placeSchema } from '../place-schema.js';
import { planScan, runScan } from '../scan/scan.js';
import { openTable } from '../scan/table.js';
import { leftOutColumns } from '../spark-recipe.js';
import { type DatasetSchema, mergeSchemas, STORED_LIMITS } from '../stored-schema.js';
import { replaceFiles } from './compact.js';
import type { DeclaredRow } from './dataset-row.js';
import { addSchemas } from './schemas.js';
import type { OwnFile } from './snapshot.js';
import { LostClaim } from './staging.js';
import type { Storage } from './storage.js';

/** Writes the files of other schemas again in the merged one, by intents that the caller then finishes. */
export async function rewriteInMergedSchema(
  storage: Storage,
  row: DeclaredRow,
  schemas: readonly DatasetSchema[],
  own: readonly OwnFile[],
): Promise<void> {
  const declaration = parseDeclaration(row.declaration);
  const { compression } = declaration;
  const merged = mergeSchemas(schemas);
  const leftOutOf = (record: RecordType): number[] =>
    leftOutColumns(record, declaration).map((field) => record.fields.indexOf(field));
  const { schema } = await placeSchema(withUniqueNames(withStamp(merged.columns, undefined)), schemas, { leftOutOf });
  const leftOut = leftOutOf(merged.schema);
  const columns = merged.schema.fields.filter((_, index) => !leftOut.includes(index)).map(({ name }) => name);
  const outdated = new Set(
    schemas
      .filter(({ id }, index) => id !== schema.id && !isSameType(merged.sourceAt(index), merged.schema))
      .map(({ id }) => id),
  );
  const byFolder = groupsOf(
    own.filter(({ schemaId }) => outdated.has(schemaId)),
    ({ folder }) => folder,
  );
  const runs = [...byFolder.values()].flatMap((files) =>
    runsOf(files, ({ bytes }) => bytes, storage.settings.sealBytes),
  );

  /** The records as a read gives them. */
  async function* recordsOf(files: OwnFile[]): AsyncIterable<Records> {
    const table = await openTable({ files, schemas }, STORED_LIMITS);
    yield* runScan(planScan(table, { columns }, { ...DEFAULT_CODEC_OPTIONS, limits: STORED_LIMITS }), 'avro');
  }
  const contentOf = (files: OwnFile[]): Pick<NewFile, 'schemaId' | 'content'> => ({
    schemaId: schema.id,
    content: containerOf(schema.fileText, compression, compressed(compression, recordsOf(files)), storage.spoolDir),
  });

  let schemaIds = row.schema_ids;
  await replaceFiles(storage, row, runs, contentOf, async (transaction, current) => {
    // Another schema may have changed the columns that these files were given.
    if (current.schema_ids !== schemaIds) throw new LostClaim('the schemas');
    if (!schemaIds.includes(schema.id)) await addSchemas(transaction, current, [schema]);
    schemaIds = current.schema_ids;
  });
}
