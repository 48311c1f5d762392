import type { Socket } from 'node:net';
import { logVerbosity, Server, ServerCredentials, setLogVerbosity } from '@grpc/grpc-js';
import type { PackageDefinition } from '@grpc/proto-loader';
import { GatewayError } from '../base/errors.js';
import type { AccessControl } from '../gateway/access/access-control.js';
import { IndexedSet } from '../gateway/access/indexed-set.js';
import type { Gateway } from '../gateway/gateway.js';
import { type RpcEndpoint, RpcExchange } from './exchange.js';
import { offerStreams } from './grpc-js-internals.js';
import { fullNameOf, type Service, type Wire } from './rpc.js';
import { standardServices } from './services/standard.js';
import { createWire } from './wire.js';

const MAX_PUBLIC_MESSAGE_BYTES = 4096;
const MAX_CALLS_PER_CONNECTION = 1000;
/** Pings find the peers that vanished without closing their connection. */
const PING_INTERVAL_MS = 5 * 60_000;

export interface GrpcOptions {
  maxMessageBytes: number;
  /** With `ca`, clients must show a certificate that it signed. */
  tls?: { cert: Buffer; key: Buffer; ca?: Buffer };
}

export interface GrpcServer {
  accept(socket: Socket): void;
  /** Tells clients to go elsewhere, and closes each connection once its calls have ended. */
  drain(): void;
  destroy(): void;
}

export function createGrpcServer(
  ownServices: readonly Service[],
  gateway: Gateway,
  access: AccessControl,
  { maxMessageBytes, tls }: GrpcOptions,
): GrpcServer {
  const services = [...ownServices, ...standardServices(ownServices)];
  const endpoints = new Map<string, RpcEndpoint>();
  const exchanges = new IndexedSet<RpcExchange>();
  let definitions: Promise<PackageDefinition> | undefined;

  async function readWire(service: Service, name: string): Promise<Wire> {
    definitions ??= import('./definitions.js').then(({ loadDefinitions }) => loadDefinitions(services));
    return createWire(service, name, await definitions);
  }

  function checkMessageSize(size: number): void {
    if (size > maxMessageBytes) {
      const cure = 'send fewer payloads at a time, or raise maxGrpcMessageBytes';
      throw new GatewayError('limit_exceeded', `the message is past the limit of ${maxMessageBytes}; ${cure}`);
    }
  }

  async function serve(exchange: RpcExchange): Promise<void> {
    exchanges.add(exchange);
    await exchange.run();
    exchanges.delete(exchange);
  }

  // grpc-js would print every header that it cannot read, even a credential.
  setLogVerbosity(logVerbosity.NONE);
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_concurrent_streams': MAX_CALLS_PER_CONNECTION,
    'grpc.keepalive_time_ms': PING_INTERVAL_MS,
  });
  // grpc-js keeps the connections, and refuses what is not a call of a known RPC. The others are served here, so that
  // credentials are checked before any message is read, and reading waits for writing.
  offerStreams(server, (stream, headers) => {
    const endpoint = endpoints.get(headers[':path'] as string);
    if (!endpoint || !headers['content-type']?.startsWith('application/grpc')) return false;
    void serve(new RpcExchange(endpoint, stream, headers));
    return true;
  });
  for (const service of services) {
    for (const [name, rpc] of Object.entries(service.rpcs)) {
      const path = `/${fullNameOf(service)}/${name}`;
      const tally = access.traffic.tally('grpc', path);
      let wire: Promise<Wire> | undefined;
      const loadWire = (): Promise<Wire> => (wire ??= readWire(service, name));
      const checkSize = rpc.access === 'public' ? checkPublicSize : checkMessageSize;
      endpoints.set(path, { rpc, loadWire, checkSize, tally, access, gateway });
    }
  }

  const credentials = tls
    ? ServerCredentials.createSsl(tls.ca ?? null, [{ cert_chain: tls.cert, private_key: tls.key }], Boolean(tls.ca))
    : ServerCredentials.createInsecure();
  const injector = server.createConnectionInjector(credentials);
  return {
    accept: (socket) => injector.injectConnection(socket),
    drain() {
      for (const exchange of exchanges.list()) exchange.drain();
      server.tryShutdown(() => {});
    },
    destroy: () => server.forceShutdown(),
  };
}

/** Health checks are never refused for load, so they reserve nothing and have a small limit of their own. */
function checkPublicSize(size: number): void {
  if (size <= MAX_PUBLIC_MESSAGE_BYTES) return;
  throw new GatewayError('limit_exceeded', `a health check may have ${MAX_PUBLIC_MESSAGE_BYTES} bytes`);
}
