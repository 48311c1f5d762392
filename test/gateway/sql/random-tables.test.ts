import { expect, test } from 'vitest';
import { runCli } from '../../support/gateway.js';
import { comparable, randomTable } from '../../support/random-table.js';
import { folderWith, readLines } from '../../support/scan.js';

test.each([1, 2])('SELECT * over random types and values equals a read (seed %i)', async (seed) => {
  const { type, file } = randomTable(seed, 60, 70);
  const folder = await folderWith({ 'a.avro': file });
  const { stdout, stderr } = runCli(['sql', `SELECT * FROM read_files('${folder}')`]);
  expect(stderr).toBe('');
  const selected = stdout.split('\n').slice(0, -1);
  expect(selected.map((line) => comparable(type, line, true))).toEqual(
    (await readLines(folder)).map((line) => comparable(type, line, false)),
  );
});
