/** The table function, which copies column buffers into DuckDB's vectors. Its callbacks cannot await, so they block. */
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import type { DuckDBTableFunction } from '@duckdb/node-api';
import type { DataChunk, Vector } from '@duckdb/node-bindings';
import { childTypesOf, HEADER_BYTES, MAX_INLINE_BYTES, type SqlType, STRING_BYTES } from '../../codec/columns/chunk.js';
import { type Driver, toDuckDbType } from './driver.js';
import { type BatchRequest, type EngineData, type ResultShape, SCAN_FUNCTION, type SharedBatch } from './protocol.js';

/** Reading ahead starts after so many, since a `LIMIT` often needs just one. */
const BATCHES_ON_DEMAND = 2;

const { batches, batchCount } = workerData as EngineData;
/** Those that came while another scan was waited for. */
const arrived = new Map<number, SharedBatch>();
let scansStarted = 0;

function awaitBatch(scan: number): SharedBatch {
  for (;;) {
    const seen = Atomics.load(batchCount, 0);
    for (let next = receiveMessageOnPort(batches); next; next = receiveMessageOnPort(batches))
      arrived.set(next.message.scan, next.message);
    const batch = arrived.get(scan);
    if (batch && arrived.delete(scan)) return batch;
    Atomics.wait(batchCount, 0, seen);
  }
}

/** Drops the batches that were read ahead for scans that DuckDB left. */
export function forgetBatches(): void {
  while (receiveMessageOnPort(batches));
  arrived.clear();
}

class Scan {
  private readonly request: BatchRequest;
  private readonly types: SqlType[];
  /** DuckDB does not copy from shared memory. */
  private memory = Buffer.alloc(0);
  private position = 0;
  private length = 0;
  private batchesTaken = 0;
  private hasEnded = false;

  constructor(
    private readonly bindings: Driver['bindings'],
    table: number,
    { types }: ResultShape,
    columns: number[],
  ) {
    this.request = { scan: scansStarted++, table, columns };
    this.types = columns.map((index) => types[index]!);
  }

  /** Fills DuckDB's chunk with the next of ours. It stays empty at the end. */
  fill(chunk: DataChunk): void {
    if (this.position === this.length && !this.hasEnded) this.takeBatch();
    if (this.hasEnded) return;
    const rows = this.memory.readInt32LE(this.position);
    this.position += HEADER_BYTES;
    for (const [index, type] of this.types.entries())
      this.copy(type, this.bindings.data_chunk_get_vector(chunk, index));
    this.bindings.data_chunk_set_size(chunk, rows);
  }

  private takeBatch(): void {
    if (this.batchesTaken < BATCHES_ON_DEMAND) parentPort!.postMessage(this.request);
    const { memory, length } = awaitBatch(this.request.scan);
    if (length < 0) throw new Error('the scan failed');
    this.hasEnded = memory === undefined;
    if (memory === undefined) return;
    if (this.memory.length < length) this.memory = Buffer.allocUnsafeSlow(memory.byteLength);
    this.memory.fill(new Uint8Array(memory, 0, length), 0, length);
    this.position = 0;
    this.length = length;
    if (++this.batchesTaken >= BATCHES_ON_DEMAND) parentPort!.postMessage(this.request);
  }

  private copy(type: SqlType, vector: Vector): void {
    const { bindings, memory, position } = this;
    const buffer = memory.buffer as ArrayBuffer;
    const validity = position + HEADER_BYTES;
    const data = validity + memory.readInt32LE(position + 4);
    const heap = data + memory.readInt32LE(position + 8);
    this.position = heap + memory.readInt32LE(position + 12);
    if (this.position > heap) this.placeHeap(vector, data, heap);
    if (heap > data) bindings.copy_data_to_vector(vector, 0, buffer, data, heap - data);
    if (data > validity) {
      bindings.vector_ensure_validity_writable(vector);
      bindings.copy_data_to_vector_validity(vector, 0, buffer, validity, data - validity);
    }
    if (type.valueType) {
      const items = memory.readInt32LE(this.position);
      bindings.list_vector_reserve(vector, items);
      this.copy(childTypesOf(type)[0]!, bindings.list_vector_get_child(vector));
      bindings.list_vector_set_size(vector, items);
    }
    for (const [index, entry] of type.entryTypes?.entries() ?? [])
      this.copy(entry, bindings.struct_vector_get_child(vector, index));
  }

  /**
   * Gives the vector all its long strings as one, and turns their offsets into addresses within that one. A call for
   * each string would take longer than all else that happens to it.
   */
  private placeHeap(vector: Vector, data: number, heap: number): void {
    const { bindings, memory } = this;
    bindings.vector_assign_string_element_len(vector, 0, memory.subarray(heap, this.position));
    const whole = Buffer.from(bindings.vector_get_data(vector, STRING_BYTES));
    if (whole.readInt32LE(0) !== this.position - heap) throw new Error('DuckDB did not take the text of a column');
    const [low, high] = [whole.readUInt32LE(8), whole.readUInt32LE(12)];
    const view = new DataView(memory.buffer);
    for (let at = data; at < heap; at += STRING_BYTES) {
      if (view.getInt32(at, true) <= MAX_INLINE_BYTES) continue;
      const address = low + view.getInt32(at + 8, true);
      view.setUint32(at + 8, address, true);
      view.setUint32(at + 12, address > 0xffffffff ? high + 1 : high, true);
    }
  }
}

export function createTableFunction({ api, bindings }: Driver, tables: readonly ResultShape[]): DuckDBTableFunction {
  return api.DuckDBTableFunction.create({
    name: SCAN_FUNCTION,
    parameterTypes: [api.INTEGER],
    supportsProjectionPushdown: true,
    bindFunction(info) {
      const table = Number(info.getParameter(0) ?? -1);
      const { names, types } = tables[table] ?? {};
      if (!names || !types) return info.setError(`there is no table ${table}`);
      for (const [index, name] of names.entries()) info.addResultColumn(name, toDuckDbType(api, types[index]!));
      info.setBindData({ table });
    },
    initFunction(info) {
      const { table } = info.bindData as { table: number };
      info.setInitData(new Scan(bindings, table, tables[table]!, info.getColumnIndexes()));
    },
    mainFunction: (info, { chunk }) => (info.initData as Scan).fill(chunk),
  });
}
