import { mkdirSync, promises, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { avscFile, record } from '../../support/scan.js';

/** Test files share their modules, so a mock would not reach those that are loaded already. */
function spyOnReaddir() {
  const spy = vi.spyOn(promises, 'readdir');
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

test('a filtered read looks only into the partitions that can match, until it meets a file of others', async () => {
  const readdir = spyOnReaddir();
  const server = await startGateway();
  onTestFinished(server.stop);
  const schema = JSON.stringify(record({ id: 'int', day: { type: 'int', logicalType: 'date' } }));
  const body = Array.from({ length: 210 }, (_, id) => `{"id":${id},"day":"${2000 + (id % 3)}-01-01"}\n`).join('');
  await server.fetch(`/v1/datasets/d/records?schema=${schema}&partitionBy=year(day),id`, { body });
  await server.fetch('/v1/datasets/d/flush', { body: '' });
  async function read(filter: string) {
    readdir.mockClear();
    const text = await (await server.fetch(`/v1/datasets/d/records?filter=${filter}`)).text();
    return { rows: text.split('\n').slice(0, -1), listed: readdir.mock.calls.length };
  }

  const whole = await read('id=7');
  expect(whole.rows.map((row) => JSON.parse(row))).toEqual([{ id: 7, day: '2001-01-01', year: 2001 }]);
  expect(whole.listed).toBeGreaterThan(210);
  expect(await read('id=7')).toEqual({ rows: whole.rows, listed: 5 });
  expect(await read("day='2001-01-01' AND id IN (7, 8)")).toEqual({ rows: whole.rows, listed: 3 });
  expect(await read('id=999')).toEqual({ rows: [], listed: 4 });
  expect((await read('id=7 OR year=2000')).rows).toHaveLength(71);

  const folder = `${server.dataDir}/datasets/d/year=1999/id=7`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/theirs.avro`, await avscFile(record({ extra: 'int' }), [{ extra: 1 }]));
  const mixed = await read('id=7');
  expect([mixed.rows.length, mixed.listed > 210]).toEqual([2, true]);
  expect((await read('id=8')).rows.map((row) => JSON.parse(row).extra)).toEqual([null]);
});
