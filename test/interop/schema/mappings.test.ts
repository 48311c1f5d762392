import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { readSchemaFlag } from '../../../src/cli/arguments/schema-source.js';
import { parseAvroType } from '../../../src/schema/avro/parse.js';
import { printAvroSchema } from '../../../src/schema/avro/print.js';
import { avroAsProto } from '../../../src/schema/mapping/avro-to-proto.js';
import { protobufAsAvro } from '../../../src/schema/mapping/protobuf-to-avro.js';
import { parseProtobufSchema } from '../../../src/schema/protobuf/schema.js';
import { parseSparkDdl } from '../../../src/schema/spark/parse.js';
import { printSparkDdl } from '../../../src/schema/spark/print.js';
import { printTypeScript } from '../../../src/schema/typescript/print.js';
import { transcode } from '../../codec/support.js';
import { COMMENTS } from '../../schema/spark/comments.js';
import { AvroSchemaMaker, AWKWARD_SCHEMAS, typeOf } from '../../support/avro-schemas.js';
import { messageOf, randomAvro } from '../../support/schema-values.js';
import { PROJECT_ROOT, run } from '../support/install.js';
import { corpusFolder } from '../support/programs.js';
import { protocPath, runPython } from '../support/python.js';
import { runSpark } from '../support/spark.js';

const folder = mkdtempSync(join(tmpdir(), 'serdegate-mappings-'));
afterAll(() => rmSync(folder, { recursive: true }));

const random = new Random(7);
const maker = new AvroSchemaMaker(random, false);
const madeUp = [...AWKWARD_SCHEMAS, ...Array.from({ length: 150 }, () => maker.schema())].map(typeOf);
const read = (file) => readFileSync(join(corpusFolder(), file), 'utf8');
const real = JSON.parse(read('index.json')).flatMap(({ kind, file }) =>
  kind === 'avsc' ? parseAvroType(read(file), { tolerant: true }) : [],
);

const realMessages = JSON.parse(read('index.json')).flatMap(({ kind, file, importRoot }) => {
  if (kind !== 'proto') return [];
  const options = { protoPath: [join(corpusFolder(), importRoot)], limits: DEFAULT_LIMITS };
  const { messages } = parseProtobufSchema(readSchemaFlag(join(corpusFolder(), file), options));
  return [...messages.values()];
});
const mappedReal = [...new Map(realMessages.map((message) => [message.name, message])).values()].map(
  (message) => protobufAsAvro(message).type,
);

const TREE = messageOf(`syntax = "proto3"; package t;
  import "google/protobuf/struct.proto"; import "google/protobuf/empty.proto"; import "google/protobuf/timestamp.proto";
  import "google/protobuf/wrappers.proto"; import "google/protobuf/duration.proto"; import "google/protobuf/any.proto";
  message Tree {
    uint64 id = 1; repeated Tree children = 2; google.protobuf.Struct extra = 3; google.protobuf.Empty nothing = 4;
    google.protobuf.Timestamp at = 5; google.protobuf.BytesValue blob = 6; google.protobuf.Duration wait = 7;
    map<int32, Kind> kinds = 8; oneof either { float ratio = 9; string label = 10; } google.protobuf.Any any = 11;
    enum Kind { NONE = 0; OAK = 1; }
  }`);
const treeJson = `{"id":"18446744073709551615","children":[{"children":[{"children":[{"children":[{"id":"5"}]}]}]}],"extra":{"k":"v"},
  "nothing":{},"at":"2026-01-02T03:04:05.000006Z","blob":"AQ==","wait":"1.5s","kinds":{"-1":"OAK","2":7},"ratio":"NaN"}`;
const tree = transcode('json', TREE, 'protobuf', TREE, Buffer.from(treeJson));

test('protoc accepts the .proto of every schema', async () => {
  const protoc = await protocPath();
  for (const [index, type] of [...madeUp, ...real].entries()) {
    writeFileSync(join(folder, `${index}.proto`), avroAsProto(type).text);
    await run(protoc, ['--descriptor_set_out=set.pb', `${index}.proto`], { cwd: folder });
    expect(readFileSync(join(folder, 'set.pb'), 'latin1')).toContain(`${index}.proto`);
  }
});

