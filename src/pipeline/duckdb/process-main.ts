/** The child process of an `EngineProcess`. It passes messages to and from DuckDB's thread, and watches its own size. */
import { residentBytes, residentDataBytes } from '../resident-data.js';
import { noteGarbage } from './collect.js';
import { replyTo } from './engine.js';
import { GROWN_SIGNAL, NO_ROOM_SIGNAL, type ProcessBounds, type ProcessMessage } from './protocol.js';
import { EngineThread } from './thread.js';

const WATCH_EVERY_MS = 5;
/** A process that has kept more than this from a session takes no other. */
const MAX_KEPT_BYTES = 24 * 2 ** 20;
/** The rest of `memory` is for what the processes take between two looks. */
const MAX_USED_SHARE = 0.92;

const thread = new EngineThread();
let loadedBytes: number | undefined;
let watch: NodeJS.Timeout | undefined;

/** An orderly exit would wait for DuckDB. */
function end(): void {
  process.kill(process.pid, GROWN_SIGNAL);
}

/** Where the system tells them apart, the code that a query pages in does not count. */
function ownBytes(): number {
  return residentDataBytes(process.pid) || residentBytes();
}

function endIfGrownBy(bytes: number): void {
  if (loadedBytes !== undefined && ownBytes() - loadedBytes > bytes) end();
}

function keepWithin({ maxGrowthBytes, memoryBytes }: ProcessBounds): void {
  endIfGrownBy(maxGrowthBytes);
  if (Number.isFinite(memoryBytes) && residentDataBytes(process.ppid) > memoryBytes * MAX_USED_SHARE)
    process.kill(process.pid, NO_ROOM_SIGNAL);
}

function tellParent(message: object): void {
  process.send?.(message, () => {});
}

async function handle(message: ProcessMessage): Promise<void> {
  if ('maxGrowthBytes' in message) {
    watch = setInterval(() => keepWithin(message), WATCH_EVERY_MS);
    return;
  }
  if ('scan' in message) {
    thread.send(message);
    return noteGarbage(message.length);
  }
  const { id, name, args } = message;
  const reply = await replyTo(id, () => thread.call(name, ...(args as [])));
  if (name === 'open' && 'result' in reply) loadedBytes ??= ownBytes();
  if (name === 'close') {
    clearInterval(watch);
    endIfGrownBy(MAX_KEPT_BYTES);
  }
  tellParent(reply);
  if ('result' in reply && typeof reply.result === 'string') noteGarbage(reply.result.length);
}

thread.onRequest = tellParent;
process.on('message', handle).on('disconnect', end);
// A signal to the whole group asks the gateway to finish its requests, and this is one of them.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
