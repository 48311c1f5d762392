// The peer as a server: fastify and grpc-js, with no logging, checks or metrics. `subject` names a prepared conversion,
// and `dataset` is the path of a folder of bookings.
import { executionAsyncResource } from 'node:async_hooks';
import { Readable } from 'node:stream';
import { parseArgs } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import fastify, { type FastifyRequest } from 'fastify';
import { BookingFolder, printBookings, scanBookings } from './bookings.js';
import { type PeerConverter, peerConverter } from './convert.js';
import { codecService, datasetService, NO_SIZE_LIMIT } from './grpc-services.js';
import { type StreamConverter, streamConverter } from './stream.js';

interface Message {
  payloads: Buffer[];
  subject: string;
  dataset: string;
  filter: string;
}
type Reply = Partial<Message> | { written: number };

const { values: ports } = parseArgs({ options: { port: { type: 'string' }, 'grpc-port': { type: 'string' } } });
const converters = new Map<string, PeerConverter & { stream: StreamConverter }>();
const folders = new Map<string, BookingFolder>();

// As in the gateway: unless one of `nextTick`'s objects stays alive, a full collection leaves it slow for good.
const keptTicks: object[] = [];
process.nextTick(() => keptTicks.push(executionAsyncResource()));

function folderAt(path: string): BookingFolder {
  if (!folders.has(path)) folders.set(path, new BookingFolder(path));
  return folders.get(path)!;
}

/** With CSV or containers, each payload is a whole body. */
function convertPayloads({ subject, payloads }: Message, send: (reply: Reply) => void): void | Promise<void> {
  const { one, batch } = converters.get(subject)!;
  if (one) return send({ payloads: payloads.map(one) });
  return Promise.all(payloads.map(batch)).then((payloads) => send({ payloads }));
}

const Convert: grpc.handleUnaryCall<Message, Reply> = (call, done) =>
  convertPayloads(call.request, (reply) => done(null, reply));

const ConvertStream: grpc.handleBidiStreamingCall<Message, Reply> = async (call) => {
  for await (const request of call.iterator({ destroyOnReturn: false })) {
    await convertPayloads(request, (reply) => call.write(reply));
  }
  call.end();
};

const Write: grpc.handleUnaryCall<Message, Reply> = async ({ request: { dataset, payloads } }, done) => {
  const folder = folderAt(dataset);
  for (const payload of payloads) folder.write(JSON.parse(payload.toString()));
  await folder.commit();
  done(null, { written: payloads.length });
};

const Read: grpc.handleServerStreamingCall<Message, Reply> = async (call) => {
  const payloads: Buffer[] = [];
  await scanBookings(call.request.dataset, Number(call.request.filter), (json) => {
    if (payloads.push(Buffer.from(json)) === 1000) call.write({ payloads: payloads.splice(0) });
  });
  call.write({ payloads });
  call.end();
};

const server = new grpc.Server(NO_SIZE_LIMIT);
server.addService(codecService, { Convert, ConvertStream });
server.addService(datasetService, { Write, Read });
await new Promise((bound) =>
  server.bindAsync(`127.0.0.1:${ports['grpc-port']}`, grpc.ServerCredentials.createInsecure(), bound),
);

interface Request<Body = Buffer> {
  Querystring: Omit<Message, 'payloads'>;
  Body: Body;
}

async function store({ query, body }: FastifyRequest<Request<Buffer | Readable>>): Promise<object> {
  return { written: await folderAt(query.dataset).writeAll(body), rejected: 0 };
}

const http = fastify({ bodyLimit: 2 ** 30 });
// A plain JSON.parse of the bytes is quicker than fastify's own parser, which also scans for prototype keys.
http.removeAllContentTypeParsers();
http.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
http.get('/readyz', () => 'ready');
http.post<Request>('/prepare', async ({ query, body }) => {
  const conversion = JSON.parse(String(body));
  converters.set(query.subject, { ...(await peerConverter(conversion)), stream: await streamConverter(conversion) });
  return 'prepared';
});
http.post<Request>('/one', ({ query, body }) => converters.get(query.subject)!.one!(body));
http.post<Request>('/batch', ({ query, body }) => converters.get(query.subject)!.batch(body));
http.post<Request>('/records', store);
http.get<Request>('/records', async ({ query }, reply) => {
  reply.hijack();
  await printBookings(query.dataset, Number(query.filter), (text) => reply.raw.write(text));
  reply.raw.end();
});
// These routes read their bodies as streams.
http.register(async (large) => {
  large.removeAllContentTypeParsers();
  large.addContentTypeParser('*', (_request, body, done) => done(null, body));
  large.post<Request<Readable>>('/large', async ({ query, body }) => {
    const chunks: Buffer[] = [];
    await converters.get(query.subject)!.stream(body, (chunk) => chunks.push(chunk));
    return Readable.from(chunks);
  });
  large.post<Request<Readable>>('/large-records', store);
});
await http.listen({ host: '127.0.0.1', port: Number(ports.port) });
