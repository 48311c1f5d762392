import type { Socket } from 'node:net';
import { logVerbosity, Server, ServerCredentials, type ServerInterceptingCall, setLogVerbosity } from '@grpc/grpc-js';
import type { PackageDefinition, ServiceDefinition } from '@grpc/proto-loader';
import { GatewayError } from '../base/errors.js';
import type { AccessControl } from '../gateway/access/access-control.js';
import { IndexedSet } from '../gateway/access/indexed-set.js';
import type { Gateway } from '../gateway/gateway.js';
import type { BaseCall, MessageLimit } from './call.js';
import { type RpcEndpoint, RpcExchange, type RpcMethod } from './exchange.js';
import { frameMessage } from './messages.js';
import { type Definition, fullNameOf, type Rpc, type Service, type Wire } from './rpc.js';
import { MAX_FIELDS, readPayloadField } from './services/payload-field.js';
import { standardServices } from './services/standard.js';
import { type MessageDescriptor, refuseUnknownFields } from './unknown-fields.js';

const MAX_PUBLIC_MESSAGE_BYTES = 4096;
const MAX_CALLS_PER_CONNECTION = 1000;
/** Finds the peers that vanished without closing their connection. */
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

  function methodLoader(service: Service, name: string, rpc: Rpc): RpcEndpoint['method'] {
    let method: RpcMethod | undefined;
    async function load(): Promise<RpcMethod> {
      definitions ??= import('./definitions.js').then(({ loadDefinitions }) => loadDefinitions(services));
      const types = await definitions;
      const declared = (types[fullNameOf(service)] as ServiceDefinition)[name];
      if (!declared) throw new Error(`${service.file} lacks ${name}`);
      // Health and reflection are gRPC's own, and their newer clients must keep working.
      const definition = ownServices.includes(service) ? strict(declared, types) : declared;
      method ??= {
        requestStream: definition.requestStream,
        wire: { ...usualWire(definition), ...rpc.wire?.(definition) },
      };
      return method;
    }
    return () => method ?? load();
  }

  // It would print the whole of a header that it cannot read, be that a credential, and as often as one is sent.
  setLogVerbosity(logVerbosity.NONE);
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_concurrent_streams': MAX_CALLS_PER_CONNECTION,
    'grpc.keepalive_time_ms': PING_INTERVAL_MS,
    // Each call is taken over here, where its credentials can be checked before a byte of its messages is read, and
    // where reading waits for writing. A handler would get it only later, behind a stream that buffers.
    interceptors: [
      ({ path }, call) =>
        new RpcExchange(endpoints.get(path) as RpcEndpoint, call as BaseCall) as unknown as ServerInterceptingCall,
    ],
  });
  for (const service of services) {
    for (const [name, rpc] of Object.entries(service.rpcs)) {
      const path = `/${fullNameOf(service)}/${name}`;
      const tally = access.traffic.tally('grpc', path);
      const method = methodLoader(service, name, rpc);
      endpoints.set(path, {
        rpc,
        method,
        limit: messageLimit(rpc, maxMessageBytes),
        tally,
        access,
        gateway,
        exchanges,
      });
      server.register(path, () => {}, unchanged, unchanged, 'unary');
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

function strict(definition: Definition, types: PackageDefinition): Definition {
  return {
    ...definition,
    requestDeserialize(bytes) {
      refuseUnknownFields(bytes, definition.requestType.type as MessageDescriptor, types);
      return definition.requestDeserialize(bytes);
    },
  };
}

function usualWire({ requestDeserialize, responseSerialize }: Definition): Wire<object, object> {
  return {
    decode(message) {
      // This refuses a message of so many items that their objects would exhaust the heap.
      if (message.length > MAX_FIELDS) readPayloadField(message);
      return requestDeserialize(message);
    },
    encode: (response) => frameMessage(responseSerialize(response)),
  };
}

function messageLimit({ access }: Rpc, maxMessageBytes: number): MessageLimit {
  const isPublic = access === 'public';
  const detail = isPublic
    ? `a health check may have ${MAX_PUBLIC_MESSAGE_BYTES} bytes`
    : `the message is past the limit of ${maxMessageBytes}; send fewer payloads at a time, or raise maxGrpcMessageBytes`;
  return {
    maxBytes: isPublic ? MAX_PUBLIC_MESSAGE_BYTES : maxMessageBytes,
    reserves: !isPublic,
    exceeded: () => new GatewayError('limit_exceeded', detail),
  };
}

function unchanged(bytes: Buffer): Buffer {
  return bytes;
}
