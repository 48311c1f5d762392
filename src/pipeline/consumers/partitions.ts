import { threadId } from 'node:worker_threads';
import { GatewayError } from '../../base/errors.js';
import { partitionFolderName } from '../../base/folder-names.js';
import { quote } from '../../base/hints.js';
import type { PartitionKey } from '../../codec/dataset/partition-column.js';
import { Partitioner } from '../../codec/dataset/partition-key.js';
import { compileRecordCheck, type RecordCheck } from '../../codec/dataset/record-check.js';
import { SortedOutput, type SortedRecords } from '../../codec/dataset/sorted-output.js';
import { compileTrailerReader } from '../../codec/dataset/trailer.js';
import { type CodecOptions, compileWriter, compileWriterVia } from '../../codec/plan.js';
import { compilePreparation, type Preparation } from '../../codec/protect/prepare.js';
import { Rescue } from '../../codec/protect/rescue.js';
import { outputLength, writeByte, writeBytes, writeRecord } from '../../codec/transcode.js';
import type { RecordType } from '../../schema/model.js';
import { zigzagBytes } from '../bytes.js';
import { allocate } from '../memory.js';
import type { Consumer } from './consumer.js';

const MAX_NAME_BYTES = 255;
/** With the dataset's and the file's names, this stays within the 1024 bytes of an S3 key. */
const MAX_FOLDER_BYTES = 700;
const MAX_PARTITIONERS_PER_TYPE = 32;
const NULL_BRANCH = 0;
const BYTES_BRANCH = 2;

export interface PartitionSettings {
  timeZone: string;
  /** What `_ingest_time` stands for, as seconds since 1970. */
  ingestSeconds: number;
  /** The Avro of further columns for every record. With `ends`, that of payload `i` of a list ends at `ends[i]`. */
  trailers?: { bytes: Uint8Array; ends?: Uint32Array };
}

export interface PartitionTarget {
  schemaId: string;
  /** What comes before all else. If it has a `record`, the rest describes that in place of the source. */
  preparation?: Preparation;
  /** The fields that the files take from a record. */
  type: RecordType;
  /** All of a Protobuf message's fields, where the files take only some: those in folders are not lost. */
  via?: RecordType;
  /** `repeat` is the index of a field that gives the column's value too, and must agree. */
  keys: (PartitionKey & { column: string; repeat?: number })[];
  /** The columns that follow each record's own, if any do. */
  trailing?: RecordType;
  /** Equal for equal `keys` of one source. */
  keysId: string;
  /** Whether `_rescued_data` follows the fields. */
  rescues: boolean;
  /** Where the dataset's columns do not hold every value of these fields. */
  check?: RecordCheck;
}

/** Avro records, in a bucket for each partition and schema. Now and then one has two, in the order of their records. */
export interface PartitionedRecords extends SortedRecords {
  /** A line for each bucket: the schema's id, a slash and the folder. */
  names: string;
  /** On one `thread`, an id always stands for the same name, so thousands of them need not be read again and again. */
  ids: Int32Array;
  thread: number;
  /** Records that failed `where`. */
  skipped: number;
  /** Records with something in `_rescued_data`. */
  rescued: number;
}

interface Partition {
  name: string;
  id: number;
  /** The last pass that had records for it, and its bucket there. */
  pass: number;
  bucket: number;
}

const partitioners = new WeakMap<RecordType, Map<string, Partitioner<Partition>>>();
let lastId = 0;
let lastPass = 0;

