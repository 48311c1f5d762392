import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createClient } from '../../../src/client/index.js';
import { runCli, startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { folderWith, record } from '../../support/scan.js';
import { sqlClient } from '../../support/sql.js';

let server: TestGateway;
const { send, rows, refusal, write, flush, text: get } = sqlClient(() => server);
const STAY = record({ id: 'long', city: 'string', day: { type: 'int', logicalType: 'date' } });
const STAYS = [
  { id: 1, city: 'Oslo', day: '2025-12-31' },
  { id: 2, city: 'Rome', day: '2026-01-01' },
  { id: 3, city: 'Oslo', day: '2026-02-01' },
];
/** It fails after many rows have been sent. */
const FAILS_LATE = "SELECT CASE WHEN range < 400000 THEN range ELSE error('too far') END AS n FROM range(500000)";

beforeAll(async () => {
  server = await startGateway({ sealAfter: '1h', hashKey: 'a key for hashes, long enough' });
  await write('stays', STAY, STAYS.slice(0, 2));
  await flush('stays');
  await write('stays', STAY, STAYS.slice(2));
});
afterAll(() => server.stop());

describe('tables', () => {
  test('a dataset is a table, with its pending records', async () => {
    expect((await send('FROM stays')).headers.get('content-type')).toBe('application/x-ndjson');
    expect(await rows('SELECT * FROM stays ORDER BY id;')).toEqual(STAYS);
    expect(await rows('SELECT count(*) FROM stays')).toEqual([{ count_star: 3 }]);
    expect(await rows('SELECT stays FROM stays WHERE id = 1')).toEqual([{ stays: STAYS[0] }]);
    expect(await rows('SELECT city.upper() AS c FROM stays WHERE id = 1')).toEqual([{ c: 'OSLO' }]);
    expect((await rows('DESCRIBE stays')).map((row) => row.column_type)).toEqual(['BIGINT', 'VARCHAR', 'DATE']);
  });

  test('names ignore case, and take hyphens and dots in quotes', async () => {
    await write('Shop.orders-eu', STAY, STAYS);
    expect(await rows('SELECT max(id) AS id FROM `shop.ORDERS-eu`')).toEqual([{ id: 3 }]);
    expect(await rows('SELECT count(*) AS n FROM "Shop.orders-eu" JOIN STAYS USING (id)')).toEqual([{ n: 3 }]);
    expect((await refusal('FROM Shop.orders-eu')).detail).toMatch(/double quotes or backticks/);
    expect((await refusal('FROM Shop."orders-eu"')).detail).toMatch(/in quotes: "Shop.orders-eu"/);
  });

  test('an instant in nanoseconds is never compared with a date in the wrong zone', async () => {
    await write('ticks', record({ tick: { type: 'long', logicalType: 'timestamp-nanos' } }), [
      { tick: '2025-12-31T23:59:59.999999999Z' },
    ]);
    const tokyo = { timeZone: 'Asia/Tokyo' };
    const counting = (where) => `SELECT count(*) AS n FROM ticks, stays, range(1) WHERE id = 2 AND ${where}`;
    for (const where of ["tick >= DATE '2026-01-01'", 'tick >= day + INTERVAL 1 HOUR']) {
      expect((await refusal(counting(where), tokyo)).detail).toMatch(/cast the instant/);
      expect(await rows(counting(where))).toEqual([{ n: 0 }]);
    }
    for (const where of ["tick >= '2026-01-01'", 'tick::DATE = day', 'year(tick::TIMESTAMP_NS) = 2026'])
      expect(await rows(counting(where), tokyo)).toEqual([{ n: 1 }]);
  });

  test('a sum that is too large is refused by its column', async () => {
    const query = 'SELECT 1 AS one, sum(9223372036854775807) AS total FROM range(2)';
    expect((await refusal(query)).detail).toContain('column 2 (total)');
  });

  test('WITH may take the name of a dataset, and may recur', async () => {
    expect(await rows('WITH stays AS (FROM stays WHERE id = 2) SELECT id FROM stays')).toEqual([{ id: 2 }]);
    const counting = 'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4)';
    expect(await rows(`${counting} SELECT sum(n) AS n FROM r`)).toEqual([{ n: 10 }]);
  });

  test('all tables are of one instant', async () => {
    const one = [STAYS[0]];
    for (const name of ['first', 'second']) await write(name, STAY, one);
    let isDone = false;
    const writing = (async () => {
      while (!isDone) for (const name of ['first', 'second']) await write(name, STAY, one);
    })();
    for (let round = 0; round < 10; round++) {
      const [a, b] = round % 2 ? ['first', 'second'] : ['second', 'first'];
      const [counts] = await rows(`SELECT (SELECT count(*) FROM ${a}) AS ${a}, (SELECT count(*) FROM ${b}) AS ${b}`);
      expect([0, 1]).toContain(counts.first - counts.second);
    }
    isDone = true;
    await writing;
  });

  test('wide decimals compare as numbers', async () => {
    const price = { type: 'bytes', logicalType: 'decimal', precision: 64, scale: 2 };
    await write('prices', record({ price }), [{ price: '9.50' }, { price: '100.25' }]);
    expect(await rows('SELECT max(price) AS most FROM prices')).toEqual([{ most: '100.25' }]);
  });

  test('hashed values stay hashed', async () => {
    await write('people', record({ phone: 'string' }), [{ phone: '+4915112345' }], { hash: 'phone' });
    expect(await rows('FROM people')).toEqual([{ phone: expect.stringMatching(/^[\da-f]{64}$/) }]);
    expect(await rows("FROM people WHERE phone LIKE '+49%'")).toEqual([]);
  });
});

describe("a column's old name", () => {
  beforeAll(async () => {
    const renamed = (name, old, type) => ({ name, type, aliases: [old] });
    const before = record({ id: 'long', qty: 'int', who: record({ nick: 'string' }, 'Who') });
    await write('items', before, [{ id: 1, qty: 5, who: { nick: 'a' } }]);
    const who = { type: 'record', name: 'Who', fields: [renamed('name', 'nick', 'string')] };
    const fields = [before.fields[0], renamed('amount', 'qty', 'int'), { name: 'who', type: who }];
    await write('items', { ...before, fields }, [{ id: 2, amount: 3, who: { name: 'b' } }]);
    await write('others', record({ id: 'long', qty: 'int', amount: 'int' }), [{ id: 1, qty: 70, amount: 80 }]);
  });

  test('gives what it gives in a read', async () => {
    const read = await get('/v1/datasets/items/records?columns=qty&filter=qty>3');
    expect(await (await send('SELECT qty FROM items WHERE qty > 3')).text()).toBe(read);
  });

  test.each([
    ['SELECT * FROM items WHERE QTY = 3', [{ id: 2, amount: 3, who: { name: 'b' } }]],
    ['SELECT sum(qty) AS qty FROM items HAVING sum(qty) > 1 AND qty = 8', [{ qty: 8 }]],
    ['SELECT -qty AS qty FROM items ORDER BY qty', [{ qty: -5 }, { qty: -3 }]],
    ['SELECT id AS amount FROM items ORDER BY qty', [{ amount: 2 }, { amount: 1 }]],
    ["SELECT 'é' AS e, i.who.nick AS n FROM items i WHERE who.nick = 'a'", [{ e: 'é', n: 'a' }]],
    ['WITH x AS (SELECT qty FROM items) SELECT max(qty) AS m FROM x', [{ m: 5 }]],
    ['SELECT qty AS a, items.qty AS b FROM items JOIN others USING (id)', [{ a: 70, b: 5 }]],
    ['SELECT (SELECT max(qty) FROM items) AS m FROM others', [{ m: 5 }]],
    ['SELECT list_transform([9], lambda qty: qty) AS l FROM items WHERE id = 1', [{ l: [9] }]],
  ])('%s', async (query, expected) => {
    expect(await rows(query)).toEqual(expected);
  });

  test.each([
    'SELECT (SELECT max(NAME) FROM items, range(1)) AS m FROM others',
    'SELECT (SELECT max(NAME) FROM items, (SELECT 1)) AS m FROM (FROM others)',
    'SELECT (SELECT max(NAME) FROM items, items AS twin) AS m FROM others',
    'SELECT 70 AS qty, max(NAME) AS m FROM items, range(1) WHERE NAME < 9',
  ])('is never taken for another column in %s', async (query) => {
    expect((await refusal(query.replaceAll('NAME', 'qty'))).detail).toMatch(/old name.*qualify/);
    expect(await rows(query.replaceAll('NAME', 'items.qty'))).toMatchObject([{ m: 5 }]);
  });

  test("gives way to a subquery's column where nothing else has the name", async () => {
    expect(await rows('FROM (SELECT max(qty) AS m FROM items, (SELECT 9 AS qty))')).toEqual([{ m: 9 }]);
  });
});

describe('replies', () => {
  test.each(['json', 'csv', 'protobuf'])('%s is as from a read', async (to) => {
    const optional = record({ id: ['null', 'long'], city: ['null', 'string'] }, 'topLevelRecord');
    await write(`as_${to}`, optional, [{ id: 7, city: 'a,"b"' }]);
    const [read, result] = [
      await server.fetch(`/v1/datasets/as_${to}/records?to=${to}`),
      await send(`FROM as_${to}`, { to }),
    ];
    expect(result.headers.get('content-type')).toBe(read.headers.get('content-type'));
    expect(Buffer.from(await result.arrayBuffer())).toEqual(Buffer.from(await read.arrayBuffer()));
  });

  test('Parquet holds the rows', async () => {
    const folder = await folderWith({
      'x.parquet': Buffer.from(await (await send('FROM stays', { to: 'parquet' })).arrayBuffer()),
    });
    const { stdout } = runCli(['sql', `FROM read_parquet('${folder}/x.parquet') ORDER BY id`]);
    expect(stdout).toBe(STAYS.map((stay) => `${JSON.stringify(stay)}\n`).join(''));
  });

  test('options may be in the URL, and unknown ones are refused', async () => {
    const json = { query: "SELECT hour(TIMESTAMPTZ '2026-01-01 00:00:00Z') AS h" };
    expect(await get('/v1/sql?to=csv&timeZone=Asia/Tokyo', { json })).toBe('h\n9\n');
    for (const options of [{ limit: 1 }, { timeZone: 'Mars' }, { query: undefined }, { compression: 'xz' }])
      expect(await refusal('SELECT 1', options)).toMatchObject({ status: 400, code: 'invalid_option' });
  });

  test('a failure after the first rows breaks the connection', async () => {
    const response = await send(FAILS_LATE);
    expect(response.status).toBe(200);
    await expect(response.text()).rejects.toThrow();
  });

  test('the typed client keeps 64-bit integers', async () => {
    const body = { query: 'SELECT 9007199254740993 AS n' };
    const { data } = await createClient({ baseUrl: server.url }).POST('/v1/sql', { body });
    expect(data).toEqual([{ n: 9007199254740993n }]);
  });

  test("a name stays one cell of a CSV header, and is no spreadsheet's formula", async () => {
    const query = `SELECT 1 "a,b", 2 "5"" disk", 3 "=A1", 4 "two\nlines", 5 " x", 6 "total größe"`;
    expect(await get('/v1/sql?to=csv', { json: { query } })).toBe(
      `"a,b","5"" disk","'=A1","two\nlines"," x",total größe\n1,2,3,4,5,6\n`,
    );
  });

  test('gRPC gives the schema and then the rows, or an error status', async () => {
    const { stub, close } = grpcClient(server.grpcAddress, 'DatasetService');
    const [first, ...rest] = await stub.Query({ query: 'SELECT id FROM stays ORDER BY id', to: 'csv' }).toArray();
    expect(JSON.parse(first.schema).fields).toMatchObject([{ name: 'id' }]);
    const lines = rest.flatMap(({ payloads }) => payloads.map(String));
    expect(lines).toEqual(['id', '1', '2', '3']);
    await expect(stub.Query({ query: FAILS_LATE }).toArray()).rejects.toThrow(/INVALID_ARGUMENT.*too far/);
    close();
  });
});

describe("Spark's statements", () => {
  test('a table is created and then selected', async () => {
    expect(await rows('CREATE TABLE copy USING AVRO AS SELECT * FROM stays;')).toEqual([{ created: true, written: 3 }]);
    expect(await rows('SELECT * FROM copy ORDER BY id;')).toEqual(STAYS);
    await get('/v1/datasets/copy/records', { json: [{ id: 4, city: 'Bern', day: '2026-03-01' }] });
    expect(await rows('SELECT max(day) AS day FROM copy')).toEqual([{ day: '2026-03-01' }]);
  });

  test('with partitions, comments and backticks', async () => {
    await rows(`-- it's by month;
      create table if not exists \`by-month\` /* a /* b; */ c' */ using avro partitioned by (\`year\`, month)
      AS SELECT *, year(day) AS \`year\`, month(day) AS month FROM stays WHERE city <> ';\`--' ; ; -- done`);
    expect(readdirSync(join(server.dataDir, 'datasets/by-month/year=2026')).sort()).toEqual(['month=1', 'month=2']);
    expect(await rows('SELECT * FROM `by-month` WHERE month = 2;')).toEqual([{ ...STAYS[2], year: 2026, month: 2 }]);
  });

  test('text stays as it is written', async () => {
    const query = "SELECT 'a;''`' AS `x``\"`, $t$;`$$ $t$ AS y, E'\\';' AS \"z;`\"";
    expect(await rows(query)).toEqual([{ 'x`"': "a;'`", y: ';`$$ ', 'z;`': "';" }]);
  });

  test('a table of no rows has its columns, and exists', async () => {
    const create = 'CREATE TABLE nothing USING AVRO PARTITIONED BY (city) AS FROM stays WHERE id > 9';
    expect(await rows(create)).toEqual([{ created: true, written: 0 }]);
    expect(await get('/v1/sql?to=csv', { json: { query: 'FROM nothing' } })).toBe('id,city,day\n');
    expect(await refusal(create)).toMatchObject({ status: 409, code: 'dataset_exists' });
    expect(await rows('CREATE TABLE IF NOT EXISTS NOTHING AS SELECT 1')).toEqual([{ created: false, written: 0 }]);
  });

  test('of two that create one table, one does', async () => {
    const create = (n) => rows(`CREATE TABLE IF NOT EXISTS once USING AVRO AS SELECT ${n} AS n`);
    const replies = (await Promise.all([create(0), create(1)])).flat();
    expect(await rows('FROM once')).toEqual([{ n: replies.findIndex(({ created }) => created) }]);
    expect(replies.filter(({ created }) => created)).toHaveLength(1);
  });

  test('a query that fails leaves no table', async () => {
    expect(await refusal(`CREATE TABLE half USING AVRO AS ${FAILS_LATE}`)).toMatchObject({ code: 'invalid_value' });
    expect((await server.fetch('/v1/datasets/half')).status).toBe(404);
    expect(existsSync(join(server.dataDir, 'datasets/half'))).toBe(false);
  });

  test.each([
    ['CREATE TABLE two USING AVRO AS SELECT 1; SELECT * FROM two;', /several statements, and none was run/],
    ['CREATE TABLE t USING PARQUET AS SELECT 1', /expected .avro., found .PARQUET./],
    ["CREATE TABLE t USING AVRO LOCATION '/x' AS SELECT 1", /found .LOCATION./],
    ['CREATE OR REPLACE TABLE t AS SELECT 1', /the form is CREATE TABLE/],
    ['CREATE TABLE t PARTITIONED BY (a AS SELECT 1', /found the end/],
    ['SELECT 1 /* open', /no end/],
    ['SELECT 1\0 + 1', /NUL/],
    [' ; -- nothing', /empty/],
    ['SELECT $1', /parameters/],
    ['SELECT nope FROM stays', /nope/],
  ])('%j is refused', async (query, detail) => {
    expect(await refusal(query)).toEqual({ status: 400, code: 'invalid_query', detail: expect.stringMatching(detail) });
  });
});

describe('serdegate sql --url', () => {
  async function command(...args: string[]) {
    const child = spawn(process.execPath, ['dist/serdegate.js', 'sql', '--url', server.url, ...args]);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { status, stdout, stderr };
  }

  test('prints the rows, or saves them', async () => {
    expect(await command('SELECT max(id) AS id FROM stays;')).toEqual({ status: 0, stdout: '{"id":3}\n', stderr: '' });
    const out = join(await folderWith({}), 'x.csv');
    await command('SELECT max(id) AS id FROM stays', '--out', out);
    expect(readFileSync(out, 'utf8')).toBe('id\n3\n');
  });

  test('a result that was cut off is a failure, and leaves no file', async () => {
    const folder = await folderWith({});
    const failed = await command(FAILS_LATE, '--out', join(folder, 'x.csv'));
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('cut off') });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('what needs a gateway says so', () => {
    expect(runCli(['sql', 'SELECT * FROM stays;']).stderr).toMatch(/no table .stays.; name a gateway with --url/);
    expect(runCli(['sql', 'CREATE TABLE t USING AVRO PARTITIONED BY (a) AS SELECT 1 AS a;']).stderr).toMatch(
      /--out DIR and --partition-by/,
    );
  });
});
