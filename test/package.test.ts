import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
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

/** A copy of the build with no cache, and no packages installed. */
function freshInstall(): string {
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-package-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync('dist', join(folder, 'dist'), { recursive: true, filter: (path) => !/cache$|\.map$/.test(path) });
  cpSync('package.json', join(folder, 'package.json'));
  return folder;
}

test('a command works with no cache of compiled code, with one, and with a damaged one, and loads no server', () => {
  const folder = freshInstall();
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

test.each([1, 20_000, 500_000])('%i records leave a cache that serves a later run', (records) => {
  const folder = freshInstall();
  const args = [join(folder, 'dist/serdegate.js'), 'convert', '--to', 'avro', '--schema', '"int"', '--batch', 'hex'];
  const convert = (input: string) => spawnSync(process.execPath, args, { input, stdio: ['pipe', 'ignore'] }).status;
  const cache = join(folder, 'dist/cache');
  const files = () => readdirSync(cache).map((name) => [name, statSync(join(cache, name)).ino]);

  expect([convert('true'), existsSync(cache)]).toEqual([1, false]);
  expect(convert('1\n'.repeat(records))).toBe(0);
  const saved = files();
  expect(convert('1\n')).toBe(0);
  expect(files()).toEqual(saved);
});

test('an edit to a chunk counts, even if it keeps the length', () => {
  const dist = join(freshInstall(), 'dist');
  const help = () => execFileSync(process.execPath, [join(dist, 'serdegate.js'), '--help'], { encoding: 'utf8' });
  expect(help()).toContain('Run the gateway');
  for (const name of readdirSync(dist).filter((each) => each.endsWith('.cjs'))) {
    const path = join(dist, name);
    writeFileSync(path, readFileSync(path, 'utf8').replace('Run the gateway', 'Run the program'));
  }
  expect(help()).toContain('Run the program');
});

test("converting a small file loads none of Node's slow modules", () => {
  const folder = freshInstall();
  writeFileSync(join(folder, 'in.json'), '1');
  writeFileSync(
    join(folder, 'list.cjs'),
    "process.on('exit', () => require('fs').writeSync(1, process.moduleLoadList.join()));",
  );
  const loadedBy = (...args: string[]) =>
    execFileSync(process.execPath, ['-r', './list.cjs', ...args], { cwd: folder, encoding: 'utf8' }).split(',');
  const convert = ['dist/serdegate.js', 'convert', 'in.json', '--to', 'avro', '--schema', '"int"', '--out', 'out.bin'];
  loadedBy(...convert);
  const always = loadedBy('list.cjs');
  const loaded = loadedBy(...convert).filter((name) => !always.includes(name));
  expect(loaded.filter((name) => / (crypto|fs\/promises|net|stream|v8|worker_threads|zlib)$/.test(name))).toEqual([]);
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
