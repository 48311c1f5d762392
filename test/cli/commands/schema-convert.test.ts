import { expect, test } from 'vitest';
import { runCli, spawnGateway } from '../../support/gateway.js';

const convert = (args, input = '') => runCli(['schema', 'convert', ...args], { input });

test('a file converts, with its losses on standard error', () => {
  const { status, stdout, stderr } = convert(['examples/schemas/user.proto', '--to', 'AVRO']);
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ type: 'record', name: 'User', namespace: 'example.users' });
  expect(stderr).toMatch(/^lossy: the enum .* becomes a string/m);
});

test('DDL converts from an argument, and IDL from standard input', () => {
  expect(convert(['message STRING NOT NULL', '--to', 'proto', '--record-name', 'Item']).stdout).toBe(
    'syntax = "proto3";\n\nmessage Item {\n  string message = 1;\n}\n',
  );
  expect(convert(['--to', 'spark'], 'record R { date? day; }')).toMatchObject({ stdout: 'day DATE\n', stderr: '' });
});

test('a registered schema converts', async () => {
  const gateway = await spawnGateway(['--schemas', 'examples/schemas']);
  try {
    const { stdout } = convert(['--subject', 'review', '--to', 'typescript', '--registry-url', gateway.url]);
    expect(stdout).toContain('review_id: string;');
  } finally {
    await gateway.stop();
  }
});

test.each([
  [['"int"'], 2, /give --to/],
  [['"int"', '--to', 'spark'], 1, /needs a record/],
])('%j exits with %i', (args, status, message) => {
  expect(convert(args)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
});
