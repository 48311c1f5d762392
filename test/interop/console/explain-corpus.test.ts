import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GatewayError } from '../../../src/base/errors.js';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { explain } from '../../../src/gateway/explain/explain.js';
import { sampleRecord } from '../../../src/gateway/explain/sample.js';
import { convert, lookup } from '../../gateway/convert/support.js';
import { corpusFolder } from '../support/programs.js';

const context = { registry: lookup, limits: DEFAULT_LIMITS };

const filesLike = (pattern) =>
  readdirSync(corpusFolder(), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));

function refusal(error) {
  if (!(error instanceof GatewayError)) throw error;
}

test("other projects' container files are explained as they convert, to the last byte of each record", async () => {
  let explained = 0;
  for (const path of filesLike(/\.avro$/)) {
    const bytes = readFileSync(path);
    const converted = await convert('from=avro', bytes).catch(refusal);
    const explanation = await explain(context, { from: 'avro', limit: 5 }, { bytes }).catch(refusal);
    if (!converted) continue;
    const [file, ...records] = explanation.sections;
    expect(file.parts.at(-1).end, path).toBe(file.bytes.length);
    const lines = converted.bytes.toString().split('\n').slice(0, records.length);
    expect(
      records.map(({ json }) => json),
      path,
    ).toEqual(lines);
    for (const { parts, bytes, isCut } of records) {
      if (!isCut) expect(Math.max(0, ...parts.map(({ end }) => end)), path).toBe(bytes.length);
    }
    explained++;
  }
  expect(explained).toBeGreaterThan(50);
});

test("other projects' schemas all have a sample", async () => {
  let sampled = 0;
  for (const path of filesLike(/\.avsc$/)) {
    const schema = readFileSync(path, 'utf8');
    const isValid = await convert({ schema, to: 'avro' }, '', { type: 'application/x-ndjson' }).catch(refusal);
    if (!isValid) continue;
    const json = await sampleRecord(context, { schema }).catch((error) =>
      expect.unreachable(`${path}: ${error.message}`),
    );
    expect((await convert({ schema, to: 'avro' }, json, { type: 'application/json' })).records, path).toBe(1);
    sampled++;
  }
  expect(sampled).toBeGreaterThan(20);
});
