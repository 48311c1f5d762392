import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

// JSON values nest, so the files that read them call each other, and so do those that write them.
const ALLOWED_CIRCLES = [
  ['arrays', 'composite', 'objects', 'validate'].map((name) => `codec/json-schema/${name}`),
  ['codec/json/read-record', 'codec/json/read-union', 'codec/json/read-well-known', 'codec/json/reader'],
  ['codec/json/write-well-known', 'codec/json/writer'],
];

const sources = new Map(
  readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file.replaceAll('\\', '/').replace(/\.tsx?$/, ''), readFileSync(`src/${file}`, 'utf8')]),
);

/** What must be loaded before a module runs, which excludes `import type` and the lazy `import()`. */
function importsOf(module: string): string[] {
  const imports = /^(?:import|export) (?!type )[^;']*'(\.[^']*)\.js'/gm;
  return [...(sources.get(module) ?? '').matchAll(imports)].map(([, path]) => posix.join(module, '..', path!));
}

test('the only modules that import each other are those of a recursive reader or writer', () => {
  const modules = [...sources.keys()].sort();
  const imports = new Map(modules.map((module) => [module, importsOf(module)]));
  const reach = new Map(modules.map((module) => [module, new Set(imports.get(module))]));
  for (const reached of reach.values())
    for (const module of reached) for (const next of imports.get(module) ?? []) reached.add(next);
  const circles = modules
    .map((module) => modules.filter((other) => reach.get(module)!.has(other) && reach.get(other)!.has(module)))
    .filter((circle, index) => circle[0] === modules[index]);
  expect(circles).toEqual(ALLOWED_CIRCLES);
});

test('no exported type name is declared twice', () => {
  const declarations = [...sources].flatMap(([module, text]) =>
    [...text.matchAll(/^export (?:abstract |const |declare )*(?:interface|type|class|enum) (\w+)/gm)].map(
      ([, name]) => ({ name, module }),
    ),
  );
  expect(declarations.length).toBeGreaterThan(0);
  const repeated = declarations.filter((one) => declarations.some((other) => other !== one && other.name === one.name));
  expect(repeated).toEqual([]);
});
