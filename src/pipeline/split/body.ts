import { createGunzip, type Gunzip } from 'node:zlib';
import { type ErrorCode, GatewayError } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { ByteSource } from './byte-source.js';

// Decoders that stand between a body's bytes and its records.

const CHUNK_BYTES = 128 * 1024;

export function tooLargeRequest(limits: Limits): GatewayError {
  return limitExceeded('the input', 'maxRequestBytes', limits);
}

async function* capped(chunks: AsyncIterable<Uint8Array>, limits: Limits): AsyncGenerator<Uint8Array> {
  // Not `for await`, which would destroy a request's stream, and with it the connection that the error must go out on.
  const iterator = chunks[Symbol.asyncIterator]();
  let length = 0;
  for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
    length += next.value.length;
    if (length > limits.maxRequestBytes) throw tooLargeRequest(limits);
    yield next.value;
  }
}

/** The input, held to the limit on a request. */
export function limitedSource(
  bytes: Uint8Array | AsyncIterable<Uint8Array>,
  limits: Limits,
  isDisposable = false,
): ByteSource {
  if (!(bytes instanceof Uint8Array)) return new ByteSource(capped(bytes, limits));
  if (bytes.length > limits.maxRequestBytes) throw tooLargeRequest(limits);
  return new ByteSource(bytes, isDisposable);
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
}

export async function* gunzip(input: ByteSource): AsyncGenerator<Uint8Array> {
  const engine = createGunzip({ chunkSize: CHUNK_BYTES });
  const feeding = feed(engine, input);
  feeding.catch((error: Error) => engine.destroy(error));
  try {
    yield* engine;
    await feeding;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw cause;
    const detail = `the input does not decompress as gzip: ${message}`;
    throw new GatewayError(code === 'Z_BUF_ERROR' ? 'truncated_input' : 'malformed_binary', detail, { cause });
  }
}

/** Node stops without an error at a zero after a member. That may be padding, but no data may hide behind it. */
async function feed(engine: Gunzip, input: ByteSource): Promise<void> {
  let fedBytes = 0;
  for await (const chunk of input.rest(CHUNK_BYTES)) {
    if (engine.bytesWritten === fedBytes) await new Promise((resolve) => engine.write(chunk, resolve));
    const unread = chunk.subarray(Math.max(0, engine.bytesWritten - fedBytes));
    fedBytes += chunk.length;
    if (unread.some((byte) => byte !== 0)) {
      throw new GatewayError(
        'trailing_bytes',
        'the gzip data ends in zeros that more data follows; were files joined?',
      );
    }
  }
  engine.end();
}

/** The encoding that a UTF-16 byte order mark declares. Windows PowerShell saves text with one. */
export function utf16Encoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : undefined;
}

export async function* toUtf8(input: ByteSource, encoding: string, code: ErrorCode): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  function decode(chunk?: Uint8Array): Buffer {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      throw new GatewayError(code, `the input is declared to be ${encoding} text, but is not valid`, { cause });
    }
  }
  for await (const chunk of input.rest(CHUNK_BYTES)) yield decode(chunk);
  yield decode();
}

const UTF8_SAMPLE_BYTES = 256 * 1024;

/** Whether the start of the input is valid UTF-8, which text with other characters than ASCII hardly is by chance. */
export async function startsAsUtf8(input: ByteSource): Promise<boolean> {
  await input.fill(UTF8_SAMPLE_BYTES);
  try {
    // The sample may end within a character.
    new TextDecoder('utf-8', { fatal: true }).decode(input.bytes.subarray(0, UTF8_SAMPLE_BYTES), { stream: true });
    return true;
  } catch {
    return false;
  }
}
