/** Puts a gateway's dataset and the model through the same random operations. */

import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'lossless-json';
import { expect } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { UNRESTRICTED } from '../../../src/base/access.js';
import { parseWriteOptions } from '../../../src/gateway/datasets/options.js';
import { storeDeadLetters } from '../../support/datasets.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { unpack } from '../../support/restore.js';
import { readLines } from '../../support/scan.js';
import { ID, Model, ODD_LONG, PARTITION, type Row } from './model.js';
import { PRODUCERS, type Producer } from './producers.js';

const parseLines = (lines: string[]) => lines.map((line) => parse(line, null, String) as object);

export class Run {
  readonly model = new Model();
  readonly random: Random;
  readonly producer: Producer;
  readonly dataDir = mkdtempSync(join(tmpdir(), 'serdegate-model-'));
  readonly folder = join(this.dataDir, 'datasets', 'events');
  /** What has been done, for the message of a failure. */
  readonly log: string[] = [];
  readonly layout: string;
  gateway!: TestGateway;

  constructor(producer: string, seed: number) {
    this.random = new Random(seed);
    this.producer = PRODUCERS[producer](this.random);
    this.layout = ['', 'partitionBy=k', 'partitionBy=k&keepPartitionColumns=false'][seed % 3];
  }

  async start() {
    this.gateway = await startGateway({ dataDir: this.dataDir });
  }

  async close() {
    await this.gateway.stop();
    rmSync(this.dataDir, { recursive: true });
  }

  /** The reply of a call that must succeed. */
  async call(path: string, init: object = {}) {
    const response = await this.gateway.fetch(path.startsWith('/subjects') ? path : `/v1/datasets/events${path}`, init);
    const text = await response.text();
    expect(response.ok, `${text}\n${this.log.join('\n')}`).toBe(true);
    return text;
  }

  async describe() {
    return JSON.parse(await this.call(''));
  }

  async expectRows(records: object[]) {
    const idOf = this.producer.columnFinder((await this.describe()).schema);
    expect(this.model.found(records, idOf), this.log.join('\n')).toEqual(this.model.expected());
  }

  /** After each operation, a read of the dataset must give the model's rows. */
  async perform(steps: number, operations = OPERATIONS) {
    const names = Object.entries(operations).flatMap(([name, { weight }]) => Array(weight).fill(name));
    for (const name of ['change', 'write', ...Array.from({ length: steps }, () => this.random.pick(names))]) {
      this.log.push(name);
      await operations[name].apply(this);
      if (this.model.columns.size > 0)
        await this.expectRows(parseLines((await this.call('/records')).split('\n').slice(0, -1)));
    }
  }
}

/** An operation does one thing to the gateway, and the same to the model. */
export interface Operation {
  weight: number;
  apply(run: Run): Promise<void>;
}

