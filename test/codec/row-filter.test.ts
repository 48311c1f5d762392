import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { compileFilter, EQUAL, GREATER, LESS } from '../../src/codec/dataset/row-filter.js';
import { compileReader } from '../../src/codec/plan.js';
import { loadInput, readRecord } from '../../src/codec/transcode.js';
import { codecOptions } from '../../src/gateway/convert/codec-options.js';

test.each([
  ['or', EQUAL],
  ['and', LESS | GREATER],
] as const)('a list of 2,000 values joined by %s finds each, and looks at no more than 11', (op, accepts) => {
  const seen = new Set();
  class Watched extends Uint8Array {
    get length() {
      seen.add(this);
      return super.length;
    }
  }
  const terms = Array.from({ length: 2000 }, (_, index) => {
    const constant = { kind: 'bytes', value: new Watched(Buffer.from(`v${2 * index}`)) } as const;
    return { op: 'compare' as const, fields: [0], accepts, constant };
  });
  const type = { kind: 'record', name: 'R', fields: [{ name: 'text', type: { kind: 'string' } }] } as never;
  const reader = compileReader('json', type, codecOptions({}, DEFAULT_LIMITS));
  const passes = compileFilter(reader.node, { op, terms });
  for (let value = 0; value < 4000; value++) {
    const json = Buffer.from(`{"text":"v${value}"}`);
    loadInput(json);
    readRecord(reader, 0, json.length);
    seen.clear();
    expect(passes()).toBe((value % 2 === 0) === (op === 'or'));
    expect(seen.size).toBeGreaterThan(0);
    expect(seen.size).toBeLessThanOrEqual(11);
  }
});
