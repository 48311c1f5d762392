import type { MergedSchema } from '../schema/avro/merged-schema.js';
import { fieldNamed } from '../schema/avro/select.js';
import type { Field, RecordType } from '../schema/model.js';
import { type SparkRecipe, sparkRecipeOf } from '../schema/spark/recipe.js';
import type { Declaration } from './declaration.js';
import { isPlainField, parsePartitionBy } from './partition-by.js';
import { type DatasetSchema, mergeSchemas, parseStoredSchema } from './stored-schema.js';

const lastRecipes = new WeakMap<MergedSchema, { key: string; recipe: SparkRecipe }>();

/** The columns of a record that only a dataset's folders hold. */
export function leftOutColumns(record: RecordType, { keepPartitionColumns, partitionBy }: Declaration): Field[] {
  const plain = keepPartitionColumns ? [] : parsePartitionBy(partitionBy).filter(isPlainField);
  return plain.flatMap(({ column }) => fieldNamed(record, column) ?? []);
}

/** How Spark reads a dataset. `inUse` has the ids of the schemas that have records. */
export function datasetRecipeOf(
  schemas: readonly DatasetSchema[],
  inUse: ReadonlySet<string>,
  declaration: Declaration,
): SparkRecipe {
  const merged = mergeSchemas(schemas);
  const key = [[...inUse].sort(), declaration.keepPartitionColumns, declaration.partitionBy].join();
  const last = lastRecipes.get(merged);
  if (last?.key === key) return last.recipe;
  const inFiles = (record: RecordType): RecordType => {
    const leftOut = leftOutColumns(record, declaration);
    return { ...record, fields: record.fields.filter((field) => !leftOut.includes(field)) };
  };
  const files = schemas.flatMap(({ id, text, fileText }, index) => {
    if (!inUse.has(id)) return [];
    const source = merged.sourceAt(index);
    const named = merged.namedAsColumns(source);
    return text === fileText ? { type: source, named } : { type: parseStoredSchema(fileText), named: inFiles(named) };
  });
  const recipe = sparkRecipeOf(declaration.keepPartitionColumns ? merged.schema : inFiles(merged.schema), files);
  lastRecipes.set(merged, { key, recipe });
  return recipe;
}
