import { accessSync, chmodSync, constants, lstatSync, renameSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { bufferPool } from '../../pipeline/buffer-pool.js';
import { Spool } from '../../pipeline/spool.js';
import { removeOnExit } from '../remove-on-exit.js';

/** A file beside the output, and the name and mode that it takes once it is whole. */
interface Draft {
  path: string;
  finalPath: string;
  mode: number;
}

/** There is no draft where replacing the file would differ from writing to it: a link, a device, another user's file. */
function draftFor(finalPath: string): Draft | undefined {
  const existing = lstatSync(finalPath, { throwIfNoEntry: false });
  if (existing && !(existing.isFile() && existing.nlink === 1 && existing.uid === process.getuid?.())) return undefined;
  try {
    accessSync(dirname(finalPath), constants.W_OK);
    if (existing) accessSync(finalPath, constants.W_OK);
  } catch {
    return undefined;
  }
  const path = removeOnExit(join(dirname(finalPath), `.serdegate-${Math.random().toString(36).slice(2)}.partial`));
  return { path, finalPath, mode: existing?.mode ?? 0o666 & ~process.umask() };
}

/** The `--out` file, or standard output. It is touched only for a complete output, so it may be the input. */
export class OutputFile {
  readonly #draft?: Draft;

  constructor(private readonly path: string | undefined) {
    this.#draft = path === undefined ? undefined : draftFor(path);
  }

  /** Where a large output may be spooled so that it needs no copy, only a new name. */
  get spoolFile(): string | undefined {
    return this.#draft?.path;
  }

  async write(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const spool = new Spool(undefined, { path: this.spoolFile, ownsChunks: true });
    for await (const chunk of chunks) await spool.write(chunk);
    await this.deliver(spool.finish());
  }

  async deliver(output: Buffer | Readable): Promise<void> {
    const draft = this.#draft;
    if (draft === undefined) return writeInPlace(this.path, Buffer.isBuffer(output) ? [output] : output);
    if (Buffer.isBuffer(output)) writeFileSync(draft.path, output, { mode: 0o600 });
    else output.destroy();
    chmodSync(draft.path, draft.mode);
    renameSync(draft.path, draft.finalPath);
  }
}

/** A pipe may keep its writer waiting for ever, and signals must be handled meanwhile. */
async function writeInPlace(path: string | undefined, chunks: Buffer[] | Readable): Promise<void> {
  const file = path === undefined ? undefined : await open(path, 'w');
  const write = file ? file.writeFile.bind(file) : promisify<Buffer>(process.stdout.write.bind(process.stdout));
  for await (const chunk of chunks) {
    await write(chunk);
    bufferPool.giveBack(chunk);
  }
  await file?.close();
}
