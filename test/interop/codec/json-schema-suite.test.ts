/** The official JSON Schema test suite: every required case, and the optional ones on large numbers. */

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { GatewayError } from '../../../src/base/errors.js';
import { createConverter, packPayloads, parseSchema, unpackPayloads } from '../../../src/index.js';
import { parseJson, toJsonText } from '../../../src/schema/avro/json.js';
import { corpusFolder } from '../support/programs.js';
import exceptions from './json-schema-exceptions.json' with { type: 'json' };

const SUITE = join(corpusFolder(), 'json-schema');
const DRAFTS = {
  draft4: 'http://json-schema.org/draft-04/schema#',
  draft6: 'http://json-schema.org/draft-06/schema#',
  draft7: 'http://json-schema.org/draft-07/schema#',
  'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
};

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));

/** What the suite expects a server to give. Here they are references, and nothing is fetched. */
function remotesFor(draft: string) {
  return filesUnder(join(SUITE, 'remotes'))
    .filter((name) => name.startsWith(draft) || !/^(draft|v1)/.test(name))
    .map((name) => ({
      name: `http://localhost:1234/${name}`,
      source: { format: 'json' as const, text: readFileSync(join(SUITE, 'remotes', name), 'utf8'), references: [] },
    }));
}

const converter = createConverter({});

async function convertOne(options, payload: Buffer): Promise<Buffer | GatewayError> {
  try {
    return unpackPayloads((await converter.convertPayloads(options, packPayloads([payload]))).payloads)[0]!;
  } catch (error) {
    if (error instanceof GatewayError && error.category === 'invalid') return error;
    throw error;
  }
}

describe.each(Object.entries(DRAFTS))('%s', (draft, $schema) => {
  const references = remotesFor(draft);
  // Draft 6 is draft 7 without conditionals, so it takes the other cases of that.
  const isDerived = draft === 'draft6';
  const folder = join(SUITE, 'tests', isDerived ? 'draft7' : draft);
  test.each(filesUnder(folder).filter((file) => !isDerived || file !== 'if-then-else.json'))('%s', async (file) => {
    const written = readFileSync(join(folder, file), 'utf8');
    const groups = parseJson(isDerived ? written.replace(/(draft-?0?)7/g, '$16') : written) as {
      description: string;
      schema: boolean | object;
      tests: { description: string; data: unknown; valid: boolean }[];
    }[];
    const wrong: string[] = [];
    for (const group of groups) {
      const text = toJsonText(typeof group.schema === 'boolean' ? group.schema : { $schema, ...group.schema });
      if (isDerived && /"(if|then|else)":/.test(text)) continue;
      const schema = parseSchema({ format: 'json', text, references });
      for (const { description, data, valid } of group.tests) {
        const json = Buffer.from(toJsonText(data));
        const printed = await convertOne({ from: 'json', schema }, json);
        if (Buffer.isBuffer(printed) !== valid) wrong.push(`${draft}/${file}: ${group.description}: ${description}`);
        const avro = await convertOne({ from: 'json', to: 'avro', schema }, json);
        if (!Buffer.isBuffer(printed)) {
          expect(avro).toEqual(printed);
          continue;
        }
        expect(printed).toEqual(json);
        // The mapped schema holds every valid value, except one that is no object where the schema is written for objects.
        if (!Buffer.isBuffer(avro)) {
          expect(avro.detail).toContain('only an object has columns');
          continue;
        }
        const back = await convertOne({ from: 'avro', framing: 'raw', schema }, avro);
        expect(JSON.parse(String(back)), `${group.description}: ${description}`).toEqual(JSON.parse(String(json)));
      }
    }
    const excepted = (exceptions as { case: string; reason: string }[]).map((exception) => exception.case);
    expect(wrong).toEqual(excepted.filter((name) => name.startsWith(`${draft}/${file}:`)));
  });
});
