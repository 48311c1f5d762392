import { expect, test } from 'vitest';
import { type Measured, merge, type Result } from '../../bench/report/results.js';
import { lossesList, ratioMatrix } from '../../bench/report/tables.js';
import { FURTHER_TARGETS, MAIN_TARGETS, targetsTable } from '../../bench/report/targets.js';

const cell = (suite: string, route: string, byClock: number, perCore: number, rest = {}): Measured => ({
  ...{ suite, shape: 'flat', route, run: '' },
  ours: { perSecond: 100 * byClock, perCpuSecond: 100 * perCore },
  peer: { perSecond: 100, perCpuSecond: 100 },
  ...rest,
});
const failed: Result = { suite: 'http', shape: 'flat', route: 'projection', run: '', error: 'The answers differ' };

const rowOf = (table: string, start: string) =>
  table
    .split('\n')
    .find((line) => line.startsWith(`| ${start}`))!
    .split('|')
    .slice(2, -1)
    .map((text) => text.trim());

test.each([
  [[cell('http', 'to_avro', 4, 4), cell('http', 'from_avro', 16, 16)], '**8.0x**, lowest 4.0x', 'Yes'],
  [[cell('http', 'to_avro', 8, 3)], '**8.0x**, lowest 8.0x', 'By the clock only'],
  [
    [cell('http', 'to_avro', 2, 8), cell('http', 'from_avro', 32, 8)],
    '**8.0x**, lowest 2.0x; 1 of 2 cells under 2.5x',
    'No',
  ],
  [
    [cell('http', 'to_avro', 5, 5), cell('http', 'to_avro', 50, 50, { shape: 'sparse' })],
    '**5.0x**, lowest 5.0x',
    'No',
  ],
  [[cell('http', 'to_avro', 8, 8), failed], '**8.0x**, lowest 8.0x', 'No: a cell failed'],
  [[cell('library', 'to_avro', 5, 5)], 'not measured', 'No'],
])('a target is met only by its mean and by every cell: %#', (results, byClock, met) => {
  const row = rowOf(targetsTable(results, MAIN_TARGETS), 'Batches over HTTP');
  expect([row[1], row[3]]).toEqual([byClock, met]);
});

test('ten times the input at four fifths of the rate takes 12.5 times as long', () => {
  const row = rowOf(
    targetsTable([cell('growth', 'to_container', 0.8, 1)], FURTHER_TARGETS),
    'Ten times the input: time',
  );
  expect(row.slice(1)).toEqual(['**12.5x** at most', '**10.0x** at most', 'No']);
});

test('a matrix shows both ratios, a failure and what the peer gets wrong', () => {
  const matrix = ratioMatrix([cell('http', 'to_avro', 4, 1.5, { note: 'the peer rounds' }), failed]);
  expect(rowOf(matrix, 'http')).toEqual(['flat', '4.0 (1.50) †', 'failed']);
  expect(matrix).toContain('† A wrong value: the peer rounds.');
});

test('losses are listed by their kind', () => {
  const results = [
    cell('files', 'to_avro', 0.9, 0.5),
    cell('files', 'from_avro', 1.5, 0.9),
    cell('files', 'to_container', 3, 2, { rivals: { fastavro: 50, 'Java Avro': 301 } }),
  ];
  expect(lossesList([...results, cell('files-one', 'to_avro', 0.5, 0.5)]).split(/\n+/)).toEqual([
    ...['Slower than the peer:', '- `files`: flat to_avro', '- `files-one`: every cell'],
    ...['Quicker by the clock, but slower per core:', '- `files`: flat from_avro'],
    ...['Slower than Java Avro:', '- `files`: flat to_container'],
  ]);
});

test('a rerun replaces its own cells, or its whole suite, and nothing else', () => {
  const stored = [cell('http', 'to_avro', 1, 1), failed, cell('library', 'to_avro', 1, 1)];
  const fresh = cell('http', 'to_avro', 2, 2);
  expect(merge(stored, [fresh], false)).toEqual([fresh, failed, stored[2]]);
  expect(merge(stored, [fresh], true)).toEqual([stored[2], fresh]);
});
