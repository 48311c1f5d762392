import { deepStrictEqual } from 'node:assert';
import { isInteger, isSafeNumber, parse } from 'lossless-json';
import type { Cell } from './cells.js';
import { decoderFor } from './peer/convert.js';

const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/**
 * Throws unless two sides' outputs hold the same records. Avro messages must match byte for byte. JSON, Protobuf and
 * containers have more than one right spelling, so they are compared by value.
 */
export async function assertSameAnswer(cell: Cell, ours: Buffer, theirs: Buffer, batch = true): Promise<void> {
  if (ours.length > 0 && ours.equals(theirs)) return;
  const [actual, expected] = [await recordsIn(cell, ours, batch), await recordsIn(cell, theirs, batch)];
  try {
    deepStrictEqual(actual.length, expected.length);
    for (const [at, record] of expected.entries()) deepStrictEqual(actual[at], record);
  } catch (cause) {
    throw new Error('The answers differ', { cause });
  }
}

/** Checks a batch. Where the peer is known to be wrong, ours must be exact, and the fault is returned as a note. */
export async function checkBatch(cell: Cell, ours: Buffer, peers: Buffer): Promise<string | undefined> {
  const { peerFault } = cell.shape;
  if (!peerFault || (cell.route.source ?? cell.route.target) !== 'avro') {
    await assertSameAnswer(cell, ours, peers);
    return undefined;
  }
  await assertSameAnswer(cell, ours, await cell.exactOutput());
  return assertSameAnswer(cell, ours, peers).then(
    () => undefined,
    () => peerFault,
  );
}

async function recordsIn({ conversion: { to, target } }: Cell, output: Buffer, batch: boolean): Promise<unknown[]> {
  if (to === 'avro') return [output];
  if (to === 'json') return output.toString().trimEnd().split('\n').map(parseExactly);
  const decoder = await decoderFor({ from: to, to: 'json', sources: [target!] });
  if (!batch) return [decoder.one!(output)];
  const records: object[] = [];
  await decoder.batch(output, (record) => records.push(JSON.parse(JSON.stringify(record))));
  return records;
}

function parseExactly(line: string): unknown {
  return parse(
    line,
    (_key, value) => (typeof value === 'string' && INSTANT.test(value) ? new Date(value) : value),
    (digits) => (isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits)),
  );
}
