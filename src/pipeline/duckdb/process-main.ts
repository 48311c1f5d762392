/** The child process of an `EngineProcess`. It passes messages to and from DuckDB's thread, and watches its own size. */
import { residentDataBytes } from '../resident-data.js';
import { replyTo } from './engine.js';
import { type Batch, GROWN_SIGNAL, NO_ROOM_SIGNAL, type ProcessBounds, type ProcessMessage } from './protocol.js';
import { EngineThread } from './thread.js';

const WATCH_EVERY_MS = 5;
/** A process that has kept more than this from a session takes no other. */
const MAX_KEPT_BYTES = 24 * 2 ** 20;
/** The rest of `memory` is for what the processes take between two looks. */
const MAX_USED_SHARE = 0.95;
const MAX_GARBAGE_BYTES = 2 ** 20;

const thread = new EngineThread();
let loadedBytes: number | undefined;
let garbageBytes = 0;
let watch: NodeJS.Timeout | undefined;

/** An orderly exit would wait for DuckDB. */
function end(): void {
  process.kill(process.pid, GROWN_SIGNAL);
}

function endIfGrownBy(bytes: number): void {
  if (loadedBytes !== undefined && process.memoryUsage.rss() - loadedBytes > bytes) end();
}

function keepWithin({ maxGrowthBytes, memoryBytes }: ProcessBounds): void {
  endIfGrownBy(maxGrowthBytes);
  if (Number.isFinite(memoryBytes) && residentDataBytes(process.ppid) > memoryBytes * MAX_USED_SHARE)
    process.kill(process.pid, NO_ROOM_SIGNAL);
}

function tellParent(message: object): void {
  process.send?.(message, () => {});
}

function passBatch(batch: Batch): void {
  thread.send(batch);
  // Each batch leaves copies, and too few objects are made here to set off a collection.
  garbageBytes += batch.length;
  if (garbageBytes < MAX_GARBAGE_BYTES) return;
  garbageBytes = 0;
  setImmediate(() => gc?.({ type: 'minor' }));
}

async function handle(message: ProcessMessage): Promise<void> {
  if ('maxGrowthBytes' in message) {
    watch = setInterval(() => keepWithin(message), WATCH_EVERY_MS);
    return;
  }
  if ('scan' in message) return passBatch(message);
  const { id, name, args } = message;
  const reply = await replyTo(id, () => thread.call(name, ...(args as [])));
  if (name === 'open' && 'result' in reply) loadedBytes ??= process.memoryUsage.rss();
  if (name === 'close') {
    clearInterval(watch);
    endIfGrownBy(MAX_KEPT_BYTES);
  }
  tellParent(reply);
}

thread.onRequest = tellParent;
process.on('message', handle).on('disconnect', end);
// A signal to the whole group asks the gateway to finish its requests, and this is one of them.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
