import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

// From the top down. A folder imports only from rows below its own.
const LAYERS = [
  ['cli', 'index.ts'],
  ['http', 'grpc'],
  ['stream'],
  ['gateway'],
  ['dataset'],
  ['registry'],
  ['pipeline'],
  ['codec', 'store'],
  ['schema'],
  ['base'],
];
// These know only the HTTP API.
const OUTSIDE = { client: [], console: ['client'] };

const folderOf = (path) => path.split(sep)[0];
const rowOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));

function mayImport(from, to) {
  if (from === to || to === '..') return true;
  return from in OUTSIDE ? OUTSIDE[from].includes(to) : rowOf(from) >= 0 && rowOf(to) > rowOf(from);
}

test('imports point down the layers', () => {
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
  const upward = files.flatMap((file) =>
    [...readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import\(|import )'(\.[^']*)'/g)]
      .map(([, target]) => join(dirname(file), target))
      .filter((target) => !mayImport(folderOf(file), folderOf(target)))
      .map((target) => `${file} imports ${target}`),
  );
  expect(files.length).toBeGreaterThan(0);
  expect(upward).toEqual([]);
});

test('only the pipeline knows how memory is reused', () => {
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
  const importers = files.filter((file) => readFileSync(join('src', file), 'utf8').includes('pipeline/memory.js'));
  expect(importers).toEqual([]);
});
