import { expect, test } from 'vitest';
import { PROJECT_ROOT, run } from './support/install.js';

// A cell fails unless every side gives the same answer, so this also compares each interface with the peers.
test.each([
  ['library', 'telemetry', 'to_protobuf'],
  ['library', 'ids', 'from_avro', 'the peer rounds the ids'],
  ['library', 'nested', 'projection', 'fastavro: .*Java Avro: '],
  ['library-one', 'flat', 'protobuf_to_avro'],
  ['library-prepared', 'small', 'from_protobuf'],
  ['json-schema', 'patterned', 'validate'],
  ['json-schema-avro', 'nested', 'to_avro'],
  ['http', 'flat', 'csv_to_avro'],
  ['http-one', 'text', 'from_protobuf'],
  ['http-million', 'text', 'csv_to_avro'],
  ['grpc-one', 'nested', 'to_avro'],
  ['grpc-unary', 'nested', 'from_container'],
  ['grpc-stream', 'interleaved', 'from_avro'],
  ['files', 'nested', 'to_container', 'fastavro: .*Java Avro: '],
  ['files', 'text', 'from_protobuf', 'Python protobuf: '],
  ['datasets', 'thousand', 'write-grpc'],
  ['datasets', 'million', 'filter-http'],
  ['ingest', 'flat', 'files-gateway'],
])('the %s benchmark runs %s %s', async (suite, shape, route, ending = '') => {
  const args = [suite, '--quick', '--rivals', '--records', '200', '--shape', shape, '--route', route];
  const report = await run(process.execPath, ['--import', 'tsx', 'bench/run.ts', ...args], { cwd: PROJECT_ROOT });
  expect(report).toMatch(new RegExp(`^\\| ${shape} +\\| ${route} +(\\| [\\d,.]+ +){2}\\| [\\d.]+x.*${ending}`, 'm'));
});

test('the columns benchmark gets the same answers from every side', async () => {
  const args = ['--import', 'tsx', 'bench/run.ts', 'columns', '5000'];
  expect(await run(process.execPath, args, { cwd: PROJECT_ROOT })).toMatch(/\| polars +\| [\d.]+ +\| [\d.]+x/);
});
