/** Puts a gateway's dataset and the model through the same random operations. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'lossless-json';
import { expect } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { readLines } from '../../support/scan.js';
import { Model, ODD_LONG } from './model.js';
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
      await run.expectRows(parseLines(await readLines(run.folder)));
    },
  },
  compact: {
    weight: 2,
    async apply(run) {
      await run.call('/compact', { method: 'POST' });
      expect(await run.describe(), run.log.join('\n')).toMatchObject({ sparkNeedsCompaction: false });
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
