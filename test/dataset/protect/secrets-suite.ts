import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { inflateRawSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { openFileStore } from '../../../src/store/files/open.js';
import { tempFolder } from '../../registry/support.js';
import { until } from '../../stream/support.js';
import { decodeContainer, filesBelow } from '../../support/avro-files.js';
import { runCli, spawnGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { datasetsOf, encode, hmac, KEY } from './support.js';

export interface SecretsBackend {
  /** The flags that name a catalog and a store, for `serve` and `ingest`. */
  flags: string[];
  env: object;
  storage: string;
  s3Endpoint: string;
  dumpCatalog(): Promise<string>;
}

const MARK = 'Zq7MARKED';
const PROFILE = `syntax = "proto3";
  message Profile { int64 id = 1; string phone = 2; string token = 3; Wechat wechat = 4; map<string, string> extra = 5; }
  message Wechat { string access_token = 1; string open_id = 2; }`;
const NEWER = PROFILE.replace('int64 id = 1;', 'int64 id = 1; string refresh_token = 9;');
const PROTECTION = { drop: ['token', '**.*_token'], hash: ['phone'], partitionBy: ['phone'] };
const PROTECTION_FLAGS = ['--drop', 'token,**.*_token', '--hash', 'phone', '--partition-by', 'phone'];

const good = (id: number) => ({
  id,
  phone: `${MARK}-phone`,
  token: `${MARK}-token`,
  wechat: { access_token: `${MARK}-nested`, open_id: 'visible' },
  extra: { id_token: `${MARK}-entry`, note: `{"session_token":"${MARK}-text"}` },
});
const LINES = [good(1), { ...good(2), id: MARK }, { ...good(3), [MARK]: 1 }, { extra: { [MARK]: 1 } }]
  .map((row) => `${JSON.stringify(row)}\n`)
  .join('')
  .concat(`{"token":${MARK}}\n`);
const CSV = `id,phone,token,api_token\n1,${MARK}-phone,${MARK},${MARK}\n2,${MARK}-phone,${MARK},${MARK},${MARK}\n`;

/** The mark as it is, in hex, and in base64 at each alignment. */
const SPELLINGS = [
  MARK,
  Buffer.from(MARK).toString('hex'),
  ...[0, 1, 2].map((skip) => btoa(MARK.slice(skip, skip + 6))),
  KEY,
  createHash('sha256').update(`${MARK}-phone`).digest('hex'),
];

/** A file's bytes and, for a container, its records and the schema that it notes. */
async function textOf(bytes: Buffer) {
  if (bytes.toString('latin1', 0, 3) !== 'Obj') return bytes.toString('latin1');
  const { schema, records } = await decodeContainer([bytes] as never);
  const noted = schema['serdegate.protection']?.record;
  const readable = JSON.stringify(records, (_, value) =>
    value?.type === 'Buffer' ? String(Buffer.from(value)) : value,
  );
  return bytes.toString('latin1') + readable + (noted ? inflateRawSync(Buffer.from(noted, 'base64')) : '');
}

export function testSecretsStayOut(title: string, openBackend?: () => Promise<SecretsBackend>) {
  test(title, { timeout: 120_000 }, async () => {
    const backend = await openBackend?.();
    const [inputs, kept] = [
      tempFolder({ 'profile.proto': PROFILE, 'in/a.ndjson': LINES, 'csv/a.csv': CSV }),
      tempFolder({}),
    ];
    const [dataDir, temporary] = [join(kept, 'data'), join(kept, 'tmp')];
    mkdirSync(temporary);
    const env = { ...backend?.env, SERDEGATE_HASH_KEY: KEY, TMPDIR: temporary };
    const said: string[] = [];

    const schemaFlags = ['--schema', 'profile.proto'];
    const ingest = ['--available-now', '--settle-time', '0s', '--data-dir', dataDir, ...(backend?.flags ?? [])];
    for (const [args, outcome] of [
      [
        ['write', 'in/a.ndjson', '--out', join(kept, 'json'), '--mode', 'PERMISSIVE', ...schemaFlags],
        /wrote 1 .* 4 were rejected/,
      ],
      [['write', 'in/a.ndjson', '--out', join(kept, 'failed'), ...schemaFlags], /no value is shown/],
      [['write', 'csv/a.csv', '--out', join(kept, 'csv'), '--mode', 'PERMISSIVE'], /wrote 1 .* 1 was rejected/],
      [
        ['ingest', 'files', 'in', '--dataset', 'ingested', '--no-dead-letter-payloads', ...schemaFlags, ...ingest],
        /stored 1 .* letters: 4/,
      ],
    ] as const) {
      said.push(runCli([...args, ...PROTECTION_FLAGS], { cwd: inputs, env }).stderr);
      expect(said.at(-1)).toMatch(outcome);
    }

    const files = (folder: string) => ({ path: join(inputs, folder), settleTime: '0s' });
    const streams = {
      inferred: { files: files('csv'), ...PROTECTION, deadLetterPayloads: 'false', includeMetadata: 'true' },
      stopped: { files: files('in'), ...PROTECTION, schema: join(inputs, 'profile.proto') },
    };
    writeFileSync(join(inputs, 'config.yaml'), JSON.stringify({ streams }));
    const flags = ['--config', join(inputs, 'config.yaml'), '--log-level', 'debug', ...(backend?.flags ?? [])];
    const gateway = await spawnGateway(flags, { dataDir, env });
    onTestFinished(() => gateway.stop());
    const api = datasetsOf(gateway);
    await api.register('profile', PROFILE);
    await api.declare('profiles', { subject: 'profile', ...PROTECTION });

    const permissive = { from: 'json', mode: 'PERMISSIVE' };
    const newer = encode(NEWER, 'Profile', { ...good(4), refresh_token: MARK });
    // It is too large for the catalog and for memory, so it goes through threads and a spool file.
    const large =
      `${JSON.stringify({ ...good(5), wechat: { open_id: 'x'.repeat(2000), access_token: MARK } })}\n`.repeat(6000);
    const replies = [
      await api.write('profiles', permissive, LINES, { 'idempotency-key': `${MARK}-request` }),
      await api.write('profiles', { from: 'json' }, LINES),
      await api.write('profiles', { from: 'protobuf', framing: 'raw' }, newer),
      await api.write('profiles', permissive, large),
      await api.write('guessed', { from: 'json', inferSchema: true, drop: 'token,**.*_token', hash: 'phone' }, large),
    ];
    expect(replies.map(({ written, status }) => written ?? status)).toEqual([1, 422, 1, 6000, 6000]);
    const converted = await gateway.fetch(
      '/v1/to_protobuf?subject=profile&batch=delimited&dataset=profiles&from=json&mode=PERMISSIVE',
      { body: LINES },
    );
    expect(converted.headers.get('serdegate-records')).toBe('1');

    const client = grpcClient(gateway.grpcAddress, 'DatasetService');
    const payloads = [newer, newer.subarray(0, -3)];
    const request = {
      dataset: 'grpc',
      subject: 'profile',
      from: 'protobuf',
      framing: 'raw',
      mode: 'PERMISSIVE',
      payloads,
    };
    expect(await client.call('Write', { ...request, ...PROTECTION }).finally(client.close)).toMatchObject({
      written: 1,
      rejected: 1,
    });

    const statuses = async () => (await gateway.fetch('/v1/streams')).text();
    await until(async () => /"failed"/.test(await statuses()) && /"records":1/.test(await statuses()));
    expect(
      await api.read('profiles', { filter: `phone = hash('${MARK}-phone') AND id = 4`, columns: 'phone,wechat' }),
    ).toEqual([{ phone: hmac(`${MARK}-phone`), wechat: { open_id: 'visible' } }]);
    said.push(JSON.stringify(replies), await statuses(), await (await gateway.fetch('/v1/datasets')).text());
    const descriptors = process.platform === 'linux' ? `/proc/${gateway.child.pid}/fd` : temporary;
    await until(
      () => !readdirSync(descriptors).some((name) => readlinkSync(join(descriptors, name)).includes('.spool')),
    );

    /** Everything that was kept or said, by where it is. */
    async function everything() {
      const texts = new Map([['output', [...said, ...gateway.logs].join('\n')]]);
      for (const path of filesBelow(kept)) texts.set(path, path + (await textOf(readFileSync(join(kept, path)))));
      if (!backend) return texts;
      const store = await openFileStore(backend.storage, backend);
      for (const { path } of await store.list(''))
        texts.set(path, path + (await textOf(await buffer(store.read(path)))));
      return texts.set('catalog', await backend.dumpCatalog());
    }
    // Small writes are pending in the catalog at first, and in files after the stop.
    for (const step of [() => {}, () => gateway.stop()]) {
      await step();
      const texts = [...(await everything())];
      expect(
        texts.filter(([, text]) => SPELLINGS.some((spelling) => text.includes(spelling))).map(([place]) => place),
      ).toEqual([]);
      expect(texts.filter(([, text]) => text.includes('visible')).length).toBeGreaterThan(1);
    }
    expect(filesBelow(temporary).filter((path) => path.includes('serdegate-'))).toEqual([]);
  });
}
