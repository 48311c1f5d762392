import { GatewayError } from '../base/errors.js';
import type { PartitionTarget } from '../pipeline/consumers/partitions.js';
import { namespaceOf } from '../schema/avro/names.js';
import { printAvroSchema } from '../schema/avro/print.js';
import { withUniqueNames } from '../schema/avro/unique-names.js';
import { protobufAsAvro } from '../schema/mapping/protobuf-to-avro.js';
import { describeType, type Field, nullable, type RecordType, shortName, type Type } from '../schema/model.js';
import type { Declaration } from './declaration.js';
import { isPlainField, isSameName, parsePartitionBy, resolveExpression } from './partition-by.js';
import { type DatasetSchema, storedSchema } from './stored-schema.js';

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
}

const layouts = new WeakMap<Declaration, WeakMap<Type, Map<string, FileLayout>>>();

/** The record that values of a type are stored as. */
export function avroRecordOf(type: Type): RecordType {
  if (type.kind === 'record') return type.protobuf ? protobufAsAvro(type).type : type;
  throw new GatewayError('schema_mismatch', `a dataset holds records, but the schema is ${describeType(type)}`);
}

/** `trailing` are columns that the caller adds to each record. */
export function layoutOf(source: Type, declaration: Declaration, trailing: readonly Field[] = []): FileLayout {
  const key = trailing.map(({ name }) => name).join();
  const known = layouts.get(declaration)?.get(source)?.get(key);
  if (known) return known;
  const layout = planLayout(source, declaration, trailing);
  const byType = layouts.get(declaration) ?? new WeakMap<Type, Map<string, FileLayout>>();
  layouts.set(declaration, byType.set(source, (byType.get(source) ?? new Map()).set(key, layout)));
  return layout;
}

function planLayout(source: Type, declaration: Declaration, trailing: readonly Field[]): FileLayout {
  const record = avroRecordOf(source);
  const rescues = record !== source;
  const added = rescues ? [RESCUED_DATA, ...trailing] : trailing;
  const expressions = parsePartitionBy(declaration.partitionBy);
  const taken = [...record.fields.map(({ name }) => name), ...expressions.map(({ column }) => column)];
  const clash = added.find(({ name }) => taken.some((other) => isSameName(other, name)));
  if (clash) throw new GatewayError('schema_mismatch', `the dataset adds a column \`${clash.name}\`, a name in use`);

  const { timeZone = 'UTC' } = declaration;
  const keys = expressions.map((expression) => ({
    fields: resolveExpression(record, expression).fields,
    part: expression.part,
    // Readers turn such a folder's name back into an instant, so its zone cannot vary from write to write.
    timeZone: expression.part ? undefined : timeZone,
    isOnlyCopy: !declaration.keepPartitionColumns && isPlainField(expression),
    column: expression.column,
    path: expression.path.join('.'),
  }));
  const leftOut = keys.flatMap(({ isOnlyCopy, fields }) => (isOnlyCopy ? fields : []));
  const kept = record.fields.filter((_, index) => !leftOut.includes(index));
  if (kept.length === 0 && leftOut.length > 0) {
    throw new GatewayError('schema_mismatch', 'every field is a partition column, so the files would hold none');
  }

  const name = recordNameOf(record, declaration);
  const print = (fields: Field[]): string =>
    printAvroSchema(
      name === record.name && added.length === 0 && fields.length === record.fields.length
        ? record
        : withUniqueNames({ ...record, name, fields: [...fields, ...added] }),
    );
  const schema = storedSchema(print(record.fields), print(kept));
  const type = leftOut.length === 0 ? record : { ...record, fields: kept };
  return {
    schema,
    target: { schemaId: schema.id, type, keys, keysId: `${timeZone} ${declaration.partitionBy}`, rescues },
  };
}

function recordNameOf({ name }: RecordType, { recordName, recordNamespace }: Declaration): string {
  const namespace = recordNamespace ?? namespaceOf(name);
  return (namespace === '' ? '' : `${namespace}.`) + (recordName ?? shortName(name));
}
