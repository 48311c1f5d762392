import { describe, expect, onTestFinished, test } from 'vitest';
import { readDataset } from '../../../src/gateway/datasets/read-records.js';
import { writeRecords } from '../../../src/gateway/datasets/write-records.js';
import { recordJson } from '../../support/avro-schemas.js';
import { type Backend, openWorld, type Replica } from '../../support/datasets.js';

const ODD = '9007199254740993';

function write({ context }: Replica, json: string, type?: string) {
  const options = type ? { schema: JSON.stringify(recordJson('R', { a: type })) } : { inferSchema: true };
  return writeRecords(context, 'd', { from: 'json', ...options }, [Buffer.from(json)]);
}

async function rowsIn({ context }: Replica) {
  let text = '';
  for await (const { bytes } of readDataset(context, 'd', {}, ({ rows }) => rows, {})) text += Buffer.from(bytes);
  return text.trim().split('\n').sort();
}

export function describeSchemaChanges(title: string, backend: Backend = {}) {
  describe(title, () => raceSchemaChanges(backend));
}

function raceSchemaChanges(backend: Backend) {
  /** One replica stalls before its commit while another writes. A new schema takes one earlier transaction to check. */
  async function race(first: string[], stalled: string[], meanwhile: (other: Replica) => Promise<unknown>, skip = 1) {
    const world = await openWorld(backend);
    onTestFinished(world.close);
    const [one, other] = [await world.replica(), await world.replica()];
    await write(other, ...(first as [string]));
    const asleep = one.stallAt('before commit', skip);
    const outcome = write(one, ...(stalled as [string])).catch((error) => error);
    const wake = await asleep;
    await meanwhile(other);
    wake();
    return { outcome: await outcome, rows: await rowsIn(other) };
  }

  describe.each([
    ['pending', async () => {}],
    ['sealed', ({ datasets }) => datasets.flush('d')],
  ])('a change to doubles, after a whole number came and is %s', (_, settle) => {
    const writing = (value) => (other) => write(other, `{"a":${value}}`, 'long').then(() => settle(other));

    test('is refused if that would change', async () => {
      const { outcome, rows } = await race(['{"a":1}', 'long'], ['{"a":0.5}', 'double'], writing(ODD));
      expect(outcome).toMatchObject({ code: 'dataset_conflict', detail: expect.stringContaining(ODD) });
      expect(rows).toEqual(['{"a":1}', `{"a":${ODD}}`]);
    });

    test('is stored otherwise', async () => {
      const { rows } = await race(['{"a":1}', 'long'], ['{"a":0.5}', 'double'], writing(2));
      expect(rows).toEqual(['{"a":0.5}', '{"a":1}', '{"a":2}']);
    });
  });

  test.each([
    [ODD, ['{"a":0.5}', '{"a":1}']],
    ['2', ['{"a":0.5}', '{"a":1}', '{"a":2}']],
  ])('a write of %s that began before the change to doubles is checked after it', async (value, stored) => {
    const change = (other) => write(other, '{"a":0.5}', 'double');
    const { outcome, rows } = await race(['{"a":1}', 'long'], [`{"a":${value}}`, 'long'], change, 0);
    expect(outcome).toMatchObject(value === ODD ? { detail: expect.stringContaining(ODD) } : { written: 1 });
    expect(rows).toEqual(stored);
  });

  test('two new keys that are given one name at once stay apart', async () => {
    const { rows } = await race(['{"id":1}'], ['{"id":3,"-1":30}'], (other) => write(other, '{"id":2,"+1":20}'));
    expect(rows).toEqual([
      '{"id":1,"_1":null,"_1_2":null}',
      '{"id":2,"_1":20,"_1_2":null}',
      '{"id":3,"_1":null,"_1_2":30}',
    ]);
  });

  test('of writes that share a commit, none slips past a change to doubles', async () => {
    const world = await openWorld(backend);
    onTestFinished(world.close);
    const replica = await world.replica();
    await write(replica, '{"a":1}', 'long');
    const values = [2, 0.5, 3, ODD, 4];
    const writes = values.map((value) => write(replica, `{"a":${value}}`, value === 0.5 ? 'double' : 'long'));
    const outcomes = await Promise.allSettled(writes);
    const stored = values.filter((_, index) => outcomes[index].status === 'fulfilled');
    expect([
      [2, 0.5, 3, 4],
      [2, 3, ODD, 4],
    ]).toContainEqual(stored);
    expect(await rowsIn(replica)).toEqual([1, ...stored].map((value) => `{"a":${value}}`).sort());
  });
}
