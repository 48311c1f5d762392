// What S3 and its relatives do and MinIO does not, played by a scripted server.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readRetirable } from '../../../src/dataset/data-file.js';
import { ArchivedFile } from '../../../src/store/files/file-store.js';
import { openFileStore } from '../../../src/store/files/open.js';
import { openWorld } from '../../support/datasets.js';

vi.stubEnv('AWS_ACCESS_KEY_ID', 'key');
vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'secret');
vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');

const STARTED = '<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>';
const failure = (code: string) => `<Error><Code>${code}</Code></Error>`;

async function scripted(answer, location = 's3://bucket') {
  const requests = [];
  const server = createServer(async (request, reply) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await buffer(request) });
    answer(requests.at(-1), reply);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    requests,
    store: await openFileStore(location, { s3Endpoint: `http://127.0.0.1:${server.address().port}` }),
  };
}

test('parts are of one size, and each has its MD5', async () => {
  const { store, requests } = await scripted(({ method }, reply) => reply.end(method === 'POST' ? STARTED : ''));
  await store.stage('f', Readable.from([3e6, 7e6, 8e6].map((size) => Buffer.alloc(size, size / 1e6))));
  const parts = requests.slice(1, -1);
  expect(parts.map(({ body }) => body.length)).toEqual([2 ** 23, 2 ** 23, 18e6 - 2 ** 24]);
  for (const { headers, body } of parts) {
    expect(headers['content-md5']).toBe(createHash('md5').update(body).digest('base64'));
  }
});

test('a 200 that holds an error publishes and removes nothing', async () => {
  const { store, requests } = await scripted((_, reply) => reply.end(` ${failure('InternalError')}`));
  await expect(store.publish('f')).rejects.toMatchObject({ code: 'storage_unavailable' });
  await expect(store.move('f', 'g')).rejects.toMatchObject({ code: 'storage_unavailable' });
  expect(requests.map(({ method }) => method)).not.toContain('DELETE');
});

test.each([failure('NoSuchKey'), '', 'Not Found'])(
  'a missing key is deleted, though the server says 404 %s',
  async (body) => {
    const { store, requests } = await scripted((_, reply) => reply.writeHead(404).end(body));
    await store.remove('f');
    await store.discard('f');
    await store.move('f', 'g');
    expect(requests.map(({ method }) => method)).toEqual(['DELETE', 'GET', 'DELETE', 'HEAD']);
  },
);

test('a missing bucket is not taken for a missing key', async () => {
  const { store } = await scripted((_, reply) => reply.writeHead(404).end(failure('NoSuchBucket')));
  await expect(store.remove('f')).rejects.toThrow('NoSuchBucket');
});

test('a file over 5 GB is moved in parts', async () => {
  const { store, requests } = await scripted(({ method }, reply) => {
    if (method === 'HEAD') reply.setHeader('content-length', 11e9);
    reply.end(method === 'PUT' ? '<CopyPartResult><ETag>e</ETag></CopyPartResult>' : STARTED);
  });
  await store.move('f', 'g');
  expect(requests.map(({ method, headers }) => headers['x-amz-copy-source-range'] ?? method)).toEqual([
    ...['HEAD', 'POST', 'bytes=0-4999999999', 'bytes=5000000000-9999999999', 'bytes=10000000000-10999999999'],
    ...['POST', 'DELETE'],
  ]);
});

test('a read that is cut goes on where it was, even if the file has been retired', async () => {
  const { store, requests } = await scripted(({ method, url, headers }, reply) => {
    const start = Number(/\d+/.exec(headers.range) ?? 0);
    if (start === 4 && url.startsWith('/bucket/live')) return reply.writeHead(404).end(failure('NoSuchKey'));
    reply.writeHead(200, { etag: 'v1', 'content-length': 6 - start });
    if (start === 4 || method === 'HEAD') reply.end('ef');
    else reply.write('abcd'.slice(start, start + 2), () => setTimeout(() => reply.destroy(), 100));
  });
  expect(await text(readRetirable(store, 'live', async () => 'retired'))).toBe('abcdef');
  expect(requests[1].headers['if-match']).toBe('v1');
});

test('readers that pause keep nobody else waiting', async () => {
  const { store } = await scripted(({ method }, reply) => (method === 'GET' ? reply.write('x') : reply.end()));
  await Promise.all(Array.from({ length: 60 }, () => store.read('f')[Symbol.asyncIterator]().next()));
  expect(await store.stat('f')).toBeDefined();
});

test('a listing is followed over an empty page, and decoded only if it was encoded', async () => {
  const pages = [
    '<EncodingType>url</EncodingType><Contents><Key>a%253A+b</Key></Contents><NextContinuationToken>1</NextContinuationToken>',
    '<NextContinuationToken>2</NextContinuationToken>',
    '<Contents><Key>k=1%3A+2</Key></Contents>',
  ];
  const { store } = await scripted((_, reply) => reply.end(`<ListBucketResult>${pages.shift()}</ListBucketResult>`));
  expect((await store.list('')).map(({ path }) => path)).toEqual(['a%3A b', 'k=1%3A+2']);
});

test('an archived file cannot be read, but its dataset can be overwritten', async () => {
  const { store } = await scripted((_, reply) => reply.writeHead(403).end(failure('InvalidObjectState')));
  await expect(text(store.read('f'))).rejects.toBeInstanceOf(ArchivedFile);

  const world = await openWorld();
  onTestFinished(() => world.close());
  const replica = await world.replica();
  await replica.write('d', [1], { saveMode: 'overwrite' });
  replica.watch = (step) => (step === 'before move' ? Promise.reject(new ArchivedFile()) : undefined);
  await replica.write('d', [2], { saveMode: 'overwrite' });
  expect([await replica.ids('d'), await world.idsInFolder('d')]).toEqual([[2], [2]]);
});

test('a prefix that leaves no room for the longest key is refused at the start', async () => {
  const { store } = await scripted(() => {}, `s3://bucket/${'p'.repeat(110)}`);
  const world = await openWorld({ store: async () => store });
  onTestFinished(() => world.close());
  await expect(world.replica()).rejects.toThrow('shorten it by 7 bytes');
});
