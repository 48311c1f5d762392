/**
 * A merge can give a column a type that does not hold every value of an earlier or later one, such as a double for a
 * long. It stands only if the values that are there survive, which takes reading them.
 */
import { GatewayError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import { DEFAULT_CODEC_OPTIONS } from '../codec/plan.js';
import type { MergedSchema } from '../schema/avro/merged-schema.js';
import { printAvroSchema } from '../schema/avro/print.js';
import { withUniqueNames } from '../schema/avro/unique-names.js';
import type { RecordType } from '../schema/model.js';
import { planScan, runScan } from './scan/scan.js';
import type { Table } from './scan/table.js';

/** Stands for the check that a source's records need under a merge. It is empty when they need none. */
export function checkKeyOf(merged: MergedSchema, source: RecordType): string {
  const check = merged.checkOf(source);
  if (!check) return '';
  const types = check.columns.map(({ name, type }) => ({ name, type }));
  return printAvroSchema(withUniqueNames({ kind: 'record', name: 'Check', fields: types }), { form: 'normalized' });
}

/** Reads the columns of a table that might not hold its files' values, and throws at the first value that would change. */
export async function requireValuesKept(table: Table, limits: Limits): Promise<void> {
  const { merged } = table;
  const columns = new Set<string>();
  const files = table.files.filter(({ source }) => {
    const check = source && merged.checkOf(source);
    for (const { name } of check?.columns ?? []) columns.add(name);
    return check !== undefined;
  });
  if (files.length === 0) return;
  try {
    const scan = planScan({ ...table, files }, { columns: [...columns] }, { ...DEFAULT_CODEC_OPTIONS, limits });
    for await (const _ of runScan(scan, 'avro'));
  } catch (error) {
    if (!(error instanceof GatewayError) || error.code !== 'invalid_value') throw error;
    const cure = 'keep the type, or give the new type a field of its own';
    const detail = `the schemas cannot merge, since a value would change: ${error.detail}; ${cure}`;
    throw new GatewayError('dataset_conflict', detail, { path: error.path });
  }
}
