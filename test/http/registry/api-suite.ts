import { createHash } from 'node:crypto';
import { fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { optional, record } from '../../registry/support.js';
import { startGateway } from '../../support/gateway.js';
import { INVOICE, MONEY, MONEY_REFERENCE, PROTOBUF, refusal, registryClient } from './client.js';

const V1 = record('R', { a: 'int' });
const V2 = record('R', { a: 'int', b: optional('string') });
const V3 = record('R', { a: 'int', b: optional('string'), c: optional('int') });
const ID = record('shop.Id', { n: 'int' });
const ORDER = record('shop.Order', { id: 'Id' });
const ID_REFERENCE = { references: [{ name: 'shop.Id', subject: 'id', version: 1 }] };

/** Confluent's API on an empty registry. `settings` picks the catalog. */
export function describeRegistryApi(settings: () => Promise<object>) {
  let gateway;
  let api;
  beforeEach(async () => {
    gateway = await startGateway({ ...(await settings()) });
    api = registryClient(gateway.url);
  });
  afterEach(() => gateway.stop());

  describe('registering and reading', () => {
    test('a schema has one id, whatever its layout or subject', async () => {
      const guid = createHash('md5').update(V1).digest('hex');
      const first = await api.register('s', JSON.stringify(JSON.parse(V1), null, 2));
      expect(first).toMatchObject({ id: 1, version: 1, schemaType: 'AVRO', schema: V1 });
      expect(first.guid.replaceAll('-', '')).toBe(guid);
      expect(await api.register('s', V1, { references: null, metadata: null, id: 0, extra: 1 })).toEqual(first);
      expect(await api.register('a/b c', V1)).toMatchObject({ id: 1, version: 1 });
      expect(await api.register('s', V2)).toMatchObject({ id: 2, version: 2 });

      expect(await api.get('/subjects/s/versions/1')).toEqual({ ...first, subject: 's' });
      expect(await api.get('/subjects/s/versions/-1')).toMatchObject({ id: 2 });
      expect(await api.get('/subjects/a%2Fb%20c/versions/latest/schema')).toEqual(JSON.parse(V1));
      expect(await api.post('/subjects/s?normalize=False', { schema: V1 })).toEqual({ ...first, subject: 's' });
      expect(await api.get('/schemas/ids/1?subject=')).toEqual({ guid: first.guid, schemaType: 'AVRO', schema: V1 });
      expect(await api.get('/schemas/ids/1?subject=s&fetchMaxId=True')).toMatchObject({
        subject: 's',
        version: 1,
        maxId: 2,
      });
      expect(await api.get('/schemas/ids/2/schema')).toEqual(JSON.parse(V2));
      expect(await api.get('/schemas/ids/1/subjects')).toEqual(['a/b c', 's']);
      expect(await api.get('/schemas/ids/1/versions?offset=1')).toEqual([{ subject: 's', version: 1 }]);
      expect(await api.get(`/schemas/guids/${first.guid.toUpperCase()}`)).toMatchObject({ schema: V1 });
      expect(await api.get(`/schemas/guids/${first.guid}/ids`)).toEqual([{ context: '.', id: 1 }]);

      expect(await api.get('/subjects')).toEqual(['a/b c', 's']);
      expect(await api.get('/subjects?subjectPrefix=a')).toEqual(['a/b c']);
      expect(await api.get('/subjects?subjectPrefix=%25')).toEqual([]);
      expect(await api.get('/subjects/s/versions?offset=1&limit=5')).toEqual([2]);
      expect(await api.get('/schemas?offset=1&limit=1')).toMatchObject([{ subject: 's', version: 1, schema: V1 }]);
      expect(await api.get('/schemas?latestOnly=true&subjectPrefix=s')).toMatchObject([{ version: 2 }]);
    });

    test('moving a map among nested messages makes a new version, but a lookup finds either order', async () => {
      const [map, nested] = ['map<string, int32> m = 1;', 'message A {} message B {}'];
      const text = (body) => `syntax = "proto3"; message M { ${body} }`;
      await api.register('s', text(nested + map), PROTOBUF);
      expect(await api.post('/subjects/s', { schema: text(map + nested), ...PROTOBUF })).toMatchObject({ id: 1 });
      expect(await api.register('s', text(map + nested), PROTOBUF)).toMatchObject({ id: 2 });
      expect(await api.post('/subjects/s', { schema: text(nested + map), ...PROTOBUF })).toMatchObject({ id: 1 });
    });

    test('the calls that clients make first are answered', async () => {
      expect([await api.get('/'), await api.post('/')]).toEqual([{}, {}]);
      expect(await api.get('/schemas/types')).toEqual(['AVRO', 'JSON', 'PROTOBUF']);
      expect(await api.get('/associations/resources/-/t?resourceType=topic&associationType=value')).toEqual([]);
      expect((await api.get('/v1/metadata/id')).scope.clusters).toHaveProperty('schema-registry-cluster');
      expect(await api.get('/v1/metadata/version')).toHaveProperty('commitId');
      const typeFor = async (accept) =>
        (await gateway.fetch('/subjects', { headers: { accept } })).headers.get('content-type');
      expect(await typeFor('*/*')).toBe('application/vnd.schemaregistry.v1+json');
      expect(await typeFor('application/json')).toBe('application/json');
    });

    test("errors start with Confluent's words", async () => {
      await api.register('s', V1);
      const cases = [
        [/^Subject 'x' not found\.$/, api.get('/subjects/x/versions/1')],
        [/^Subject 'x' not found\.$/, api.delete('/subjects/x')],
        [/^Version 9 not found\./, api.get('/subjects/s/versions/9')],
        [/^Version 9 not found\./, api.delete('/subjects/s/versions/9')],
        [/^Version 9 not found\./, api.post('/compatibility/subjects/s/versions/9', { schema: V1 })],
        [/^Schema not found$/, api.post('/subjects/s', { schema: V2 })],
        [/^Schema 9 not found$/, api.get('/schemas/ids/9')],
        [/^The specified version '0' is not a valid version id/, api.get('/subjects/s/versions/0')],
        [/^Invalid schema: .*"nope" is not defined/, api.register('x', '"nope"')],
        [/^Invalid schema: .*line 1/, api.register('x', 'message {', PROTOBUF)],
        [/^Invalid compatibility policy/, api.put('/config', { compatibilityPolicy: 'LAX' })],
      ] as const;
      for (const [wording, reply] of cases) expect((await reply).message).toMatch(wording);
    });

    test('Protobuf may have undeclared options, and a reference named otherwise than its import', async () => {
      const options = 'syntax = "proto3"; import "rules.proto"; message M { string a = 1 [(rules.size) = 3]; }';
      expect((await api.register('options', options, PROTOBUF)).schema).toContain('[(rules.size) = 3]');
      await api.register('money', MONEY, PROTOBUF);
      expect((await api.register('invoice', INVOICE, PROTOBUF)).message).toContain('"acme/money.proto" was not found');
      const references = [{ name: 'cash.proto', subject: 'money', version: 1 }];
      expect(await api.register('invoice', INVOICE, { ...PROTOBUF, references })).toMatchObject({ version: 1 });
    });

    test('the keys of an Avro schema that Java drops do not count', async () => {
      const field = (rest: object) => JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'a', ...rest }] });
      for (const [subject, written, plain] of [
        ['long', '{"type":"long","name":"count","doc":"How many"}', '"long"'],
        ['list', '{"type":"array","items":"int","name":"L","size":3,"x":1}', '{"type":"array","items":"int","x":1}'],
        ['order', field({ type: { type: 'int', namespace: 'n' }, order: 'ascending' }), field({ type: 'int' })],
      ] as const) {
        const { id } = await api.register(subject, written);
        expect(await api.post(`/subjects/${subject}`, { schema: plain })).toMatchObject({ id, schema: plain });
        expect(await api.register(subject, plain)).toMatchObject({ id, version: 1 });
      }
    });

    test('bad requests get their codes, and store nothing', async () => {
      await api.register('s', V1);
      const cases = [
        [40401, api.get('/subjects/x/versions')],
        [40401, api.get('/subjects/x/versions/latest')],
        [40401, api.post('/subjects/x', { schema: V1 })],
        [40402, api.get('/subjects/s/versions/2')],
        [40402, api.post('/compatibility/subjects/x/versions/1', { schema: V1 })],
        [40403, api.post('/subjects/s', { schema: V2 })],
        ...['9', '99999999999999999999', 'abc', '-1'].map((id) => [40403, api.get(`/schemas/ids/${id}`)]),
        [40403, api.get('/schemas/guids/%00')],
        ...['0', 'first', '2147483648'].map((version) => [42202, api.get(`/subjects/s/versions/${version}`)]),
        [42201, api.register('x', '{"type":')],
        [42201, api.register('x', '')],
        [42201, api.register('x', record('9 lives', {}))],
        [42201, api.register('x', record('R', { a: [{ type: 'int', default: 'one' }] }))],
        [42201, api.register('x', JSON.parse(V1))],
        [42201, api.register('x', V1, { schemaType: 'XML' })],
        [42201, api.register('x', 'message {', PROTOBUF)],
        [42201, api.register('x', 'option undeclared = 1;', PROTOBUF)],
        [42201, api.register('x', ORDER, ID_REFERENCE)],
        [42201, api.register('x', V1, { version: 5 })],
        [42201, api.register('x', V1, { ruleSet: { domainRules: [null] } })],
        [42201, api.post('/subjects/x/versions', '[]')],
        [42205, api.register('x', V1, { id: 7 })],
        ...['__GLOBAL', 'a\u0000b', 'é'.repeat(600), ':.ctx:'].map((subject) => [42208, api.register(subject, V1)]),
        [42210, api.register('x', V1, { ruleSet: { domainRules: [{ name: 'r' }, { name: 'r' }] } })],
        [42210, api.put('/config', { defaultRuleSet: { migrationRules: [{ name: 'r' }, { name: 'r' }] } })],
        [404, api.get('/exporters')],
        [405, api.get('/subjects/s')],
        [42203, api.put('/config', { compatibility: 'SIDEWAYS' })],
        [42203, api.put('/config', { compatibilty: 'FULL' })],
        [42204, api.put('/mode', { mode: 'OPEN' })],
        [400, api.get('/subjects?limit=ten')],
        [400, api.post('/subjects/x/versions', '{"schema"')],
        [400, api.post('/subjects/x/versions', `{"ruleSet":{"x":${'['.repeat(50_000)}${']'.repeat(50_000)}}}`)],
      ];
      expect(await Promise.all(cases.map(([, reply]) => reply))).toMatchObject(cases.map(([code]) => refusal(code)));
      expect(await api.get('/subjects?deleted=true')).toEqual(['s']);
      for (const path of ['/config/%00', '/subjects?subjectPrefix=%00', '/schemas/ids/1?subject=:.%00:']) {
        expect((await gateway.fetch(path)).status).toBeLessThan(500);
      }
    });

    test('Avro references are pinned, resolved and matched when inlined', async () => {
      await api.register('id', ID);
      const order = await api.register('order', ORDER, {
        references: [{ name: 'shop.Id', subject: 'id', version: -1 }],
      });
      expect(order).toMatchObject(ID_REFERENCE);
      expect(await api.get('/subjects/id/versions/1/referencedby')).toEqual([order.id]);
      const { schema } = await api.get('/subjects/order/versions/1?format=resolved');
      expect(JSON.parse(schema).fields[0].type).toMatchObject({ name: 'Id', fields: [{ name: 'n' }] });
      expect(await api.register('order', schema)).toEqual(order);
    });

    test('Protobuf goes in and out as text and as a descriptor', async () => {
      const money = await api.register('acme/money.proto', MONEY, PROTOBUF);
      expect(money.schema).not.toContain('In cents');
      const rest = { ...PROTOBUF, references: [MONEY_REFERENCE] };
      const { id } = await api.register('invoice', INVOICE, rest);
      const { schema } = await api.get(`/schemas/ids/${id}?format=serialized`);
      const file = fromBinary(FileDescriptorProtoSchema, Buffer.from(schema, 'base64'));
      expect(file).toMatchObject({ name: 'default', dependency: ['acme/money.proto'] });
      expect(file.messageType[0].field[1].typeName).toBe('.acme.Money');
      expect(await api.register('invoice', schema, rest)).toMatchObject({ id, version: 1 });
    });

    test('normalizing makes equivalent schemas one', async () => {
      const [one, other] = ['{"type":"int","x":1,"y":2}', '{"type":"int","y":2,"x":1}'];
      await api.register('s', other);
      expect(await api.post('/subjects/s', { schema: one })).toMatchObject(refusal(40403));
      expect(await api.register('s', one, {}, '?normalize=true')).toMatchObject({ version: 1 });
      await api.put('/config/t', { normalize: true });
      expect(await api.register('t', other)).toMatchObject({ schema: one });
    });

    test('metadata and rules are part of identity, and are inherited', async () => {
      const ruleSet = { domainRules: [{ name: 'encrypt', type: 'ENCRYPT', params: { kek: 'k' } }] };
      await api.put('/config/s', { defaultMetadata: { properties: { team: 'shop' } } });
      await api.register('s', V1, { metadata: { properties: { major: '1' } } });
      const metadata = { properties: { team: 'shop', major: '1' } };
      expect(await api.register('s', V2)).toMatchObject({ version: 2, metadata });
      expect(await api.register('s', V1)).toMatchObject({ version: 1 });
      expect(await api.post('/subjects/s/versions', { ruleSet })).toMatchObject({
        id: 3,
        schema: V2,
        metadata,
        ruleSet,
      });
      expect(await api.get('/subjects/s/metadata?key=major&value=1&key=team&value=shop')).toMatchObject({ version: 3 });
      expect(await api.get('/subjects/s/metadata?key=major&value=2')).toMatchObject(refusal(40403));
      await expect(gateway.gateway.registry.lookup.bySubject('s')).rejects.toMatchObject({ code: 'unsupported_rules' });
    });

    test('numbers and booleans may be quoted, and a wrong value is named', async () => {
      await api.register('id', ID);
      const references = [{ name: 'shop.Id', subject: 'id', version: '1' }];
      expect(await api.register('s', ORDER, { references, metadata: { properties: { major: 2 } } })).toMatchObject({
        ...ID_REFERENCE,
        metadata: { properties: { major: '2' } },
      });
      expect(await api.put('/config', { normalize: 'True' })).toEqual({ normalize: true });
      const wrong = await api.register('s', V1, { metadata: { properties: { major: 1.1 } } });
      expect(wrong.message).toContain('metadata.properties.major must be string');
      expect((await api.register('s', JSON.parse(V1))).message).toContain("quote the schema's text");
    });

    test("Confluent's version stamp is not inherited, and a lookup does without it", async () => {
      await api.register('s', V1, { metadata: { properties: { 'confluent:version': '1' } } });
      expect(await api.register('s', V2)).not.toHaveProperty('metadata');
      expect(await api.register('s', V1)).toMatchObject({ version: 1 });
      expect(await api.get('/subjects/s/metadata?key=confluent:version&value=1')).toMatchObject({ version: 1 });
    });

    test('validateFields keeps reserved names free', async () => {
      const reserving = (names) => ({ metadata: { properties: { 'confluent:reserved': names } } });
      expect(await api.register('unchecked', V1, reserving('a'))).toMatchObject({ version: 1 });
      await api.put('/config', { validateFields: true });
      await api.register('s', V1, reserving('b, old'));
      expect((await api.register('s', V2)).message).toMatch(/CONFLICTS_WITH_RESERVED_FIELD.*"b"/);
      expect((await api.register('s', V2, reserving('old'))).message).toMatch(/RESERVED_FIELD_REMOVED.*"b"/);
      const nested = 'syntax = "proto3"; message M { int32 top = 1; message N { int32 inner = 1; } }';
      expect(await api.register('p', nested, { ...PROTOBUF, ...reserving('top') })).toMatchObject(refusal(40901));
      expect(await api.register('p', nested, { ...PROTOBUF, ...reserving('inner') })).toMatchObject({ version: 1 });
      const json = { schemaType: 'JSON', ...reserving('a') };
      expect(await api.register('j', '{"properties":{"a":{}}}', json)).toMatchObject(refusal(40901));
    });

    test('each context counts its own ids', async () => {
      await api.register('s', '"string"');
      expect(await api.register(':.dev:id', ID)).toMatchObject({ id: 1 });
      expect(
        await api.post('/contexts/.dev/subjects/order/versions', { schema: ORDER, ...ID_REFERENCE }),
      ).toMatchObject({ id: 2 });
      expect(await api.get('/contexts')).toEqual(['.', '.dev']);
      expect(await api.get('/subjects')).toEqual([':.dev:id', ':.dev:order', 's']);
      expect(await api.get('/subjects?subjectPrefix=')).toEqual(['s']);
      expect(await api.get('/subjects?subjectPrefix=:*:or')).toEqual([':.dev:order']);
      expect(await api.get('/contexts/dev/subjects')).toEqual([':.dev:id', ':.dev:order']);
      expect(await api.get('/subjects/:.:s/versions')).toEqual([1]);
      for (const path of [
        '/schemas/ids/1?subject=:.dev:',
        '/schemas/ids/1?subject=id',
        '/contexts/.dev/schemas/ids/1',
      ]) {
        expect((await api.get(path)).schema).toContain('Id');
      }
      expect((await api.get('/schemas/ids/1?subject=unknown')).schema).toBe('"string"');

      await api.put('/config/:.dev:', { compatibility: 'NONE' });
      expect(await api.get('/config/:.dev:id?defaultToGlobal=true')).toEqual({ compatibilityLevel: 'NONE' });
      expect(await api.get('/config/s?defaultToGlobal=true')).toEqual({ compatibilityLevel: 'BACKWARD' });
      expect(await api.delete('/contexts/.dev')).toMatchObject(refusal(42211));
      for (const path of ['order', 'order?permanent=true', 'id', 'id?permanent=true'])
        await api.delete(`/subjects/:.dev:${path}`);
      expect(await api.delete('/contexts/.dev')).toEqual({ status: 204 });
      expect(await api.get('/contexts')).toEqual(['.']);
      expect(await api.register(':.dev:other', V1)).toMatchObject({ id: 3 });
    });
  });

  describe('deleting', () => {
    test('soft deletion hides a version, and hard deletion frees it', async () => {
      for (const schema of [V1, V2]) await api.register('s', schema);
      await api.put('/config/s', { compatibility: 'FULL' });
      expect(await api.delete('/subjects/s/versions/2?permanent=true')).toMatchObject(refusal(40407));
      expect(await api.delete('/subjects/s?permanent=true')).toMatchObject(refusal(40405));
      expect(await api.delete('/subjects/s/versions/latest')).toBe(2);
      expect(await api.delete('/subjects/s/versions/2')).toMatchObject(refusal(40406));
      expect(await api.get('/subjects/s/versions/2')).toMatchObject(refusal(40402));
      expect(await api.get('/subjects/s/versions/2?deleted=true')).toMatchObject({ deleted: true });
      expect(await api.get('/subjects/s/versions?deletedOnly=true')).toEqual([2]);
      expect(await api.post('/subjects/s', { schema: V2 })).toMatchObject(refusal(40403));
      expect(await api.post('/subjects/s?deleted=true', { schema: V2 })).toMatchObject({ version: 2 });
      expect(await api.get('/schemas/ids/2')).toMatchObject({ schema: V2 });

      expect(await api.register('s', V2)).toMatchObject({ id: 2, version: 3 });
      expect(await api.get('/subjects/s/versions?deleted=true')).toEqual([1, 3]);

      expect(await api.delete('/subjects/s')).toEqual([1, 3]);
      expect(await api.delete('/subjects/s')).toMatchObject(refusal(40404));
      expect([await api.get('/subjects'), await api.get('/subjects?deletedOnly=true')]).toEqual([[], ['s']]);
      expect(await api.delete('/subjects/s?permanent=true')).toEqual([1, 3]);
      expect(await api.get('/schemas/ids/2')).toMatchObject(refusal(40403));
      expect(await api.get('/config/s')).toMatchObject(refusal(40408));
      expect(await api.register('s', '"string"')).toMatchObject({ id: 3, version: 1 });
    });

    test('referrers block deletion', async () => {
      await api.register('id', ID);
      await api.register('order', ORDER, ID_REFERENCE);
      expect(await api.delete('/subjects/id')).toMatchObject(refusal(42206));
      await api.delete('/subjects/order');
      expect(await api.delete('/subjects/id/versions/1')).toBe(1);
      expect(await api.delete('/subjects/id/versions/1?permanent=true')).toMatchObject(refusal(42206));
      expect((await api.get('/schemas/ids/2?format=resolved')).schema).toContain('"name":"n"');
    });
  });

  describe('compatibility', () => {
    test('each level checks its directions and versions', async () => {
      const [a, b] = [[{ type: 'int', default: 0 }], [{ type: 'int', default: 0 }]];
      const history = [record('R', { b: 'int' }), record('R', { a, b })];
      const candidates = {
        unreadableByLatest: record('R', { a: [{ type: 'long', default: 0 }], b }),
        cannotReadLatest: record('R', { a, b: 'int', c: 'int' }),
        cannotReadFirst: record('R', { a: 'int', b }),
        unreadableByFirst: record('R', { a }),
      };
      for (const schema of history) await api.register('s', schema);
      const refusedBy = {
        NONE: [],
        BACKWARD: ['cannotReadLatest'],
        BACKWARD_TRANSITIVE: ['cannotReadLatest', 'cannotReadFirst'],
        FORWARD: ['unreadableByLatest'],
        FORWARD_TRANSITIVE: ['unreadableByLatest', 'unreadableByFirst'],
        FULL: ['unreadableByLatest', 'cannotReadLatest'],
        FULL_TRANSITIVE: Object.keys(candidates),
      };
      for (const [level, expected] of Object.entries(refusedBy)) {
        expect(await api.put('/config/s', { compatibility: level.toLowerCase() })).toEqual({ compatibility: level });
        const refused = [];
        for (const [name, schema] of Object.entries(candidates)) {
          if (!(await api.post('/compatibility/subjects/s/versions', { schema })).is_compatible) refused.push(name);
        }
        expect(refused, level).toEqual(expected);
      }
      const checkAgainst = (version) =>
        api.post(`/compatibility/subjects/s/versions/${version}?verbose=true`, { schema: candidates.cannotReadFirst });
      expect(await checkAgainst('latest')).toEqual({ is_compatible: true, messages: [] });
      expect((await checkAgainst(1)).messages).toContain('{oldSchemaVersion: 1}');
    });

    test('a refusal names the field, the version and the cure', async () => {
      await api.register('s', V1);
      const refused = await api.register('s', record('R', { a: 'int', email: 'string' }));
      expect(refused).toMatchObject(refusal(40901));
      expect(refused.message).toMatch(
        /READER_FIELD_MISSING_DEFAULT_VALUE.*version 1 at email.*additionalInfo:'.*default/,
      );
      expect((await api.register('s', MONEY, PROTOBUF)).message).toContain('SCHEMA_TYPE_CHANGED');
      await api.register('p', MONEY, PROTOBUF);
      expect((await api.register('p', MONEY.replace('int64', 'string'), PROTOBUF)).message).toMatch(
        /FIELD_SCALAR_KIND_CHANGED.*cents/,
      );

      expect(await api.post('/compatibility/subjects/new/versions/latest', { schema: V1 })).toEqual({
        is_compatible: true,
      });
      expect(await api.post('/compatibility/subjects/s/versions', { schema: '{' })).toMatchObject(refusal(42201));
      expect(await api.post('/compatibility/subjects/s/versions?verbose=true', { schema: '{' })).toMatchObject({
        is_compatible: false,
      });
    });

    test('only versions of one compatibility group are compared', async () => {
      const major = (value) => ({ metadata: { properties: { major: value } } });
      await api.put('/config/s', { compatibilityGroup: 'major' });
      await api.register('s', '"int"', major('1'));
      expect(await api.register('s', '"string"', major('2'))).toMatchObject({ version: 2 });
      expect(await api.register('s', '"long"', major('1'))).toMatchObject({ version: 3 });
      expect(await api.register('s', '"long"', major('2'))).toMatchObject(refusal(40901));
    });

    test('a JSON Schema gains a title, and a property once the policy is lenient', async () => {
      const register = (schema: object) => api.register('j', JSON.stringify(schema), { schemaType: 'JSON' });
      expect(await register({ type: 'object' })).toMatchObject({ version: 1 });
      expect(await register({ type: 'object', title: 'Pet' })).toMatchObject({ version: 2 });
      const grown = { type: 'object', properties: { age: { type: 'integer' } } };
      const refused = await register(grown);
      expect(refused).toMatchObject(refusal(40901));
      expect(refused.message).toMatch(/OPTIONAL_PROPERTY_ADDED_TO_OPEN.* at #\/properties\/age: .*LENIENT/);
      await api.put('/config/j', { compatibilityPolicy: 'LENIENT' });
      expect(await register(grown)).toMatchObject({ version: 3 });
      expect(await register({ type: 'string' })).toMatchObject(refusal(40901));
      expect(await register({ type: 'banana' })).toMatchObject(refusal(42201));
    });

    test('a JSON Schema is compared through its references, and normalizes', async () => {
      const json = { schemaType: 'JSON' };
      await api.put('/config/tag', { compatibility: 'NONE' });
      for (const maxLength of [5, 9, 3]) await api.register('tag', JSON.stringify({ type: 'string', maxLength }), json);
      const using = (version: number) => ({ ...json, references: [{ name: 'tag.json', subject: 'tag', version }] });
      const list = '{"type":"array","items":{"$ref":"tag.json"}}';
      expect(await api.register('tags', list, json)).toMatchObject(refusal(42201));
      await api.register('tags', list, using(1));
      expect(await api.register('tags', list, using(2))).toMatchObject({ version: 2 });
      expect((await api.register('tags', list, using(3))).message).toContain('at tag.json#/maxLength');
      const reordered = '{"items":{"$ref":"tag.json"},"type":"array"}';
      expect(await api.register('tags', reordered, using(2), '?normalize=true')).toMatchObject({ version: 2 });
    });

    test('an invalid JSON Schema that is stored is served, and a refusal says how to go on from it', async () => {
      const json = { schemaType: 'JSON' };
      await api.put('/config/j', { validateNewSchemas: false });
      const { id } = await api.register('j', '{"type":"text"}', json);
      await api.delete('/config/j');
      expect(await api.get(`/schemas/ids/${id}`)).toMatchObject({ schema: '{"type":"text"}' });
      expect(await api.register('j', '{"type":"text"}', json)).toMatchObject({ id, version: 1 });
      expect(await api.post('/subjects/j', { schema: '{"type":"text"}', ...json })).toMatchObject({ id });
      expect((await api.register('j', '{"type":"string"}', json)).message).toMatch(/invalid.*#\/type.*NONE/);
    });

    test('concurrent registrations share no number and all meet the check', async () => {
      const ids = await Promise.all(
        Array.from({ length: 12 }, (_, i) => api.register('many', record('R', { [`f${i}`]: optional('int') }))),
      );
      expect([new Set(ids.map(({ id }) => id)).size, new Set(ids.map(({ version }) => version)).size]).toEqual([
        12, 12,
      ]);
      const rivals = await Promise.all(
        ['int', 'string', 'boolean', 'null'].map((type) => api.register('one', record('R', { a: type }))),
      );
      expect(rivals.filter(({ id }) => id)).toHaveLength(1);
    });
  });

  describe('config and modes', () => {
    test('config merges, inherits and is removed', async () => {
      expect(await api.get('/config')).toEqual({ compatibilityLevel: 'BACKWARD' });
      await api.put('/config', { compatibility: 'FULL' });
      await api.put('/config/s', { compatibility: 'NONE' });
      expect(await api.put('/config/s', { normalize: true, unknown: 1 })).toEqual({ normalize: true });
      expect(await api.delete('/config/s')).toEqual({ compatibilityLevel: 'NONE', normalize: true });
      expect(await api.delete('/config/s')).toMatchObject(refusal(40401));
      expect(await api.get('/config/s?defaultToGlobal=true')).toEqual({ compatibilityLevel: 'FULL' });
      expect(await api.delete('/config')).toEqual({ compatibilityLevel: 'FULL' });

      await api.register('s', V1);
      await api.put('/config/nickname', { alias: 's' });
      expect(await api.get('/subjects/nickname/versions/latest')).toMatchObject({ subject: 's' });
      expect(await gateway.gateway.registry.lookup.isVersionOf(1, 'nickname')).toBe(true);
    });

    test('READONLY refuses changes but answers repeats', async () => {
      await api.register('s', V1);
      expect(await api.get('/mode/s')).toMatchObject(refusal(40409));
      expect(await api.put('/mode', { mode: 'readonly' })).toEqual({ mode: 'READONLY' });
      expect(await api.register('s', V1)).toMatchObject({ id: 1 });
      const changes = [
        api.register('s', V2),
        api.delete('/subjects/s'),
        api.put('/config/s', { compatibility: 'NONE' }),
      ];
      expect(await Promise.all(changes)).toMatchObject(changes.map(() => refusal(42205)));
      await api.put('/mode/s', { mode: 'READWRITE' });
      expect(await api.register('s', V2)).toMatchObject({ version: 2 });
      await api.put('/mode', { mode: 'READONLY_OVERRIDE' });
      expect(await api.register('s', V3)).toMatchObject(refusal(42205));
      expect(await api.delete('/mode/s')).toEqual({ mode: 'READWRITE' });
    });

    test('IMPORT keeps ids and versions, without a check', async () => {
      await api.register('old', V3);
      expect(await api.put('/mode', { mode: 'IMPORT' })).toMatchObject(refusal(42205));
      await api.delete('/subjects/old');
      expect(await api.put('/mode', { mode: 'IMPORT' })).toEqual({ mode: 'IMPORT' });
      expect(await api.get('/subjects?deleted=true')).toEqual([]);

      expect(await api.register('s', V1)).toMatchObject(refusal(42205));
      expect(await api.register('s', V1, { id: 100, version: 3 })).toMatchObject({ id: 100, version: 3 });
      expect(await api.register('s', record('odd-name', {}), { id: 1 })).toMatchObject({ id: 1, version: 4 });
      expect(await api.register('t', V1, { id: 100 })).toMatchObject({ id: 100, version: 1 });
      expect(await api.register('t', V2, { id: 100 })).toMatchObject(refusal(42205));
      expect(await api.register('s', V2, { id: 7, version: 3 })).toMatchObject(refusal(42205));
      await api.delete('/mode');
      expect(await api.register('t', V2)).toMatchObject({ id: 101 });
    });
  });
}
