// The longest wait of a small conversion while a large schema is registered, used and changed. Argument: its megabytes (3).
import { send } from '../support/load.js';
import { startGateway } from '../support/processes.js';
import { markdownTable } from '../support/table.js';

const bytes = Number(process.argv[2] ?? 3) * 1e6;

function fill(item: (number: number) => string, separator: string): string {
  const count = Math.floor(bytes / (item(99_999) + separator).length);
  return Array.from({ length: count }, (_, number) => item(number)).join(separator);
}

const field = (number: number): string => `{"name":"f${number}","type":["null","string"],"default":null}`;
const protoFields = Array.from({ length: 11 }, (_, at) => `  repeated string field_number_${at} = ${at + 1};\n`).join(
  '',
);
const messages = fill((number) => `message M${number} {\n${protoFields}}`, '\n');
const properties = fill((number) => `"f${number}":{"type":"string","maxLength":100}`, ',');
const fields = fill(field, ',');

/** The two versions of each differ in one name. */
const SCHEMAS: Record<string, { use: string; textWith(name: string): string }> = {
  AVRO: {
    use: 'to_avro?',
    textWith: (name) => `{"type":"record","name":"R","aliases":["${name}"],"fields":[${fields}]}`,
  },
  PROTOBUF: {
    use: 'to_protobuf?message=M0&',
    textWith: (name) => `syntax = "proto3";\n${messages} enum ${name} { V = 0; }`,
  },
  JSON: { use: 'to_avro?', textWith: (name) => `{"title":"${name}","type":"object","properties":{${properties}}}` },
};

const gateway = await startGateway(['--log-level', 'error']);
const small = (): Promise<unknown> =>
  send(`${gateway.url}/v1/to_avro?subject=review`, Buffer.from('{"review_id":"r1","rating":1,"comment":""}'));

async function longestWaitMs(path: string, body: string): Promise<number> {
  let isDone = false;
  async function probe(): Promise<number> {
    let longest = 0;
    while (!isDone) {
      const startedAt = performance.now();
      await small();
      longest = Math.max(longest, performance.now() - startedAt);
    }
    return longest;
  }
  const work = send(gateway.url + path, Buffer.from(body)).finally(() => (isDone = true));
  return (await Promise.all([probe(), work]))[0];
}

try {
  await small();
  const rows = [];
  for (const [schemaType, { use, textWith }] of Object.entries(SCHEMAS)) {
    const register = (name: string): Promise<number> =>
      longestWaitMs(`/subjects/${schemaType}/versions`, JSON.stringify({ schemaType, schema: textWith(name) }));
    const first = await register('A');
    rows.push([schemaType, first, await longestWaitMs(`/v1/${use}subject=${schemaType}`, '{}'), await register('B')]);
  }
  console.log(markdownTable([`${bytes / 1e6} MB of`, 'Registered, ms', 'First used, ms', 'Changed, ms'], rows));
} finally {
  await gateway.stop();
}
