// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration file has references of this form
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { resolveSettings } from '../../../src/cli/settings/resolve.js';
import { limitsOf, SETTINGS } from '../../../src/cli/settings/settings.js';
import { readSecurity } from '../../../src/cli/wiring/security.js';

const folder = mkdtempSync(join(tmpdir(), 'serdegate-settings-'));
afterAll(() => rmSync(folder, { recursive: true }));

function resolve({ flags = {}, env = {}, file }: { flags?: object; env?: object; file?: string | Buffer } = {}) {
  const config = file === undefined ? undefined : join(folder, 'serdegate.yaml');
  if (config) writeFileSync(config, file);
  return resolveSettings(SETTINGS, { ...flags, config }, env);
}

test('the defaults are loopback, the usual ports and the stated limits', async () => {
  const settings = await resolve();
  expect(settings).toMatchObject({ host: '127.0.0.1', port: 8081, grpcPort: 50051, dataDir: './data' });
  expect(limitsOf(settings)).toEqual(DEFAULT_LIMITS);
});

test('a flag beats a variable, which beats the file', async () => {
  const settings = await resolve({
    flags: { port: '1' },
    env: { SERDEGATE_PORT: '2', SERDEGATE_GRPC_PORT: '2', SERDEGATE_MAX_DEPTH: '' },
    file: 'port: 3\ngrpcPort: 3\nmaxDepth: 3\n',
  });
  expect(settings).toMatchObject({ port: 1, grpcPort: 2, maxDepth: 3 });
});

test('the variables that Kubernetes injects are ignored', async () => {
  const env = {
    SERDEGATE_PORT: 'tcp://10.0.0.1:8081',
    SERDEGATE_GRPC_PORT: 'tcp://10.0.0.2:50051',
    SERDEGATE_PORT_8081_TCP: 'tcp://10.0.0.1:8081',
    SERDEGATE_SERVICE_HOST: '10.0.0.1',
  };
  expect(await resolve({ env })).toEqual(await resolve());
});

const CLEAN = 'dataDir: "007"\nmaxRecordBytes: 1048576\nclientTimeout: 90s\nlogLevel: warn\n';
test.each([
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['comments and blank lines', `# Production\n---\n\n${CLEAN}\n\n`],
  ['other spellings', 'data-dir: 007\nMAX_RECORD_BYTES: 1 MiB\nclienttimeout: 1.5m\nlogLevel: WARN\n'],
  ['JSON', '{"dataDir": "007", "maxRecordBytes": 1048576, "clientTimeout": "90s", "logLevel": "warn"}'],
])('a file with %s reads as the clean one', async (_how, file) => {
  expect(await resolve({ file })).toEqual(await resolve({ file: CLEAN }));
});

test('an empty file changes nothing', async () => {
  expect(await resolve({ file: '# nothing yet\n' })).toEqual(await resolve());
});

test('references are filled in after parsing, so a secret may hold anything', async () => {
  writeFileSync(join(folder, 'key'), 'a:#{b}\r\n');
  const file = 'dataDir: ${env:DIR}/$${env:DIR}\napiKey:\n  - ${file:key} read write:orders-\n';
  expect(await resolve({ file, env: { DIR: 'x: [$&' } })).toMatchObject({
    dataDir: 'x: [$&/${env:DIR}',
    apiKey: [
      {
        key: 'a:#{b}',
        grants: [
          { scope: 'read', prefix: '' },
          { scope: 'write', prefix: 'orders-' },
        ],
      },
    ],
  });
});

test('lists come from variables with commas, and are normalized', async () => {
  const env = {
    SERDEGATE_CORS_ORIGIN: 'https://A.example:443/, http://b.example:3000',
    SERDEGATE_ALLOWED_HOST: 'G:80',
  };
  expect(await resolve({ env })).toMatchObject({
    corsOrigin: ['https://a.example', 'http://b.example:3000'],
    allowedHost: ['g'],
  });
});

