import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };

test('every package that users install is loaded by the build', () => {
  const chunks = readdirSync('dist').filter((name) => /\.[cm]?js$/.test(name));
  const code = chunks.map((name) => readFileSync(`dist/${name}`, 'utf8')).join('');
  // fastify brings this one. It is named only to hold it at a version that supports Node 20.
  const { 'light-my-request': _held, ...dependencies } = manifest.dependencies;
  const installed = Object.keys({ ...dependencies, ...manifest.optionalDependencies });
  expect(installed.filter((name) => !new RegExp(`(from |require\\()"${name}["/]`).test(code))).toEqual([]);
});

test('a command works with no cache of compiled code, with one, and with a damaged one, and loads no server', () => {
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-package-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  // No packages are installed here.
  cpSync('dist', join(folder, 'dist'), { recursive: true, filter: (path) => !/cache$|\.map$/.test(path) });
  cpSync('package.json', join(folder, 'package.json'));
  const args = [join(folder, 'dist/serdegate.js'), 'convert', '--to', 'avro', '--schema', '"int"', '--batch', 'hex'];
  const convert = () => execFileSync(process.execPath, args, { input: '1', encoding: 'utf8' });
  const cache = join(folder, 'dist/cache');
  const sizes = () => readdirSync(cache).map((name) => statSync(join(cache, name)).size);

  expect([convert(), convert()]).toEqual(['02\n', '02\n']);
  expect(Math.max(...sizes())).toBeGreaterThan(100_000);
  for (const name of readdirSync(cache)) truncateSync(join(cache, name), 100);
  expect(convert()).toBe('02\n');
  expect(Math.min(...sizes())).toBeGreaterThan(100);

  rmSync(cache, { recursive: true });
  writeFileSync(cache, 'in the way');
  expect(convert()).toBe('02\n');
});

test('every bundled package is in the bill of materials, with a whole licence', () => {
  const maps = readdirSync('dist').filter((name) => name.endsWith('.map'));
  const sources = maps.flatMap((name) => JSON.parse(readFileSync(`dist/${name}`, 'utf8')).sources);
  const bundled = sources.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  const { components } = JSON.parse(readFileSync('dist/sbom.cdx.json', 'utf8'));
  expect(bundled).toContain('@bufbuild/protobuf');
  expect(components.map(({ name }) => name)).toEqual(expect.arrayContaining([...bundled, 'preact']));
  expect(bundled.filter((name) => name === 'fastify' || name.startsWith('@grpc/'))).toEqual([]);

  const licenses = readFileSync('dist/THIRD-PARTY-LICENSES.txt', 'utf8');
  const starts = components.map(({ name, version }) => licenses.indexOf(`${name} ${version} (`));
  const texts = starts.map((start, index) => licenses.slice(start, starts[index + 1]));
  expect(texts.filter((text) => !/warrant/i.test(text))).toEqual([]);
});
