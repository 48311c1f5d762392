/** Reads dead letters back, in batches that one write can take. */

import { sumOf } from '../../base/lists.js';
import { scaledToMemory } from '../../base/memory-bounds.js';
import { DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import { findReading } from '../../dataset/commit-log/readings.js';
import type { DataFile } from '../../dataset/data-file.js';
import { type DatasetSnapshot, deadLetterTable } from '../../dataset/dataset-snapshot.js';
import { encodeScalar, type Origin } from '../../dataset/dead-letters.js';
import type { RecordSet } from '../../dataset/record-set.js';
import { planScan, runScan } from '../../dataset/scan/scan.js';
import { parseStoredSchema, STORED_LIMITS } from '../../dataset/stored-schema.js';
import { asBuffer } from '../../pipeline/bytes.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { type Field, withoutNull } from '../../schema/model.js';
import { framingShownBy } from '../framings/table.js';
import type { DatasetContext } from './declare.js';
import { type Reading, type ReadingOptions, replayOptionsOf } from './reading.js';

/** Letters are held in memory until their batches are given out, at the first of these. */
const MAX_HELD_BYTES = 32 * 1024 * 1024;
const MAX_HELD_LETTERS = 100_000;
const COLUMNS = ['rejectedAt', 'origin', 'reason', 'payload', 'key', 'headers', 'reading', 'metadata'];
/** The payload of such a letter is the text of a line, and not the message that the line was meant to hold. */
const UNDECODED_LINE = /^expected a line of (?:base64|hex)/;

export interface Letter {
  /** Its place in its file. */
  index: number;
  rejectedMs: number;
  payload: Buffer;
  metadata: Buffer;
  /** Its message's key did not decode, so its record would lack one. */
  hasBadKey: boolean;
  /** The topic and headers of a Kafka message, which can say what schema wrote it. */
  kafka?: { topic: string; headers: Record<string, Buffer>[] };
}

export interface LetterBatch {
  /** Either all or none of them are from Kafka. */
  letters: Letter[];
  /** Absent when it is not known how to read them. */
  options?: ReadingOptions;
  isText: boolean;
  /** The columns that each letter's `metadata` holds. */
  columns: readonly Field[];
}

interface StoredLetter {
  rejectedAt: string;
  origin: Origin;
  reason: string;
  payload: string;
  key: string | null;
  headers: { key: string; value: string }[];
  reading: string | null;
  metadata: string | null;
}

/** The letters of one file, or those of them that are `chosen`. */
export async function* letterBatches(
  context: DatasetContext,
  snapshot: DatasetSnapshot,
  file: DataFile,
  chosen: RecordSet | 'all',
  signal?: AbortSignal,
): AsyncGenerator<LetterBatch> {
  const batches = new Map<string, LetterBatch>();
  let heldBytes = 0;
  let heldLetters = 0;
  let next = 0;
  for await (const stored of storedLetters(file, signal)) {
    const index = next++;
    if (chosen !== 'all' && !chosen.has(index)) continue;
    const payload = Buffer.from(stored.payload, 'base64');
    const implied = stored.reading === null ? impliedBy(stored.origin, payload, snapshot) : undefined;
    const key = UNDECODED_LINE.test(stored.reason) ? '' : (stored.reading ?? implied?.key ?? '');
    const kafka = kafkaMessageOf(stored);
    const batchKey = `${kafka !== undefined} ${key}`;
    const batch = batches.get(batchKey) ?? (await emptyBatch(context, snapshot, key, implied));
    const metadata = implied?.metadata ?? Buffer.from(stored.metadata ?? '', 'base64');
    // The letters of 0.1.0 have no reading either, but they kept no key.
    const hasBadKey = stored.reading === null && stored.key !== null;
    batch.letters.push({ index, rejectedMs: Date.parse(stored.rejectedAt), payload, metadata, hasBadKey, kafka });
    batches.set(batchKey, batch);
    heldBytes += payload.length + metadata.length + sumOf(stored.headers, ({ value }) => value.length);
    if (heldBytes < scaledToMemory(MAX_HELD_BYTES) && ++heldLetters < MAX_HELD_LETTERS) continue;
    yield* batches.values();
    batches.clear();
    heldBytes = heldLetters = 0;
  }
  yield* batches.values();
}

async function* storedLetters(file: DataFile, signal?: AbortSignal): AsyncGenerator<StoredLetter> {
  const codec = { ...DEFAULT_CODEC_OPTIONS, limits: STORED_LIMITS };
  const scan = planScan(await deadLetterTable([file]), { columns: COLUMNS }, codec);
  for await (const { bytes, ends } of runScan(scan, 'json', { marksEnds: true, signal })) {
    for (const [row, end] of ends.entries()) yield JSON.parse(asBuffer(bytes).toString('utf8', ends[row - 1], end));
  }
}

function kafkaMessageOf({ origin, headers }: StoredLetter): Letter['kafka'] {
  if (origin.source !== 'kafka') return undefined;
  return {
    topic: String(origin.topic),
    headers: headers.map(({ key, value }) => ({ [key]: Buffer.from(value, 'base64') })),
  };
}

async function emptyBatch(
  { datasets, limits }: DatasetContext,
  { row, declaration }: DatasetSnapshot,
  key: string,
  implied: ImpliedReading | undefined,
): Promise<LetterBatch> {
  const text = implied ? undefined : await findReading(datasets.storage.catalog.db, row, key);
  const reading = text === undefined ? implied?.reading : (JSON.parse(text) as Reading);
  if (key === '' || !reading) return { letters: [], isText: false, columns: [] };
  const columns = reading.metadata ? parseStoredSchema(reading.metadata).fields : (implied?.columns ?? []);
  return { letters: [], options: await replayOptionsOf(reading, declaration, limits), isText: reading.isText, columns };
}

interface ImpliedReading {
  key: string;
  reading: Reading;
  columns: Field[];
  metadata: Buffer;
}

/**
 * The dead letters of 0.1.0 and of `serdegate write` have no reading. JSON and framed messages describe themselves, and
 * a broker's message is in the dataset's format. Other bytes may be a row of CSV or a record of some container.
 */
function impliedBy(origin: Origin, payload: Buffer, { schema }: DatasetSnapshot): ImpliedReading | undefined {
  const isFromBroker = origin.source !== 'request' && origin.source !== 'file';
  const isText = /^\uFEFF?[ \t]*\{/.test(payload.toString('utf8', 0, 64));
  if (payload.length === 0 || !(isText || isFromBroker || framingShownBy(payload))) return undefined;
  // The origin has the values of some metadata columns, such as `_offset`.
  const known = Object.entries(isFromBroker ? origin : {}).flatMap(([name, value]) => {
    const field = fieldNamed(schema, `_${name}`);
    const type = field && withoutNull(field.type);
    const fits = typeof value === 'string' ? type?.kind === 'string' : type?.kind === 'int' || type?.kind === 'long';
    return field && type && fits ? { column: { name: field.name, type }, value } : [];
  });
  const columns = known.map(({ column }) => column);
  return {
    key: `${isText} ${columns.map(({ name }) => name)}`,
    reading: { options: { from: isText ? 'json' : undefined, unrelatedPayloads: !isText }, isText },
    columns,
    metadata: Buffer.concat(known.flatMap(({ value }) => encodeScalar(value))),
  };
}
