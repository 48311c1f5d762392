import { DEFAULT_LIMITS, LIMIT_CEILINGS, type Limits } from '../../base/limits.js';
import { inFlightBytesWithin } from '../../base/memory-bounds.js';
import {
  byteSize,
  choice,
  commaList,
  duration,
  filePath,
  integer,
  mapping,
  mebibytes,
  type Setting,
  sizeSetting,
  text,
  type ValuesOf,
  withinMemory,
} from '../../base/setting-kinds.js';
import { apiKeys, hostAndPort, hostname, listenHost, origin } from './access-kinds.js';
import { DATASET_SETTINGS } from './dataset-settings.js';
import { REGISTRY_SETTINGS } from './registry-settings.js';

export type { Setting, ValuesOf };

export const LIMIT_SETTINGS = {
  maxRecordBytes: withinMemory(
    1 / 64,
    sizeSetting(
      DEFAULT_LIMITS.maxRecordBytes,
      `Encoded size of one record, at most ${mebibytes(LIMIT_CEILINGS.maxRecordBytes)}`,
      LIMIT_CEILINGS.maxRecordBytes,
    ),
  ),
  maxRequestBytes: sizeSetting(DEFAULT_LIMITS.maxRequestBytes, 'Size of one request body, after decompression'),
  maxSchemaBytes: withinMemory(1 / 256, sizeSetting(DEFAULT_LIMITS.maxSchemaBytes, 'Size of one schema')),
  maxBlockBytes: withinMemory(
    1 / 16,
    sizeSetting(DEFAULT_LIMITS.maxBlockBytes, 'Size of one container block, after decompression'),
  ),
  maxDepth: {
    kind: integer(1, LIMIT_CEILINGS.maxDepth),
    default: String(DEFAULT_LIMITS.maxDepth),
    description: `Nesting of records, arrays and maps, at most ${LIMIT_CEILINGS.maxDepth}`,
  },
  maxPartitions: {
    kind: integer(1),
    default: String(DEFAULT_LIMITS.maxPartitions),
    description: 'Partitions that one write may touch',
  },
} as const satisfies Record<keyof Limits, Setting>;

/** Each setting is a key in the file (`dataDir`), a flag (`--data-dir`) and a variable (`SERDEGATE_DATA_DIR`). */
export const SETTINGS = {
  host: { kind: listenHost, default: '127.0.0.1', description: 'Address that both ports listen on' },
  port: { kind: integer(0, 65_535), default: '8081', description: 'HTTP port; 0 takes a free one' },
  grpcPort: { kind: integer(0, 65_535), default: '50051', description: 'gRPC port; 0 takes a free one' },
  socket: { kind: text('path'), description: 'Unix socket for HTTP, in place of the port' },
  grpcSocket: { kind: text('path'), description: 'Unix socket for gRPC, in place of the port' },
  adminAddress: { kind: hostAndPort, description: 'Also serve health and metrics here, with no TLS or credentials' },

  auth: {
    kind: choice('auto', 'required', 'none'),
    default: 'auto',
    description: 'Whether it refuses to start without credentials; auto does so off loopback',
  },
  apiKey: {
    kind: apiKeys,
    description: 'A key that may do everything, or one with scopes: "KEY read write:orders-"',
  },
  jwks: { kind: text('url|file'), description: 'JSON Web Key Set that bearer tokens are checked against' },
  jwtAudience: { kind: text('aud'), description: 'Audience that tokens must name' },
  jwtIssuer: { kind: text('iss'), description: 'Issuer that tokens must name' },
  tlsCert: { kind: filePath, description: 'PEM certificate chain; turns on TLS on both ports' },
  tlsKey: { kind: filePath, description: 'Its PEM private key' },
  tlsClientCa: { kind: filePath, description: 'PEM authorities; clients must show a certificate that one signed' },
  corsOrigin: { kind: commaList(origin), description: 'Origin whose web pages may call the gateway' },
  allowedHost: { kind: commaList(hostname), description: 'Name that the gateway answers to, beside those of loopback' },

  dataDir: { kind: text('dir'), default: './data', description: 'Folder of the catalog and the datasets' },
  ...REGISTRY_SETTINGS,
  ...DATASET_SETTINGS,
  streams: { kind: mapping(), fileOnly: true, description: 'Sources that flow into datasets, by name' },
  topics: { kind: mapping(), fileOnly: true, description: 'Topics that callers may publish to, by name or pattern' },

  logLevel: {
    kind: choice('debug', 'info', 'warn', 'error', 'silent'),
    default: 'info',
    description: 'Least level that is logged; debug logs every request',
  },

  spoolDir: {
    kind: text('dir'),
    description: "Where large replies and new files wait; by default the system's temporary folder",
  },
  memory: {
    kind: byteSize(),
    description:
      "The most that the process should hold, from which other bounds follow; by default the container's limit",
  },
  maxInFlightBytes: {
    ...sizeSetting(256 * 2 ** 20, 'Memory that requests may hold together; past it they wait or get 503'),
    defaultWithin: inFlightBytesWithin,
  },
  maxGrpcMessageBytes: withinMemory(1 / 16, sizeSetting(64 * 2 ** 20, 'Size of one gRPC request message', 2 ** 30)),
  sqlMemory: {
    kind: byteSize(),
    description: 'Memory of one SQL query; by default a quarter of maxInFlightBytes, and at least 24MiB',
  },
  sqlTimeout: { kind: duration(undefined, 1), default: '60s', description: 'How long one SQL query may run' },
  clientTimeout: {
    kind: duration(undefined, 1),
    default: '30s',
    description: 'How long a client may stall while it sends or receives',
  },
  shutdownDelay: {
    kind: duration(),
    default: '0s',
    description: 'How long it goes on serving after SIGTERM with readiness off, so that load balancers notice',
  },
  shutdownTimeout: { kind: duration(), default: '20s', description: 'How long requests under way then have to finish' },

  ...LIMIT_SETTINGS,
} as const satisfies Record<string, Setting>;

export type Settings = ValuesOf<typeof SETTINGS>;

/** A limit that the settings lack has its default. */
export function limitsOf(settings: Partial<Limits>): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const key of Object.keys(limits) as (keyof Limits)[]) limits[key] = settings[key] ?? limits[key];
  return limits;
}
