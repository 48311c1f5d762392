// Start-up, lookup by id and memory with a registry of 10,000 subjects and 100,000 versions, against a nearly empty one
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { analyze } from '../../src/registry/embedded/analysis.js';
import { EmbeddedRegistry } from '../../src/registry/embedded/embedded.js';
import { identityKey, insertSchema, insertVersion } from '../../src/registry/embedded/writer.js';
import { openCatalog } from '../../src/store/catalog/catalog.js';
import { send } from '../support/load.js';
import { median, residentMegabytes } from '../support/measure.js';
import { scratchFolder, startGateway } from '../support/processes.js';
import { Random } from '../support/random.js';
import { figure, markdownTable } from '../support/table.js';

const subjects = Number(process.argv[2] ?? 10_000);
const VERSIONS = 10;
const ROUNDS = 7;
const LOOKUPS = 1000;

/** Writes the rows that registering would, in one transaction. */
async function fill(subjectCount: number): Promise<string> {
  const dataDir = scratchFolder();
  const catalog = await openCatalog({ dataDir });
  await new EmbeddedRegistry(catalog, DEFAULT_LIMITS).change(async ({ db }) => {
    for (let index = 0; index < subjectCount * VERSIONS; index++) {
      const [topic, version, id] = [Math.floor(index / VERSIONS), (index % VERSIONS) + 1, index + 1];
      const fields = Array.from({ length: VERSIONS }, (_, field) => ({ name: `f${field}`, type: 'int', default: 0 }));
      const schema = JSON.stringify({ type: 'record', name: `Event${topic}`, doc: `Version ${version}`, fields });
      const stored = { context: '.', id, schemaType: 'AVRO' as const, schema, references: [] };
      const { keys } = await analyze({ format: 'avro', text: schema, references: [] }, false, DEFAULT_LIMITS);
      await insertSchema(db, stored, [identityKey(stored), ...keys]);
      await insertVersion(db, { subject: `topic${topic}-value`, version, context: '.', id });
    }
  });
  await catalog.close();
  return dataDir;
}

const random = new Random(1);
const registries = [];
for (const count of [1, subjects]) {
  registries.push({ count, dataDir: await fill(count), startMs: [] as number[], lookupMs: [] as number[] });
}

for (let round = 0; round < ROUNDS; round++) {
  for (const { count, dataDir, startMs, lookupMs } of registries) {
    const begun = performance.now();
    const gateway = await startGateway(['--data-dir', dataDir]);
    startMs.push(performance.now() - begun);
    for (let lookup = 0; lookup < LOOKUPS; lookup++) {
      const asked = performance.now();
      // This route reads the catalog every time.
      await send(`${gateway.url}/schemas/ids/${random.int(1, count * VERSIONS)}`);
      lookupMs.push(performance.now() - asked);
    }
    await gateway.stop();
  }
}
const timings = registries.map(({ count, startMs, lookupMs }) =>
  [count, count * VERSIONS, median(startMs), median(lookupMs) * 1000].map(figure),
);
console.log(markdownTable(['Subjects', 'Versions', 'Start-up (ms)', 'Uncached lookup by id (µs)'], timings));

const gateway = await startGateway(['--data-dir', registries[1]!.dataDir]);
const growth: string[][] = [];
const message = Buffer.alloc(5 + VERSIONS);
for (let id = 1; id <= subjects * VERSIONS; id++) {
  message.writeUInt32BE(id, 1);
  await send(`${gateway.url}/v1/from_avro`, message, 'application/octet-stream');
  if (id % (subjects * 2) !== 0) continue;
  const cached = /^serdegate_cached_schemas (\d+)/m.exec(String(await send(`${gateway.url}/metrics`)))![1];
  growth.push([id, Number(cached), residentMegabytes(gateway.pid).now].map(figure));
}
await gateway.stop();
console.log(`\n${markdownTable(['Ids decoded', 'Schemas held with their plans', 'Resident (MB)'], growth)}`);
