/** The child process of an `EngineProcess`. It passes messages to and from DuckDB's thread, and watches its own size. */
import { replyTo } from './engine.js';
import type { ProcessMessage } from './protocol.js';
import { EngineThread } from './thread.js';

const WATCH_EVERY_MS = 5;
/** A process that has kept more than this from a session takes no other. */
const MAX_KEPT_BYTES = 24 * 2 ** 20;

const thread = new EngineThread();
const memoryByScan = new Map<number, SharedArrayBuffer>();
let loadedBytes: number | undefined;
let maxGrowthBytes = 0;
let watch: NodeJS.Timeout | undefined;

/** An orderly exit would wait for DuckDB. */
function end(): void {
  process.kill(process.pid, 'SIGKILL');
}

function endIfGrownBy(bytes: number): void {
  if (loadedBytes !== undefined && process.memoryUsage.rss() - loadedBytes > bytes) end();
}

function tellParent(message: object): void {
  process.send?.(message, () => {});
}

function passBatch(scan: number, length: number, bytes?: Uint8Array): void {
  if (bytes === undefined) return void thread.send({ scan, length });
  const kept = memoryByScan.get(scan);
  const memory = kept && kept.byteLength >= length ? kept : new SharedArrayBuffer(2 * length);
  memoryByScan.set(scan, memory);
  Buffer.from(memory).fill(bytes, 0, length);
  thread.send({ scan, memory, length });
}

async function handle(message: ProcessMessage): Promise<void> {
  if ('maxGrowthBytes' in message) {
    ({ maxGrowthBytes } = message);
    watch = setInterval(() => endIfGrownBy(maxGrowthBytes), WATCH_EVERY_MS);
    return;
  }
  if ('scan' in message) return passBatch(message.scan, message.length, message.bytes);
  const { id, name, args } = message;
  const reply = await replyTo(id, () => thread.call(name, ...(args as [])));
  if (name === 'open' && 'result' in reply) loadedBytes ??= process.memoryUsage.rss();
  if (name === 'close') {
    clearInterval(watch);
    memoryByScan.clear();
    endIfGrownBy(MAX_KEPT_BYTES);
  }
  tellParent(reply);
}

thread.onRequest = tellParent;
process.on('message', handle).on('disconnect', end);
// A signal to the whole group asks the gateway to finish its requests, and this is one of them.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
