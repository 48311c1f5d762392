import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { Client, credentials, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { offerStreams } from '../../src/grpc/grpc-js-internals.js';

test('grpc-js is the version whose private members were checked', () => {
  // Before changing this, compare src/grpc/grpc-js-internals.ts with Server's _streamHandler in the new version.
  expect(createRequire(import.meta.url)('@grpc/grpc-js/package.json').version).toBe('1.14.7');
});

test('a stream is offered untouched, and grpc-js answers one that is declined', async () => {
  const asIs = (bytes) => bytes;
  const seen = [];
  const server = new Server({ 'grpc.enable_channelz': 0 });
  offerStreams(server, (stream, headers) => {
    seen.push([headers[':path'], stream.listenerCount('data'), stream.headersSent]);
    if (headers[':path'] !== '/S/Taken') return false;
    stream.respond({ 'content-type': 'application/grpc', 'grpc-status': status.ABORTED }, { endStream: true });
    return true;
  });
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());
  const client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  onTestFinished(() => {
    client.close();
    server.forceShutdown();
  });
  const codeOf = (path) =>
    new Promise((resolve) => client.makeUnaryRequest(path, asIs, asIs, Buffer.of(1), (error) => resolve(error?.code)));
  expect([await codeOf('/S/Taken'), await codeOf('/S/Declined')]).toEqual([status.ABORTED, status.UNIMPLEMENTED]);
  expect(seen).toEqual([
    ['/S/Taken', 0, false],
    ['/S/Declined', 0, false],
  ]);
});
