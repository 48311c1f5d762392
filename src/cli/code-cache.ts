/**
 * Loads the build's CommonJS chunks with V8's code cache, since compiling them is most of a short command's time. Node's
 * own cache needs Node 22. The cache lies beside the chunks, so only those who may change the code can change it.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

const require = createRequire(import.meta.filename);
const folder = dirname(import.meta.filename);
const chunks = new Map<string, { exports: object }>();
const uncached = new Set<{ path: string; script: Script; tag: string }>();
export const SHORT_COMMANDS = ['convert', 'read', 'write'];
const owner = ownerOf(process.argv.slice(2));
/** Each takes about a millisecond to load, and a short command may never call it. */
const SELDOM_USED =
  /^node:(child_process|crypto|fs\/promises|net|stream(\/.*)?|timers\/promises|v8|worker_threads|zlib)$/;
const lazyModules = new Map<string, object>();

/** A cache has only the functions that its first run called, so each short command has one for each pair of formats. */
function ownerOf([command = '', ...args]: string[]): string {
  if (!SHORT_COMMANDS.includes(command) || args.includes('--help') || args.includes('-h')) return 'others';
  const formats = new Set(args.flatMap((arg) => /(avro|csv|json|parquet|protobuf)$/.exec(arg)?.[1] ?? []));
  return [command, ...formats].slice(0, 3).join('-');
}

export function runCommand(id: string): void {
  // Asking Node would load its streams.
  Object.assign(loadOnFirstUse('node:worker_threads'), { isMainThread: true, threadId: 0 });
  loadChunk(id);
}

/** `id` is a chunk's path from this folder. Packages and Node's own modules are loaded by Node, some only on first use. */
export function loadChunk(id: string): unknown {
  if (SELDOM_USED.test(id)) return loadOnFirstUse(id);
  // Node applies source maps only to what it has loaded itself.
  if (!id.startsWith('./') || id === './code-cache.cjs' || process.sourceMapsEnabled) return require(id);
  let chunk = chunks.get(id);
  if (chunk === undefined) {
    chunk = { exports: {} };
    chunks.set(id, chunk);
    const filename = join(folder, id);
    compile(id, filename).runInThisContext()(chunk.exports, loadChunk, chunk, filename, folder);
  }
  return chunk.exports;
}

/** Each member passes the proxy only once. */
function loadOnFirstUse(id: string): object {
  const members =
    lazyModules.get(id) ?? Object.create(new Proxy({}, { get: (_, name) => (members[name] = require(id)[name]) }));
  lazyModules.set(id, members);
  return members;
}

function compile(id: string, filename: string): Script {
  const tag = engineTag();
  // V8 checks only the source's length. A chunk's name has a hash of what was built, and its time shows a later edit.
  const path = join(folder, 'cache', `${id.slice(2)}-${owner}-${statSync(filename).mtimeMs}-${tag}`);
  const cachedData = unlessFailing(() => readFileSync(path));
  const wrapped = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'latin1')}\n})`;
  const script = new Script(wrapped, { filename, cachedData });
  if (cachedData === undefined || script.cachedDataRejected) uncached.add({ path, script, tag });
  return script;
}

/** The start of any cache stands for V8's version and flags. `cachedDataVersionTag` would load Node's streams. */
function engineTag(): string {
  return new Script('').createCachedData().toString('hex', 4, 16);
}

/**
 * Saves the chunks that had no cache, with the functions that have run so far. It passes over those that were
 * loaded under other flags of V8's. An install that cannot be written to goes without.
 */
export function saveCodeCache(): void {
  // A run that failed has called too few.
  if (process.exitCode) return;
  unlessFailing(() => {
    for (const chunk of uncached) {
      const { path, script, tag } = chunk;
      if (tag !== engineTag()) continue;
      uncached.delete(chunk);
      const draft = `${path}.${crypto.randomUUID()}`;
      mkdirSync(dirname(path), { recursive: true });
      try {
        writeFileSync(draft, script.createCachedData(), { flush: true });
        renameSync(draft, path);
      } finally {
        rmSync(draft, { force: true });
      }
    }
  });
}

function unlessFailing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
