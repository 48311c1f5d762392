import { expect, test } from 'vitest';
import { tempFolder } from '../../registry/support.js';
import { runCli } from '../../support/gateway.js';

const proto = (...lines: string[]) => ['syntax = "proto3";', 'package zoo;', ...lines].join('\n');
const under = (folder: string, files: object) =>
  Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);

function check(old: object, next: object, args = ['new', '--against', 'old']) {
  const cwd = tempFolder(Object.fromEntries([...under('old', old), ...under('new', next)]));
  return runCli(['schema', 'check', ...args], { cwd });
}

/** The exit status, and then each finding. */
function findings(old: object, next: object, ...args: string[]) {
  const paths = args.includes('--against') ? [] : ['new', '--against', 'old'];
  const { status, stdout } = check(old, next, [...paths, ...args, '--format', 'json']);
  const report = JSON.parse(stdout);
  expect(report.compatible).toBe(status === 0);
  return [status, ...report.findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`)];
}

const record = (...fields: string[]) => `{"type": "record", "name": "Pet", "fields": [\n${fields.join(',\n')}\n]}`;
const PET = proto('message Pet {', 'string name = 1;', 'string owner = 2;', '}');
const SWAPPED = proto('message Pet {', 'string name = 2;', 'string owner = 1;', '}');

test('compatible changes in three languages pass, and other JSON is counted', () => {
  const old = { 'pet.proto': PET, 'pet.avsc': record(), 'pet.json': '{"type":"integer"}' };
  const next = {
    'pet.proto': PET.replace('}', 'int32 age = 3; }'),
    'pet.avsc': record('{"name": "age", "type": "int", "default": 0}'),
    'pet.json': '{"type":"number"}',
    'cage.avdl': 'record Cage { int size; }',
    'package.json': '{"type":"module"}',
  };
  const stdout = 'Files: 3 compared, 1 new, 1 skipped as other JSON. Errors: 0. Warnings: 0.\n';
  expect(check(old, next)).toMatchObject({ status: 0, stdout });
});

test("the registry's verdicts have the file and line of each language", () => {
  const user = '{"properties": {"tag": {"$ref": "parts/tag.json"}}}';
  const old = {
    'a.avsc': record('{"name": "a", "type": "int"}'),
    'b.avdl': 'record Cage {\n int size;\n}',
    'c.proto': PET,
    'd.json': user,
    'parts/tag.json': '{"type": "object"}',
  };
  const next = {
    'a.avsc': record('{"name": "a", "type": "int"}', '{"name": "b", "type": "int"}'),
    'b.avdl': 'record Cage {\n string size;\n}',
    'c.proto': PET.replace('string owner', 'int32 owner'),
    'd.json': user,
    'parts/tag.json': '{\n\t"type": "object",\n\t"properties": {\n\t\t"id": {"type": "string"}\n\t}\n}',
  };
  expect([...new Set(findings(old, next))]).toEqual([
    1,
    'new/a.avsc:3 READER_FIELD_MISSING_DEFAULT_VALUE',
    'new/b.avdl:2 TYPE_MISMATCH',
    'new/c.proto:5 FIELD_SCALAR_KIND_CHANGED',
    'new/parts/tag.json:4 OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL',
  ]);
});

test('the level and the policy can be chosen, and two files may have any names', () => {
  const [old, next] = [{ 'v1.json': '{"type":"object"}' }, { 'v2.json': '{"properties":{"a":{"type":"null"}}}' }];
  const files = ['new/v2.json', '--against', 'old/v1.json'];
  expect(check(old, next, files).stdout).toMatch(/^new\/v2.json:1: error: At #\/properties\/a, only the new schema/);
  expect(findings(old, next, ...files, '--compatibility-policy', 'LENIENT')).toEqual([0]);
  expect(findings(old, next, ...files, '--compatibility', 'FORWARD')).toEqual([0]);
});

test('what breaks JSON clients and stored columns is found too', () => {
  const cage = (...fields: string[]) => proto('message Cage {', ...fields, '}');
  const kind = (...values: string[]) => proto('enum Kind {', ...values, '}');
  const pet = (symbols: string, unit: string) =>
    record(
      `{"name": "kind", "type": {"type": "enum", "name": "Kind", "symbols": ${symbols}, "default": "CAT"}}`,
      `{"name": "born", "type": {"type": "long", "logicalType": "timestamp-${unit}"}}`,
    );
  const old = {
    'a.proto': PET,
    'b.proto': cage('string a = 1; string b = 2; int32 c = 3; reserved 4;'),
    'c.proto': kind('CAT = 0; DOG = 1; EEL = 2; FOX = 3; reserved 9;'),
    'd.avsc': pet('["CAT", "DOG"]', 'millis'),
    'gone.avsc': '"int"',
  };
  const next = {
    'a.proto': SWAPPED,
    'b.proto': cage('string z = 1;', 'string b = 2 [json_name = "B"];', 'repeated int32 c = 3;', 'bool d = 4;'),
    'c.proto': kind('CAT = 0;', 'ELK = 2;', 'FOX = 4;', 'GNU = 9;'),
    'd.avsc': pet('["CAT"]', 'micros'),
  };
  expect(findings(old, next)).toEqual([
    1,
    'new/a.proto:4 FIELD_NUMBER_CHANGED',
    'new/a.proto:5 FIELD_NUMBER_CHANGED',
    'new/b.proto:4 FIELD_NUMBER_REUSED',
    'new/b.proto:5 FIELD_JSON_NAME_CHANGED',
    'new/b.proto:6 FIELD_TYPE_CHANGED',
    'new/b.proto:7 FIELD_NUMBER_REUSED',
    'new/c.proto:3 ENUM_VALUE_REMOVED',
    'new/c.proto:5 ENUM_VALUE_RENAMED',
    'new/c.proto:6 ENUM_VALUE_NUMBER_CHANGED',
    'new/c.proto:7 ENUM_NUMBER_REUSED',
    'new/d.avsc:2 ENUM_VALUE_REMOVED',
    'new/d.avsc:3 LOGICAL_TYPE_CHANGED',
    'new/gone.avsc:1 FILE_DELETED',
  ]);
});

test('a removed field passes, with a warning unless its number is reserved', () => {
  const without = (rest: string) => ({ 'pet.proto': PET.replace('string owner = 2;', rest) });
  expect(findings({ 'pet.proto': PET }, without(''))).toEqual([0, 'new/pet.proto:3 FIELD_NOT_RESERVED']);
  expect(findings({ 'pet.proto': PET }, without('reserved 2;'))).toEqual([0]);
});

test('every invalid file is reported', () => {
  const next = {
    'a.avsc': '{\n"type": ',
    'b.avsc': record('{"name": "a", "type": "int"}', '{"name": "b", "type": "strng"}'),
    'c.proto': proto('message {'),
    'd.json': '{\n"type": "banana"}',
  };
  expect(findings({ 'd.json': '{"type": "string"}' }, next)).toEqual([
    1,
    ...['a.avsc:2', 'b.avsc:3', 'c.proto:3', 'd.json:2'].map((place) => `new/${place} INVALID_SCHEMA`),
  ]);
});

test('a run from the wrong root fails, and says so', () => {
  expect(findings({ 'pet.proto': PET }, { 'zoo/pet.proto': PET }).slice(0, 2)).toEqual([1, 'new:1 WRONG_ROOT']);
  expect(findings({ 'README.md': '' }, { 'README.md': '' })).toEqual([1, 'new:1 WRONG_ROOT']);
  const files = {
    'src/zoo/pet.proto': PET,
    'src/zoo/cage.proto': proto('import "zoo/pet.proto";', 'message Cage { Pet pet = 1; }'),
  };
  expect(check(files, files)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Imports start at new/src,'),
  });
});

test('--format github prints annotations', () => {
  const { stdout } = check({ 'a,b.proto': PET }, { 'a,b.proto': SWAPPED }, [
    'new',
    '--against',
    'old',
    '--format',
    'github',
  ]);
  expect(stdout).toMatch(
    /^::error file=new\/a%2Cb.proto,line=4,title=FIELD_NUMBER_CHANGED::The field zoo.Pet.name moved/,
  );
});

test.each([
  [['new', '--against', 'nowhere'], 'no such file'],
  [['new', '--against', 'old/pet.proto'], 'two files or two folders'],
  [['new', '--against', 'old', '--subject', 'pets'], '--subject is for a registry'],
])('%j is refused', (args, cause) => {
  const files = { 'pet.proto': PET };
  expect(check(files, files, args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
