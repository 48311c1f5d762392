import { once } from 'node:events';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { Client, compressionAlgorithms, credentials, Server, ServerCredentials } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';

test('grpc-js is the version whose private fields were checked', () => {
  // Before changing this, compare src/grpc/grpc-js-internals.ts with BaseServerInterceptingCall in the new version.
  expect(createRequire(import.meta.url)('@grpc/grpc-js/package.json').version).toBe('1.14.7');
});

test('a call has the private fields that are used', async () => {
  const asIs = (bytes) => bytes;
  const seen = [];
  function interceptor(_method, call) {
    const { stream, incomingEncoding, deadlineTimer, metadataSent } = call;
    seen.push(stream.listenerCount('data'), stream.isPaused(), incomingEncoding, deadlineTimer.hasRef(), metadataSent);
    call.metadataSent = true;
    call.sendMetadata();
    seen.push(stream.headersSent);
    call.metadataSent = false;
    return call;
  }
  const server = new Server({ interceptors: [interceptor] });
  server.register('/S/M', (call, done) => done(null, call.request), asIs, asIs, 'unary');
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());
  const client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    'grpc.default_compression_algorithm': compressionAlgorithms.gzip,
  });
  onTestFinished(() => {
    client.close();
    server.forceShutdown();
  });
  const options = { deadline: Date.now() + 60_000 };
  await once(
    client.makeUnaryRequest('/S/M', asIs, asIs, Buffer.of(1), options, () => {}),
    'status',
  );
  expect(seen).toEqual([1, true, 'gzip', true, false, false]);
});
