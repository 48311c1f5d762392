import type { Caller } from '../../base/access.js';
import { datasetNotFound } from '../../dataset/commit-log/dataset-row.js';
import { type DatasetSnapshot, recordTable } from '../../dataset/dataset-snapshot.js';
import { rowSourceOf } from '../../dataset/scan/scan.js';
import type { DatasetContext } from '../datasets/declare.js';
import type { QueryTable, TableProvider } from './plan-query.js';
import { findReferences, pathOf } from './references.js';
import { requireHarmless } from './restrictions.js';
import { invalidQuery } from './statement.js';
import { folded } from './syntax.js';

/** The datasets that a caller may read, as of one instant. Each snapshot is added to `held`, for its release. */
export function datasetTables(
  { datasets, limits }: DatasetContext,
  caller: Caller,
  held: DatasetSnapshot[],
): TableProvider {
  async function tableOf(snapshot: DatasetSnapshot): Promise<QueryTable> {
    const table = await recordTable(snapshot, snapshot.files, limits);
    if (table.schema.fields.length === 0) throw invalidQuery(`the dataset ${snapshot.row.name} has no columns yet`);
    return { table, read: rowSourceOf };
  }
  return {
    viewOf: (node) => (node.type === 'BASE_TABLE' ? folded(pathOf(node).join('.')) : undefined),
    async open(views, query) {
      requireHarmless(query);
      // No two datasets have names that differ only in case.
      const readable = (await datasets.list()).map(({ name }) => name).filter((name) => caller.may('read', name));
      const byView = new Map(readable.map((name) => [folded(name), name]));
      for (const { node } of findReferences(query).tables.filter((table) => table.node.type === 'BASE_TABLE')) {
        const name = pathOf(node).join('.');
        if (!byView.has(folded(name))) throw datasetNotFound(name, ' that you may read');
        if (pathOf(node).length > 1) throw invalidQuery(`a name with a dot goes in quotes: "${name}"`);
      }
      held.push(...(await datasets.snapshots(views.map((view) => byView.get(view) as string))));
      return Promise.all(held.map(tableOf));
    },
  };
}