export const OPERATIONS: Record<string, Operation> = {
  change: {
    weight: 7,
    async apply(run) {
      const version = run.producer.change();
      if (!version) return;
      run.log.push(version.schema);
      // Going back to an earlier schema registers nothing, and the producer counts on a new version.
      await run.call('/subjects/events/versions', {
        json: { ...version, metadata: { properties: { step: `${run.log.length}` } } },
      });
    },
  },
  write: {
    weight: 9,
    async apply({ producer, model, gateway, log, layout }) {
      const { query, body, contentType, rows, columns, doubles } = producer.batch();
      log.push(`${query}\n${body}`);
      const headers = { 'content-type': contentType };
      const response = await gateway.fetch(`/v1/datasets/events/records?${query}&${layout}`, { body, headers });
      const reply = await response.json();
      if (model.refuses(rows, doubles)) {
        expect(reply, log.join('\n')).toMatchObject({ detail: expect.stringContaining(ODD_LONG) });
        return;
      }
      expect(reply, log.join('\n')).toEqual({ written: rows.length, rejected: 0 });
      model.add(rows, columns, doubles);
    },
  },
  flush: {
    weight: 2,
    async apply(run) {
      await run.call('/flush', { method: 'POST' });
      // The files alone must say as much as the catalog does.
      // A deletion may have removed the last of them, and then the model must be empty too.
      const lines = await readLines(run.folder).catch((error) =>
        error.code === 'file_not_found' ? [] : Promise.reject(error),
      );
      await run.expectRows(parseLines(lines));
    },
  },
  compact: {
    weight: 2,
    async apply(run) {
      await run.call('/compact', { method: 'POST' });
      expect(await run.describe(), run.log.join('\n')).toMatchObject({ sparkNeedsCompaction: false });
    },
  },
  delete: {
    weight: 2,
    async apply(run) {
      const { model, random, log } = run;
      if (model.rows.length === 0) return;
      const [id, k] = [Number(random.pick(model.rows)[ID]), String(random.int(0, 1))];
      const [filter, matches] = random.pick<[string, (row: Row) => boolean]>([
        [`id = ${id}`, (row) => Number(row[ID]) === id],
        [`id >= ${id} AND k = ${k}`, (row) => Number(row[ID]) >= id && row[PARTITION] === k],
        [`k = ${k} OR id = ${id}`, (row) => row[PARTITION] === k || Number(row[ID]) === id],
      ]);
      log.push(filter);
      const reply = await run.call(`/records?${new URLSearchParams({ filter })}`, { method: 'DELETE' });
      expect(JSON.parse(reply), log.join('\n')).toMatchObject({ deleted: model.remove(matches) });
    },
  },
  expire: {
    weight: 2,
    async apply(run) {
      const { model, log } = run;
      const times = [...model.columns.values()].filter(({ kind, parent }) => kind === 'time' && parent === undefined);
      if (times.length === 0) return;
      const { schema } = await run.describe();
      const { id, fallback } = run.random.pick(times);
      const retainBy = schema.fields.find(({ name }) => run.producer.columnFinder(schema)([name]) === id).name;
      log.push(retainBy);
      // Every time that a producer writes is long past, so only nulls stay. Upkeep may get there first.
      await run.call('', { method: 'PATCH', json: { retain: '1h', retainBy } });
      await run.call('/expire', { method: 'POST' });
      await run.call('', { method: 'PATCH', json: { retain: null } });
      model.remove((row) => (id in row ? row[id] : fallback) !== null);
    },
  },
  replay: {
    weight: 2,
    async apply(run) {
      const { model, producer, gateway, log } = run;
      const { query, body, contentType, rows, columns, doubles } = producer.batch();
      if (model.rows.length === 0 || contentType === 'text/csv' || model.refuses(rows, doubles)) return;
      // A replay reads by the latest version, so only rows of that one are sure to mean the same.
      const { version, ...options } = Object.fromEntries(new URLSearchParams(query));
      if (version && Number(version) !== JSON.parse(await run.call('/subjects/events/versions')).at(-1)) return;
      log.push(body);
      const context = gateway.gateway.datasetContextFor(UNRESTRICTED);
      await storeDeadLetters(context, 'events', body.trim().split('\n'), parseWriteOptions(options, { from: 'json' }));
      const replies = await Promise.all([1, 2].map(() => run.call('/dead-letters/replay', { method: 'POST' })));
      expect(replies.sort(), log.join('\n')).toEqual(
        [0, rows.length].map((written) => JSON.stringify({ written, rejected: 0 })),
      );
      model.add(rows, columns, doubles);
    },
  },
  restore: {
    weight: 1,
    async apply(run) {
      const archive = await (await run.gateway.fetch('/v1/backup')).arrayBuffer();
      await run.gateway.stop();
      for (const name of readdirSync(run.dataDir)) rmSync(join(run.dataDir, name), { recursive: true });
      await unpack([Buffer.from(archive)], run.dataDir);
      await run.start();
    },
  },
  restart: {
    weight: 1,
    async apply(run) {
      await run.gateway.stop();
      await run.start();
    },
  },
};
