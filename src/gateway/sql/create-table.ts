import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Guard } from '../../dataset/commit-log/admission.js';
import { findRow, isDeclared } from '../../dataset/commit-log/dataset-row.js';
import { checkDatasetName } from '../../dataset/declaration.js';
import { isSameName } from '../../dataset/partition-by.js';
import type { RecordType } from '../../schema/model.js';
import type { DatasetContext } from '../datasets/declare.js';
import { writeRecords } from '../datasets/write-records.js';
import { asWriteInput } from './result-rows.js';
import type { QueryResult } from './select-lines.js';
import type { NewTable } from './statement.js';

const OUTCOME: RecordType = {
  kind: 'record',
  name: 'topLevelRecord',
  fields: [
    { name: 'created', type: { kind: 'boolean' } },
    { name: 'written', type: { kind: 'long' } },
  ],
};

/** Declares a dataset and stores a query's rows in one commit. The result is one row that says what was done. */
export async function createTable(
  context: DatasetContext,
  { name, ifNotExists, partitionBy }: NewTable,
  select: () => Promise<QueryResult>,
  { timeZone, signal }: { timeZone?: string; signal: Cancellation },
): Promise<QueryResult> {
  checkDatasetName(name);
  const taken = new GatewayError('dataset_exists', `${quote(name)} exists already; choose another name, or delete it`);
  const exists = async (): Promise<boolean> =>
    (await context.datasets.list()).some((dataset) => isSameName(dataset.name, name));
  const guard: Guard = async (transaction) => {
    if (isDeclared(await findRow(transaction, name))) throw taken;
  };
  try {
    if (await exists()) throw taken;
    const { options, body } = asWriteInput(await select());
    const layout = { partitionBy, timeZone, saveMode: 'errorIfExists' } as const;
    const { written } = await writeRecords(context, name, { ...options, ...layout }, body, { guard, signal });
    return outcome(true, written);
  } catch (error) {
    const code = error instanceof GatewayError && error.code;
    // Another request may have taken the name meanwhile.
    if (code !== 'dataset_exists' && !(code === 'dataset_conflict' && (await exists()))) throw error;
    if (ifNotExists) return outcome(false, 0);
    throw taken;
  }
}

function outcome(created: boolean, written: number): QueryResult {
  async function* lines(): AsyncGenerator<Buffer> {
    yield Buffer.from(`${JSON.stringify({ created, written })}\n`);
  }
  return { type: OUTCOME, lines: lines() };
}
