import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createConverter } from '../../src/index.js';
import { hex, record } from '../gateway/convert/support.js';
import { startGateway, type TestGateway } from '../support/gateway.js';

const UUID = '0f0e0d0c-0b0a-4908-8706-050403020100';
const HEADER = `03 00 ${UUID.replaceAll('-', '')}`;
const COUNT = record('Count', { n: 'long' });
const requests: { headers: Record<string, unknown>; body: string }[] = [];
let isDenied = false;

/** Stands in for Glue's GetSchemaVersion, and for Apicurio's look-ups by id. */
const standIn = createServer(async (request, response) => {
  const body = await text(request);
  const reply = (status: number, value: unknown) =>
    response.writeHead(status).end(typeof value === 'string' ? value : JSON.stringify(value));
  const url = request.url ?? '';
  if (url.endsWith('/references')) return reply(200, []);
  if (url === '/apis/registry/v3/ids/contentIds/4') return reply(200, COUNT);
  if (url === '/apis/registry/v3/ids/globalIds/4') return reply(200, record('Size', { size: 'int' }));
  if (url !== '/') return reply(404, { error_code: 404, message: 'not found' });
  requests.push({ headers: request.headers, body });
  if (isDenied) return reply(400, { __type: 'AccessDeniedException' });
  const { SchemaVersionId, SchemaId } = JSON.parse(body);
  if (SchemaVersionId !== UUID && SchemaId?.SchemaName !== 'counts')
    return reply(400, { __type: 'EntityNotFoundException' });
  const SchemaArn = 'arn:aws:glue:eu-north-1:000000000000:schema/shop/counts';
  reply(200, { SchemaDefinition: COUNT, DataFormat: 'AVRO', SchemaVersionId: UUID, SchemaArn, VersionNumber: 1 });
});
let url: string;

beforeAll(async () => {
  await once(standIn.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(standIn.address() as AddressInfo).port}`;
});
afterAll(() => void standIn.close().closeAllConnections());

describe('Glue', () => {
  let gateway: TestGateway;
  beforeAll(async () => {
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'test-id');
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test-secret');
    vi.stubEnv('AWS_PROFILE', undefined);
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
    gateway = await startGateway({ glueRegion: 'eu-north-1', glueEndpoint: url });
  });
  afterAll(async () => {
    await gateway.stop();
    vi.unstubAllEnvs();
  });
  const post = (query: string, body: string) => gateway.fetch(`/v1/convert?framing=glue${query}`, { body: hex(body) });

  test('a schema is fetched once, by a signed request', async () => {
    for (const _ of [1, 2]) expect(await (await post('', `${HEADER} 0e`)).text()).toBe('{"n":7}');
    const authorization = expect.stringMatching(/Credential=test-id\/\d+\/eu-north-1\/glue\//);
    expect(requests).toMatchObject([
      { headers: { authorization, 'x-amz-target': 'AWSGlue.GetSchemaVersion' }, body: `{"SchemaVersionId":"${UUID}"}` },
    ]);
  });

  test("its subjects are written with Glue's header, and confine what is read", async () => {
    const written = await gateway.fetch('/v1/to_avro?subject=glue:shop/counts', { json: { n: 7 } });
    expect(Buffer.from(await written.arrayBuffer())).toEqual(hex(`${HEADER} 0e`));
    expect((await post('&subject=glue:shop/counts', `${HEADER} 0e`)).status).toBe(200);
    expect(await (await post('&subject=glue:shop/other', `${HEADER} 0e`)).json()).toMatchObject({
      code: 'subject_not_found',
    });
    expect(await (await post('&from=avro&subject=mine', `${HEADER} 0e`)).json()).toMatchObject({
      code: 'schema_mismatch',
    });
    const confluent = await gateway.fetch('/v1/to_avro?subject=glue:shop/counts&framing=confluent', { json: { n: 7 } });
    expect(await confluent.json()).toMatchObject({ code: 'invalid_option' });
  });

  test('an unknown id is a dead letter, and refused credentials are not', async () => {
    const body = `${HEADER} 0e\n03 00 ${'ab'.repeat(16)} 0e`;
    const write = () => gateway.fetch('/v1/datasets/counts/records?framing=glue&batch=hex&mode=PERMISSIVE', { body });
    expect(await (await write()).json()).toMatchObject({ written: 1, rejected: 1 });
    isDenied = true;
    expect(await (await write()).json()).toMatchObject({ code: 'registry_unavailable' });
  });
});

describe('Apicurio', () => {
  const read = async (apicurioId: 'contentId' | 'globalId' | undefined, id = '04') => {
    const converter = createConverter({ registry: { url: `${url}/apis/ccompat/v7`, apicurioId } });
    return String((await converter.convert({ framing: 'apicurio' }, { bytes: hex(`00 00000000000000${id} 0e`) })).body);
  };

  test('the setting says which of its two ids a prefix holds, and nothing is guessed', async () => {
    expect(await read('contentId')).toBe('{"n":7}');
    expect(await read('globalId')).toBe('{"size":7}');
    await expect(read(undefined)).rejects.toThrow('set apicurioId');
    await expect(read('globalId', '05')).rejects.toMatchObject({ code: 'schema_not_found' });
  });
});