test('tsc accepts the types, and the JSON that we print as values of them', async () => {
  const withValues = (type, format, records, options) => {
    const { text } = printTypeScript(type, options);
    const values = records.map((record) => transcode(format, type, 'json', type, record, options));
    return `${text}export const values: ${/^export \w+ (\w+)/m.exec(text)[1]}[] = [${values.join(',\n')}];\n`;
  };
  const modules = [
    ...madeUp.flatMap((type) =>
      ['number', 'string'].map((int64) =>
        withValues(
          type,
          'avro',
          random.list(6, 6, () => randomAvro(type, random)),
          { int64 },
        ),
      ),
    ),
    ...[{}, { protoNames: true, emitDefaults: true }].map((options) => withValues(TREE, 'protobuf', [tree], options)),
    ...[...real, ...realMessages.slice(0, 300)].map((type) => printTypeScript(type).text),
  ];
  for (const [index, text] of modules.entries()) writeFileSync(join(folder, `${index}.ts`), text);
  writeFileSync(
    join(folder, 'tsconfig.json'),
    '{"compilerOptions":{"strict":true,"noEmit":true,"types":[],"lib":["es5"]}}',
  );
  expect(await run(process.execPath, [join(PROJECT_ROOT, 'node_modules/typescript/bin/tsc'), '-p', folder])).toBe('');
});

const WRITE_CONTAINER = `
import fastavro, io, json, sys
path, schema, record = json.load(sys.stdin)
with open(path, "wb") as file:
    fastavro.writer(file, json.loads(schema), [fastavro.schemaless_reader(io.BytesIO(bytes.fromhex(record)), json.loads(schema))])
`;

const ASK_SPARK = `
job = json.load(sys.stdin)
jvm = spark._jvm
def of_avro(text):
    converters = jvm.org.apache.spark.sql.avro.SchemaConverters
    return converters.toSqlType(jvm.org.apache.avro.Schema.Parser().parse(text)).dataType().catalogString()
def of_ddl(text):
    return jvm.org.apache.spark.sql.types.StructType.fromDDL(text).catalogString()
tree = spark.read.format(AVRO).load(job["file"]).selectExpr(
    "cast(id as string)", "hex(children[0].children[0].children[0].children[0])", "extra.fields['k'].string_value",
    "nothing is not null", "cast(at as string)", "hex(blob)", "wait.nanos", "kinds['-1']", "kinds['2']", "label")
comments = [jvm.org.apache.spark.sql.types.StructType.fromDDL("a INT COMMENT " + text).apply(0).getComment().get() for text in job["comments"]]
print(json.dumps({"comments": comments, "ofAvro": [of_avro(avro) for avro, _ in job["pairs"]], "ofDdl": [of_ddl(ddl) for _, ddl in job["pairs"]], "tree": list(tree.first())}))
`;

test('Spark sees the types that our DDL names, and reads a recursive message', async () => {
  const { type } = protobufAsAvro(TREE);
  const file = join(folder, 'tree.avro');
  await runPython(WRITE_CONTAINER, [
    file,
    printAvroSchema(type),
    transcode('protobuf', TREE, 'avro', type, tree).toString('hex'),
  ]);
  const ddl =
    'a DECIMAL(38,4) NOT NULL, b STRUCT<c: MAP<STRING, ARRAY<TIMESTAMP_NTZ>>, d: DATE>, i INTERVAL YEAR TO MONTH, t TIMESTAMP, v VOID';
  const pairs = [
    ...[
      type,
      ...mappedReal.filter(({ fields }) => fields.length > 0),
      ...madeUp.filter(({ kind }) => kind === 'record'),
    ].map((one) => [printAvroSchema(one), printSparkDdl(one, { constraints: true }).text]),
    [printAvroSchema(parseSparkDdl(ddl).type), ddl],
  ];
  const spark = await runSpark(ASK_SPARK, { file, pairs, comments: COMMENTS.map(([literal]) => literal) });
  expect(spark.comments).toEqual(COMMENTS.map(([, doc]) => doc));
  expect(mappedReal.length).toBeGreaterThan(100);
  expect(spark.ofDdl).toHaveLength(pairs.length);
  expect(spark.ofDdl).toEqual(spark.ofAvro);
  expect(spark.tree).toEqual([
    '18446744073709551615',
    '0805',
    'v',
    true,
    '2026-01-02 03:04:05.000006',
    '01',
    500_000_000,
    'OAK',
    '7',
    null,
  ]);
});