test.each([
  [{ file: 'prot: 1' }, 'unknown setting "prot"; did you mean `port`?'],
  [{ file: 'dataDir: a\ndata_dir: b' }, 'dataDir is set twice'],
  [{ file: 'port: 1\n\tgrpcPort: 2' }, 'line 2'],
  [{ file: 'port=1' }, 'expected lines of `key: value`'],
  [{ file: 'port: [1, 2]' }, /port in .*: expected one value/],
  [{ file: 'dataDir: ${env:NOPE}' }, 'the variable NOPE is not set'],
  [{ file: 'dataDir: ${file:nope}' }, /cannot read .*nope \(ENOENT\)/],
  [{ file: 'apiKey: *secret' }, /serdegate.yaml: .*alias/],
  [{ file: 'apiKey: ${KEY}' }, 'write a variable as ${env:NAME}'],
  [{ file: 'registryToken: ${TOKEN:-secret}' }, 'write a variable as ${env:NAME}'],
  [{ file: 'apiKey: ${env:EMPTY}', env: { EMPTY: '' } }, 'expected a key'],
  [{ file: 'registryToken: >secret' }, /line 1.*single quotes/],
  [{ file: 'registryToken: !secret x' }, /line 1.*single quotes/],
  [{ file: 'registryToken: !a!secret' }, /line 1.*single quotes/],
  [{ file: 'registryToken: ]secret' }, /line 1.*single quotes/],
  [{ file: '{apiKey:secret}' }, 'a colon and a space after "apiKey"'],
  [{ flags: { apiKey: ['$(KEY)'] } }, 'never filled in'],
  [{ env: { SERDEGATE_API_KEY: 'secret read,write' } }, 'a key cannot be a scope'],
  [{ env: { SERDEGATE_TLS_KEY: '-----BEGIN PRIVATE KEY-----\nsecret' } }, "expected a file's path"],
  [{ flags: { port: '80a' } }, '--port: expected a whole number, found "80a"'],
  [{ flags: { host: 'localhost:80' } }, 'an address with no port'],
  [{ flags: { maxDepth: '501' } }, 'expected 1 to 500'],
  [{ flags: { maxRecordBytes: '1GiB' } }, 'expected 1 to 134217728'],
  [{ flags: { corsOrigin: ['app.example'] } }, 'expected an origin'],
  [{ flags: { apiKey: [''] } }, 'expected a key'],
  [{ env: { SERDEGATE_CLIENT_TIMEOUT: '30' } }, 'SERDEGATE_CLIENT_TIMEOUT: expected a duration with its unit'],
  [{ env: { SERDEGATE_API_KEY: 'secret read,write:a' } }, 'a key cannot be a scope'],
  [{ env: { SERDEGATE_API_KEY: 'secret:read' } }, 'put spaces between'],
  [{ env: { SERDEGATE_API_KEY: 'secret write:' } }, 'then scopes'],
])('%j is refused', async (given, message) => {
  const error = await resolve(given).catch((thrown) => thrown);
  expect(error.code).toBe('invalid_option');
  expect(error.detail).toMatch(message);
  expect(error.detail).not.toContain('secret');
});

test.each([
  [{ host: '0.0.0.0' }, 'with no credentials'],
  [{ host: '::' }, 'with no credentials'],
  [{ host: '127.0.0.1.example' }, 'with no credentials'],
  [{ host: '0.0.0.0', socket: 'only-http.sock' }, 'with no credentials'],
  [{ auth: 'required' }, '--auth required needs'],
  [{ auth: 'none', apiKey: ['k'] }, 'contradicts'],
  [{ jwks: 'keys.json' }, 'needs --jwt-audience'],
  [{ jwtAudience: 'a' }, 'need --jwks'],
  [{ jwks: 'package.json', jwtAudience: 'a' }, 'JSON Web Key Set'],
  [{ tlsClientCa: 'ca.pem' }, 'needs both'],
  [{ tlsCert: 'package.json', tlsKey: 'package.json' }, 'not a PEM certificate and its key'],
])('it will not start with %j', async (flags, message) => {
  await expect(readSecurity(await resolve({ flags }))).rejects.toThrow(message);
});

test.each([{ host: '::1' }, { host: '0.0.0.0', auth: 'none' }, { host: '0.0.0.0', apiKey: ['k'] }])(
  'it may start with %j',
  async (flags) => {
    await expect(readSecurity(await resolve({ flags }))).resolves.toHaveProperty('authenticate');
  },
);

test('a key that is null or empty in the file is not set, and a quoted one is text', async () => {
  expect(await resolve({ file: 'apiKey: null\nstorage: ~\ncorsOrigin:\nport:\nstreams:\n' })).toEqual(await resolve());
  expect(await resolve({ file: 'dataDir: "null"' })).toMatchObject({ dataDir: 'null' });
});

test('the line break that ends a variable is dropped', async () => {
  const env = { SERDEGATE_REGISTRY_AUTH: 'user:password\n', SERDEGATE_DATA_DIR: 'data\r' };
  expect(await resolve({ env })).toMatchObject({ registryAuth: 'user:password', dataDir: 'data' });
});

test('a flag may list origins and hosts with commas, and any word may be the one key', async () => {
  const flags = { corsOrigin: ['http://a.example,http://b.example'], allowedHost: ['a, b'], apiKey: ['admin'] };
  expect(await resolve({ flags })).toMatchObject({
    corsOrigin: ['http://a.example', 'http://b.example'],
    allowedHost: ['a', 'b'],
    apiKey: [{ key: 'admin' }],
  });
});
