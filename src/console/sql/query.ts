import { readNdjson } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import type { Row } from '../record-table.js';

export const MAX_ROWS = 1000;

export interface QueryPreview {
  query: string;
  rows: Row[];
  hasMore: boolean;
}

/** The gateway can tell of a failure after its first byte only by breaking the connection. */
function brokeOff(): never {
  throw new Error("The query failed or was stopped after its first rows. The gateway's log has the cause.");
}

export function quotedName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Leaving the reply early stops the query. */
export async function runQuery(query: string, signal: AbortSignal): Promise<QueryPreview> {
  const body = await dataOf(api.POST('/v1/sql', { body: { query }, parseAs: 'stream', signal }));
  const rows: Row[] = [];
  try {
    for await (const row of readNdjson<Row>(body)) if (rows.push(row) > MAX_ROWS) break;
  } catch {
    brokeOff();
  }
  return { query, rows: rows.slice(0, MAX_ROWS), hasMore: rows.length > MAX_ROWS };
}

/** Runs the query again for all of its rows. The file is saved only once it is whole. */
export async function download(query: string, to: 'csv' | 'parquet', signal: AbortSignal): Promise<void> {
  const body = await dataOf(api.POST('/v1/sql', { body: { query, to }, parseAs: 'stream', signal }));
  const href = URL.createObjectURL(await new Response(body).blob().catch(brokeOff));
  Object.assign(document.createElement('a'), { href, download: `result.${to}` }).click();
  URL.revokeObjectURL(href);
}
