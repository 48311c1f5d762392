/**
 * Loads the build's CommonJS chunks with V8's code cache, since compiling them is most of a short command's time. Node's
 * own cache needs Node 22. The cache lies beside the chunks, so only those who may change the code can change it.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

const require = createRequire(import.meta.url);
const folder = dirname(import.meta.filename);
const chunks = new Map<string, { exports: object }>();
const uncached: { path: string; script: Script; tag: number }[] = [];
/** A cache has only the functions that its first run called, so each short command has its own. */
const owner = ['convert', 'read', 'write'].find((command) => command === process.argv[2]) ?? 'others';
/** Each takes about a millisecond to load, and most commands never call it. */
const SELDOM_USED = ['node:crypto', 'node:net', 'node:child_process'];

/** `id` is a chunk's path from this folder. Packages and Node's own modules are loaded by Node, some only on first use. */
export function loadChunk(id: string): unknown {
  if (SELDOM_USED.includes(id)) return loadOnFirstUse(id);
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
  const members = Object.create(new Proxy({}, { get: (_, name) => (members[name] = require(id)[name]) }));
  return members;
}

function compile(id: string, filename: string): Script {
  const source = readFileSync(filename);
  // It stands for V8's version and flags, and the processor's features.
  const tag = cachedDataVersionTag();
  // V8 checks a cache against no more of the source than its length.
  const path = join(folder, 'cache', `${id.slice(2)}-${owner}-${crc32(source)}-${tag}`);
  const cachedData = unlessFailing(() => readFileSync(path));
  const wrapped = `(function (exports, require, module, __filename, __dirname) {${source.toString('latin1')}\n})`;
  const script = new Script(wrapped, { filename, cachedData });
  if (cachedData === undefined || script.cachedDataRejected) uncached.push({ path, script, tag });
  return script;
}

/**
 * Saves the chunks that had no cache, with the functions that have run so far. Call it before a flag of V8's changes. An
 * install that cannot be written to goes without.
 */
export function saveCodeCache(): void {
  unlessFailing(() => {
    for (const { path, script, tag } of uncached.splice(0)) {
      if (tag !== cachedDataVersionTag()) continue;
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
