import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runCli } from '../../support/gateway.js';

const cwd = mkdtempSync(join(tmpdir(), 'convert-'));
mkdirSync(join(cwd, 'acme'));
writeFileSync(join(cwd, 'acme/money.proto'), 'syntax = "proto3"; package acme; message Money { int64 cents = 1; }');
writeFileSync(
  join(cwd, 'acme/order.proto'),
  '\ufeffsyntax = "proto3";\r\nimport "acme/money.proto";\r\nmessage Order { acme.Money total = 1; }',
);
const convert = (args, input) => runCli(['convert', ...args.split(' ')], { input, cwd });

test('a schema file brings its imports, and one record prints as a line', () => {
  expect(convert('--from protobuf --schema acme/order.proto', Buffer.from('0a020805', 'hex'))).toMatchObject({
    status: 0,
    stdout: '{"total":{"cents":"5"}}\n',
  });
});

test('a file becomes a container and is read back', () => {
  writeFileSync(join(cwd, 'in.jsonl'), '1\n"x"\n');
  expect(
    convert('in.jsonl --to avro --schema "int" --compression deflate --mode permissive -o out.avro'),
  ).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('rejected 1 of 2'),
  });
  expect(convert('out.avro').stdout).toBe('1\n');
});

test('bad data is status 1 and writes nothing; bad usage is status 2', () => {
  writeFileSync(join(cwd, 'kept.bin'), 'kept');
  expect(convert('--to avro --schema "int" --out kept.bin', '1\n"x"\n')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('record 1'),
  });
  expect(readFileSync(join(cwd, 'kept.bin'), 'utf8')).toBe('kept');
  expect(convert('--to avro --schema missing.avsc', '1').status).toBe(2);
});

test('.gz is unpacked, and .avro is written as a container', () => {
  writeFileSync(join(cwd, 'in.json.gz'), gzipSync('[1,2]'));
  expect(convert('in.json.gz --schema "int" --out made.avro').status).toBe(0);
  expect(convert('made.avro').stdout).toBe('1\n2\n');
});

test('a large output replaces its file whole, with the same mode and through a link, or not at all', () => {
  const folder = mkdtempSync(join(cwd, 'large-'));
  const at = (name) => join(folder, name);
  const lines = Array.from({ length: 100_000 }, (_, n) => `"${String(n).padEnd(100, 'x')}"\n`).join('');
  const run = (out) => convert(`${at('in.ndjson')} --from json --schema "string" --out ${at(out)}`).status;
  writeFileSync(at('kept'), 'kept', { mode: 0o640 });
  writeFileSync(at('in.ndjson'), `${lines}1\n`);
  expect(run('kept')).toBe(1);
  expect(readFileSync(at('kept'), 'utf8')).toBe('kept');

  writeFileSync(at('in.ndjson'), lines);
  symlinkSync('linked', at('link'));
  expect([run('kept'), run('link')]).toEqual([0, 0]);
  expect(['kept', 'linked'].map((name) => readFileSync(at(name), 'utf8') === lines)).toEqual([true, true]);
  expect(statSync(at('kept')).mode & 0o777).toBe(0o640);
  expect(readdirSync(folder).sort()).toEqual(['in.ndjson', 'kept', 'link', 'linked']);
  rmSync(folder, { recursive: true });
});
