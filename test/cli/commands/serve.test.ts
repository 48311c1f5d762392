import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { spawnGateway, startGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { metricOf } from '../../support/metrics.js';
import { openSocket, postHead, send } from '../../support/raw-http.js';

const REVIEW = '{"review_id":"r1","rating":5}';
const HEAD = postHead('/v1/to_avro?subject=review', `content-length: ${REVIEW.length}`, 'expect: 100-continue');
const schemas = 'examples/schemas';

test('SIGTERM turns readiness off, lets a request finish, and exits with 0', async () => {
  const gateway = await spawnGateway(['--schemas', schemas, '--admin-address', '127.0.0.1:0']);
  onTestFinished(async () => void (await gateway.stop('SIGKILL')));
  const upload = await openSocket(gateway.url);
  upload.socket.write(HEAD);
  await expect.poll(upload.received).toContain('100 Continue');

  const status = gateway.stop();
  await expect.poll(async () => (await send(`${gateway.adminUrl}/readyz`)).status, { timeout: 5000 }).toBe(503);
  expect((await send(`${gateway.adminUrl}/healthz`)).status).toBe(200);
  gateway.child.kill('SIGINT');
  upload.socket.write(REVIEW);

  expect(await upload.closed).toMatch(/200 OK.*connection: close.*r1/s);
  expect(await status).toBe(0);
  expect(gateway.logs.map((line) => JSON.parse(line).msg)).toEqual(['ready', 'stopping', 'stopped']);
});

test('it goes on serving through shutdownDelay, and cuts off what outlasts shutdownTimeout', async () => {
  const server = await startGateway({ schemas, shutdownDelay: '1s', shutdownTimeout: '50ms' });
  const stuck = await openSocket(server.url);
  stuck.socket.write(HEAD);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_requests')).toBe(1);

  const stopped = server.stop();
  const [ready, converted] = await Promise.all([
    send(`${server.url}/readyz`),
    send(`${server.url}/v1/to_avro?subject=review`, { method: 'POST' }, REVIEW),
  ]);
  expect([ready.status, JSON.parse(ready.body).failing, converted.status]).toEqual([503, ['shutdown'], 200]);
  await stopped;
  expect(await stuck.closed).not.toContain('200 OK');
});

test('the admin address serves health and metrics alone, with no key', async () => {
  const { adminUrl, stop } = await startGateway({ adminAddress: '127.0.0.1:0', apiKey: ['key'] });
  onTestFinished(stop);
  const statusOf = async (path, host = 'localhost') => (await send(adminUrl + path, { headers: { host } })).status;
  const paths = ['/healthz', '/readyz', '/metrics', '/subjects', '/openapi.json', '/v1/to_avro'];
  expect(await Promise.all(paths.map((path) => statusOf(path)))).toEqual([200, 200, 200, 404, 404, 404]);
  expect(await statusOf('/metrics', 'other.example')).toBe(403);
});

test("`npm start` loads the user's schemas in place of the examples, and hands its shell's signals on", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sg-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'mine.avsc'), '"int"');
  const { start } = JSON.parse(readFileSync('package.json', 'utf8')).scripts;
  const env = { ...process.env, SERDEGATE_SCHEMAS: folder, SERDEGATE_DATA_DIR: join(folder, 'data') };
  const shell = spawn('sh', ['-c', `${start} --port 0 --grpc-port 0`], { env, detached: true });
  onTestFinished(() => void (shell.exitCode === null && process.kill(-shell.pid, 'SIGKILL')));
  const [line] = await once(createInterface(shell.stderr), 'line');
  expect(await (await fetch(`${JSON.parse(line).url}/subjects`)).json()).toEqual(['mine']);
  shell.kill('SIGTERM');
  expect(await once(shell, 'exit')).toEqual([0, null]);
});

test('the spool folder is made at the start, and one that cannot be is named', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sg-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  onTestFinished((await startGateway({ spoolDir: join(folder, 'a', 'b') })).stop);
  expect(existsSync(join(folder, 'a', 'b'))).toBe(true);
  await expect(startGateway({ spoolDir: 'package.json/spool' })).rejects.toThrow('package.json/spool');
});

test.each([
  [{ storage: 's3a://id:sec/ret@bucket/prefix' }, 'AWS_ACCESS_KEY_ID'],
  [{ catalog: 'postgres://user:sec/ret@127.0.0.1:1/db' }, 'percent-encode'],
])('%j is refused with its cure, and without its password', async (settings, cure) => {
  const { message } = await startGateway(settings).catch((error) => error);
  expect(message).toContain(cure);
  expect(message).not.toMatch(/sec|ret@/);
});

test('a port that is taken is named with its flag', async () => {
  const { grpcAddress, stop } = await startGateway();
  onTestFinished(stop);
  await expect(startGateway({ grpcPort: grpcAddress.split(':')[1] })).rejects.toThrow(
    `cannot listen on ${grpcAddress}: something else is listening there; change --grpc-port`,
  );
});

test('Unix sockets serve both transports, and are taken over only from a dead process', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sg-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [socket, grpcSocket] = [join(folder, 'http'), join(folder, 'grpc')];
  const first = await spawnGateway(['--socket', socket, '--grpc-socket', grpcSocket]);
  await expect(startGateway({ socket, grpcSocket })).rejects.toThrow('something else is listening');
  await first.stop('SIGKILL');

  const { grpcAddress, stop } = await startGateway({ schemas, socket, grpcSocket });
  const reply = await send(
    'http://any.invalid/v1/to_avro?subject=review',
    { socketPath: socket, method: 'POST' },
    REVIEW,
  );
  const codec = grpcClient(grpcAddress, 'CodecService');
  const { records } = await codec.call('ToAvro', { subject: 'review', payloads: [Buffer.from(REVIEW)] });
  codec.close();
  await stop();
  expect([reply.status, records, existsSync(socket), existsSync(grpcSocket)]).toEqual([200, 1, false, false]);
});
