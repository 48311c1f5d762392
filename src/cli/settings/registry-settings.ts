import { choice, duration, filePath, onOff, type Setting, text } from '../../base/setting-kinds.js';

/** How to reach another registry. */
export const UPSTREAM_SETTINGS = {
  registryUrl: { kind: text('url'), description: 'An outside schema registry, in place of the embedded one' },
  registryAuth: { kind: text('user:password'), description: 'Basic credentials for that registry' },
  registryToken: { kind: text('token'), description: 'Bearer token or API key for that registry' },
  registryOauthTokenUrl: {
    kind: text('url'),
    description: "An OAuth server's token endpoint, for tokens that refresh",
  },
  registryOauthClientId: { kind: text('id'), description: 'The client id at that server' },
  registryOauthClientSecret: { kind: text('secret'), description: 'The client secret at that server' },
  registryOauthScope: { kind: text('scope'), description: 'The scope to ask that server for' },
  registryLogicalCluster: { kind: text('id'), description: "Confluent Cloud's id of that registry, such as lsrc-123" },
  registryIdentityPoolId: { kind: text('id'), description: "Confluent Cloud's identity pool, such as pool-abc" },
  registryCert: { kind: filePath, description: 'PEM file of a client certificate for that registry' },
  registryKey: { kind: filePath, description: "PEM file of that certificate's key, with no passphrase" },
  registryCa: { kind: filePath, description: "PEM file of the authority that signed that registry's certificate" },
  apicurioId: {
    kind: choice('contentId', 'globalId'),
    description: "Which id Apicurio's 8-byte prefix holds, if that registry is Apicurio",
  },
} as const satisfies Record<string, Setting>;

export const GLUE_SETTINGS = {
  glueRegion: {
    kind: text('region'),
    description: "Look up the schemas of Glue's framing in AWS Glue, in this region",
  },
  glueEndpoint: { kind: text('url'), description: "The address of AWS Glue, in place of the region's own" },
} as const satisfies Record<string, Setting>;

export const REGISTRY_SETTINGS = {
  catalog: { kind: text('url'), description: 'A postgres:// URL, in place of SQLite in the data folder' },
  schemas: {
    kind: text('dir'),
    description: 'Folder tree of .avsc, .avdl, .proto and JSON Schema files to register at start',
  },
  ...UPSTREAM_SETTINGS,
  ...GLUE_SETTINGS,
  registryWrite: { kind: onOff(), default: 'false', description: 'Let callers change the outside registry' },
  registryCacheTtl: {
    kind: duration(),
    default: '30s',
    description: "How long the outside registry's latest version of a subject is cached",
  },
} as const satisfies Record<string, Setting>;

/** For commands that run without a server. */
export const REGISTRY_CLIENT_SETTINGS = {
  ...UPSTREAM_SETTINGS,
  registryUrl: { kind: text('url'), default: 'http://127.0.0.1:8081', description: 'The gateway or schema registry' },
  ...GLUE_SETTINGS,
} as const satisfies Record<string, Setting>;