export function partitionsConsumer(
  { timeZone, ingestSeconds, trailers }: PartitionSettings,
  codec: CodecOptions,
): Consumer<PartitionTarget, PartitionedRecords> {
  let output: SortedOutput;
  let pass: number;
  // An empty list would change its kind at its first name, for which V8 discards the optimised record loop.
  let names: string;
  let ids: number[];
  let skipped: number;
  let rescued: number;
  return {
    begin() {
      output = new SortedOutput();
      pass = ++lastPass;
      names = '';
      ids = [];
      skipped = 0;
      rescued = 0;
    },
    bind({ type: read }, target) {
      const { preparation } = target;
      const prepare = preparation && compilePreparation(read, preparation, codec);
      const type = preparation?.record ?? (read as RecordType);
      const isMessage = read.kind === 'record' && read.protobuf !== undefined;
      const rescue = isMessage ? new Rescue(read, codec, type !== read) : undefined;
      const writer = target.via
        ? compileWriterVia('avro', type, target.via, target.type, codec)
        : compileWriter('avro', type, target.type, codec);
      const partitioner = partitionerFor(type, target, timeZone);
      const check = target.check && compileRecordCheck(type, target.check, codec);
      const rows = target.trailing && trailers;
      const readTrailer = target.keys.some((key) => key.isTrailing)
        ? compileTrailerReader(target.trailing!)
        : undefined;
      return (bytes, start, end, index) => {
        if (rescue !== undefined) rescue.discard();
        if (prepare !== undefined && !prepare()) {
          skipped++;
          return;
        }
        if (check !== undefined) check();
        const trailer = rows?.bytes.subarray(rows.ends?.[index - 1] ?? 0, rows.ends?.[index]);
        const partition = partitioner.partitionOfRecord(ingestSeconds, readTrailer?.(trailer!));
        const mark = outputLength();
        writeRecord(writer);
        const payload = rescue?.payload(bytes, start, end);
        if (target.rescues) writeRescued(payload);
        if (trailer) writeBytes(trailer);
        if (partition.pass !== pass) {
          partition.pass = pass;
          partition.bucket = ids.push(partition.id) - 1;
          names += `${partition.name}\n`;
        }
        output.take(mark, partition.bucket);
        if (payload !== undefined) rescued++;
      };
    },
    heldBytes: () => output.heldBytes,
    finish() {
      const { bytes, counts, ends } = output.finish(ids.length, allocate(output.heldBytes));
      return {
        bytes,
        counts,
        ends,
        names,
        ids: new Int32Array(ids),
        thread: threadId,
        skipped,
        rescued,
      };
    },
  };
}

function writeRescued(payload: Uint8Array | undefined): void {
  writeByte(payload ? BYTES_BRANCH : NULL_BRANCH);
  if (!payload) return;
  for (const byte of zigzagBytes(payload.length)) writeByte(byte);
  writeBytes(payload);
}

function partitionerFor(
  type: RecordType,
  { keys, keysId, schemaId, trailing }: PartitionTarget,
  timeZone: string,
): Partitioner<Partition> {
  const ofType = partitioners.get(type) ?? new Map<string, Partitioner<Partition>>();
  const id = `${timeZone} ${keysId} ${schemaId}`;
  let partitioner = ofType.get(id);
  if (!partitioner) {
    const repeats = keys.flatMap(({ repeat, column, timeZone: zone }) =>
      repeat === undefined ? [] : { fields: [repeat], path: column, timeZone: zone, isOnlyCopy: false },
    );
    const describe = (values: (string | null)[]): Partition => ({
      name: `${schemaId}/${folderOfValues(keys, values)}`,
      id: ++lastId | 0,
      pass: 0,
      bucket: 0,
    });
    partitioner = new Partitioner(type, [...keys, ...repeats], timeZone, describe, trailing);
    if (ofType.size === MAX_PARTITIONERS_PER_TYPE) ofType.clear();
    partitioners.set(type, ofType.set(id, partitioner));
  }
  return partitioner;
}

function folderOfValues(keys: PartitionTarget['keys'], values: (string | null)[]): string {
  let folder = '';
  const repeated = values.slice(keys.length);
  for (const [index, { column, path, repeat }] of keys.entries()) {
    const value = values[index] ?? null;
    const given = repeat === undefined ? value : repeated.shift();
    if (given !== value) {
      const found = `\`${path}\` gives this partition column ${quote(String(value))}, not ${quote(String(given))}`;
      throw new GatewayError('invalid_value', `${found}; leave the field out, or rename it`, { path: column });
    }
    const name = partitionFolderName(column, value);
    folder = folder === '' ? name : `${folder}/${name}`;
    if (Buffer.byteLength(name) > MAX_NAME_BYTES || Buffer.byteLength(folder) > MAX_FOLDER_BYTES) {
      const limits = `${MAX_NAME_BYTES} bytes a folder and ${MAX_FOLDER_BYTES} in all, after escaping`;
      throw new GatewayError('invalid_value', `${quote(String(value))} is too long to name a partition (${limits})`, {
        path,
      });
    }
  }
  return folder;
}
