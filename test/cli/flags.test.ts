import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.js';
import { runCli, spawnGateway } from '../support/gateway.js';

const cwd = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
const proto = (body: string) => `syntax = "proto3";\n${body}\n`;
const FILES = {
  'in.json': '{"n":1}',
  'r.avsc': '{"type":"record","name":"R","fields":[{"name":"n","type":"int"}]}',
  'avro/a.avsc': '"int"',
  'own/order.proto': proto('import "acme/money.proto"; message Order { Money total = 1; }'),
  'vendor/acme/money.proto': proto('import "acme/unit.proto"; message Money { Unit unit = 1; }'),
  'vendor/acme/unit.proto': proto('message Unit { string code = 1; }'),
  'vendor/unused.proto': 'not a schema',
};
const listing = () => readdirSync(cwd, { recursive: true }).sort();

beforeAll(() => {
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(resolve(cwd, name)), { recursive: true });
    writeFileSync(resolve(cwd, name), text);
  }
});
afterAll(() => rmSync(cwd, { recursive: true }));

function expectRefusal(line: string, cause: string) {
  const before = listing();
  const { status, stdout, stderr } = runCli(line.split(' '), { cwd, input: '', timeout: 30_000 });
  expect({ status, stdout, stderr }, line).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  expect(listing()).toEqual(before);
}

describe.each(COMMANDS)('$name', ({ name }) => {
  test('refuses an unknown flag, a stray argument and a second value, and changes nothing', () => {
    const help = runCli([...name.split(' '), '--help']).stdout;
    const [usage] = help.split('\n');
    const parameters = usage.match(/[<[](?!options)[\w.]+[>\]]/g) ?? [];
    const line = [name, ...parameters.map(() => 'in.json'), ...(help.includes('--out <') ? ['--out', 'out'] : [])].join(
      ' ',
    );
    expectRefusal(`${line} --surprise=1`, "unknown option '--surprise");
    if (!usage.includes('...')) expectRefusal(`${line} stray`, 'too many arguments');
    const [, flag] = /(--(?:max-depth|registry-token|max-block-bytes|token)) </.exec(help);
    expectRefusal(`${line} ${flag} 5 ${flag} 6`, `${flag} is given twice`);
  });
});

test.each([
  ['convert in.json --schema r.avsc --explain --to avro', '--to is for a conversion'],
  ['convert in.json --schema r.avsc --explain --mode FAILFAST', '--mode is for a conversion'],
  ['convert in.json --schema r.avsc --to avro -I vendor', '--proto-path finds'],
  ['convert in.json --schema own/order.proto -I vendro', 'vendro is not a folder'],
  ['write in.json -o out --keep-partition-columns --no-keep-partition-columns', 'given twice'],
  ['write in.json -o out --s3-endpoint http://127.0.0.1:1', '--s3-endpoint is for'],
  ['read avro --s3-endpoint http://127.0.0.1:1', '--s3-endpoint is for'],
  ['read avro --filter a=1 --filter b=2', '--filter is given twice'],
  ['read - -', 'only once'],
  ['sql SELECT(1) --max-partitions 5', 'needs --out'],
  ['sql SELECT(1) --compression xz', 'needs --out or --to avro'],
  ['sql SELECT(1) -o out --int64 string', '--int64 is for JSON'],
  ['schema check own --message Order', '--message is for one file'],
  ['schema register own --json-schema', '--json-schema is for one file'],
  ['schema check avro -I vendor', '--proto-path finds'],
  ['schema check r.avsc --subject s -I vendor', '--proto-path finds'],
  ['schema register own/order.proto --subject s --message Order', 'descriptor set'],
  ['schema convert r.avsc --to proto --record-name X', '--record-name is for Spark DDL'],
  ['schema convert r.avsc --to spark --int64 string', 'needs --to typescript'],
  ['schema convert r.avsc --to typescript --proto-names', 'is for a Protobuf schema'],
  ['schema convert r.avsc --to proto --registry-token t', 'needs --subject or --id'],
  ['schema convert r.avsc --to proto --max-partitions 5', 'unknown option'],
  ['schema convert vendor/acme/unit.proto --to proto --message Unit', 'the whole file'],
  ['serve --socket a.sock --port 8099', '--port is replaced'],
  ['serve --grpc-socket a.sock --grpc-port 8099', '--grpc-port is replaced'],
  ['serve --socket a.sock --grpc-socket b.sock --host localhost', '--host is for ports'],
  ['serve --registry-write', 'needs --registry-url'],
  ['serve --s3-endpoint http://127.0.0.1:1', '--s3-endpoint is for'],
])('%s is refused', expectRefusal);

test("a folder's imports are found through --proto-path, and go first", async () => {
  const gateway = await spawnGateway();
  try {
    const run = (verb: string) =>
      runCli(['schema', verb, 'own', '-I', 'avro', '-I', 'vendor', '--registry-url', gateway.url], { cwd });
    expect(run('check')).toMatchObject({ status: 0, stdout: expect.stringContaining('"order.proto"') });
    const subjects = run('register')
      .stdout.trim()
      .split('\n')
      .map((line) => JSON.parse(line).subject);
    expect(subjects).toEqual(['acme/unit.proto', 'acme/money.proto', 'order.proto']);
  } finally {
    await gateway.stop();
  }
});
