/** The thread that runs DuckDB, for one session at a time. */
import { parentPort } from 'node:worker_threads';
import type { DuckDBConnection, DuckDBInstance, DuckDBResult, DuckDBTableFunction } from '@duckdb/node-api';
import { noteGarbage } from './collect.js';
import { type Driver, fromDuckDbType, loadDuckDb } from './driver.js';
import { replyTo } from './engine.js';
import type { DuckDbCall, DuckDbCalls, ResultShape } from './protocol.js';
import { createTableFunction, forgetBatches } from './table-function.js';

/** DuckDB forgets an interruption that comes before a statement has begun, so it is repeated. */
const INTERRUPT_EVERY_MS = 20;

let driver: Driver;
let instance: DuckDBInstance;
let isOpen = false;
let connection: DuckDBConnection;
let tableFunction: DuckDBTableFunction;
let tables: ResultShape[];
let streamed: DuckDBResult | undefined;
let interrupting: NodeJS.Timeout | undefined;

/** A result holds the database, with its memory and files, until it is destroyed. */
function destroy(result: DuckDBResult): void {
  driver.bindings.destroy_result_sync((result as unknown as { result: never }).result);
}

const engine: DuckDbCalls = {
  async open(feature, settings) {
    driver ??= await loadDuckDb(feature);
    instance = await driver.api.DuckDBInstance.create(':memory:', settings);
    connection = await instance.connect();
    tables = [];
    tableFunction = createTableFunction(driver, tables);
    connection.registerTableFunction(tableFunction);
    isOpen = true;
  },

  declare: (table) => void tables.push(table),

  async run(sql, parameters) {
    const result = await connection.run(sql, parameters);
    return result.getRowsJson().finally(() => destroy(result));
  },

  async describe(sql) {
    const statement = await connection.prepare(sql);
    try {
      const indexes = Array.from({ length: statement.columnCount }, (_, index) => index);
      return {
        names: indexes.map((index) => statement.columnName(index)),
        types: indexes.map((index) => fromDuckDbType(driver.api, statement.columnType(index))),
      };
    } finally {
      statement.destroySync();
    }
  },

  async startLines(sql) {
    streamed = await connection.stream(sql);
  },

  async nextLines() {
    const chunk = await streamed!.fetchChunk();
    if (!chunk?.rowCount) return undefined;
    const lines = `${chunk.getColumnValues(0).join('\n')}\n`;
    noteGarbage(lines.length);
    return lines;
  },

  async endLines() {
    const result = streamed;
    streamed = undefined;
    if (result === undefined) return;
    // Destroying a running statement would block this thread, which the statement's scans call.
    connection.interrupt();
    while ((await result.fetchChunk().catch(() => null))?.rowCount);
    destroy(result);
  },

  interrupt() {
    if (!isOpen) return;
    connection.interrupt();
    interrupting ??= setInterval(() => connection.interrupt(), INTERRUPT_EVERY_MS);
  },

  async close() {
    await engine.endLines();
    clearInterval(interrupting);
    if (!isOpen) return;
    connection.closeSync();
    instance.closeSync();
    tableFunction.destroySync();
    forgetBatches();
    interrupting = undefined;
    isOpen = false;
  },
};

parentPort!.on('message', async ({ id, name, args }: DuckDbCall) =>
  parentPort!.postMessage(await replyTo(id, () => (engine[name] as (...args: unknown[]) => unknown)(...args))),
);
