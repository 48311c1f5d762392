import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { type Kafka, startKafka } from './kafka.js';

const [PRODUCE, SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE] = [0, 17, 18, 36];
const SASL_FAILED = 58;
/** The client signs in again this often, with the token that it has then. */
const SESSION_MS = 2000;

const int16s = (...values: number[]) => Buffer.from(Int16Array.from(values).buffer).swap16();
const int32s = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer).swap32();

function onFrames(socket: Socket, take: (frame: Buffer) => void) {
  let rest = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4 && rest.length >= 4 + rest.readInt32BE()) {
      const end = 4 + rest.readInt32BE();
      take(rest.subarray(4, end));
      rest = rest.subarray(end);
    }
  });
}

function send(socket: Socket, ...parts: Buffer[]) {
  const frame = Buffer.concat(parts);
  socket.write(Buffer.concat([int32s(frame.length), frame]));
}

/** The mock cluster behind a proxy that adds SASL OAUTHBEARER, which the mock lacks, and notes what it is sent. */
export async function startKafkaWithSasl() {
  const kafka: Kafka = await startKafka();
  const state = { logins: [] as string[], largestProduceBytes: 0, isRefusing: false };
  const proxy = createServer((client) => {
    const broker = connect(Number(kafka.bootstrapServers.split(':')[1]), '127.0.0.1');
    for (const socket of [client, broker]) {
      socket.on('error', () => {}).on('close', () => [client.destroy(), broker.destroy()]);
    }
    const versionRequests = new Set<number>();
    onFrames(client, (request) => {
      const [key, id] = [request.readInt16BE(), request.subarray(4, 8)];
      if (key === API_VERSIONS) versionRequests.add(id.readInt32BE());
      if (key === PRODUCE) state.largestProduceBytes = Math.max(state.largestProduceBytes, request.length);
      if (key === SASL_HANDSHAKE) return send(client, id, int16s(0), int32s(0));
      if (key !== SASL_AUTHENTICATE) return send(broker, request);
      state.logins.push(request.toString('latin1', request.indexOf('auth=')).replaceAll('\x01', ' ').trim());
      send(client, id, int16s(state.isRefusing ? SASL_FAILED : 0, 7), Buffer.from('refused'), int32s(0, 0, SESSION_MS));
    });
    onFrames(broker, (reply) => {
      // The mock answers only the versions of this request whose list has a count of four bytes.
      if (!versionRequests.has(reply.readInt32BE()) || reply.readInt16BE(4) !== 0) return send(client, reply);
      const added = int16s(SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 1);
      send(client, reply.subarray(0, 6), int32s(reply.readInt32BE(6) + 2), added, reply.subarray(10));
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  await kafka.control('broker_set_host_port', 1, '127.0.0.1', port);
  return Object.assign(state, {
    bootstrapServers: `127.0.0.1:${port}`,
    stop: () => kafka.stop().finally(() => proxy.close()),
  });
}
