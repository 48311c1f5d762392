import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.js';
import { INVOICE, MONEY, registryClient } from '../http/registry/client.js';
import { tempFolder, writeFiles } from '../registry/support.js';
import { runCli, spawnGateway } from '../support/gateway.js';
import { run } from './support/install.js';
import { startService } from './support/service.js';

const BOOKINGS = 'booking_id,check_in,amount\n1,2026-03-14,120.50\n';
const BOOKING = '{"booking_id":2,"check_in":"2026-03-15","amount":"9.00"}\n';
/** What needs a broker, a bucket or a public address is left to the tests of those. */
const NEEDS_OUTSIDE = /ingest (kafka|pubsub)|s3:|--host /;

const EXAMPLES = (await Promise.all(COMMANDS.map(({ load }) => load())))
  .flatMap((command) => command.EXAMPLES)
  .filter((line) => !NEEDS_OUTSIDE.test(line));

let gateway;
let other;
beforeAll(async () => {
  gateway = await spawnGateway(['--schemas', 'examples/schemas']);
  other = await spawnGateway();
  await gateway.fetch('/v1/datasets/bookings/records?subject=booking', { json: JSON.parse(BOOKING) });
  await other.fetch('/v1/datasets/bookings/records?inferSchema=true&partitionBy=year(check_in)', {
    json: JSON.parse(BOOKING),
  });
});
afterAll(() => Promise.all([gateway.stop(), other.stop()]));

/** A folder with the files that an example reads. */
function folderFor(example: string) {
  const cwd = join(tempFolder(), 'branch');
  writeFiles(cwd, {
    'bookings.csv': BOOKINGS,
    'incoming/bookings.csv': BOOKINGS,
    'march.ndjson': BOOKING,
    'events.ndjson.gz': gzipSync(BOOKING),
    'message.bin': Buffer.from('AGUYdfcEcjEKAA==', 'base64'),
    'user.bin': Uint8Array.of(8, 1),
    'protos/acme/money.proto': MONEY,
    'protos/acme/invoice.proto': INVOICE,
    'serdegate.yaml': 'schemas: schemas\n',
  });
  for (const folder of ['.', 'schemas', '../main/schemas'])
    cpSync('examples/schemas', join(cwd, folder), { recursive: true });
  const make = (args: string) => expect(runCli(args.split(' '), { cwd }).status).toBe(0);
  const folder = /(?:read |verify |read_files\(')([\w/]+)/.exec(example)?.[1];
  const partitions = folder === 'raw' ? '' : ' --partition-by year(check_in)';
  if (folder) make(`write bookings.csv --schema booking.avsc --out ${folder}${partitions}`);
  if (example.includes('convert bookings.avro'))
    make('convert bookings.csv --to avro --schema booking.avsc --framing container --out bookings.avro');
  return cwd;
}

test.each(EXAMPLES)('%s', async (example) => {
  if (example.includes('dataset expire')) {
    await gateway.fetch('/v1/datasets/bookings?retain=30d&retainBy=check_in', { method: 'PATCH' });
  }
  const options = {
    cwd: folderFor(example),
    env: {
      SERDEGATE_REGISTRY_URL: gateway.url,
      SERDEGATE_URL: gateway.url,
      SERDEGATE_PORT: '0',
      SERDEGATE_GRPC_PORT: '0',
    },
  };
  const line = example
    .replace(/https?:\/\/\S+/g, other.url)
    .replace(/serdegate (?=[a-z])/g, `'${process.execPath}' '${resolve('dist/serdegate.js')}' `)
    .replace(/ ingest files .*/, '$& --available-now');
  if (!example.includes(' serve ')) {
    await expect(run('sh', ['-c', line], options)).resolves.toBeTypeOf('string');
    return;
  }
  const env = { ...options.env, SERDEGATE_REGISTRY_URL: undefined };
  const server = await startService('sh', ['-c', `exec ${line}`], /"msg":"ready"/, { ...options, env });
  onTestFinished(() => server.stop());
  const url = /"url":"([^"]+)"/.exec(server.log())![1]!;
  expect(await registryClient(url).get('/subjects')).toContain('review');
});
