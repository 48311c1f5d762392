import { isUtf8 } from 'node:buffer';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { MAX_VARINT_BYTES, VarintReader } from '../bytes.js';
import { guessInput } from '../guess.js';
import { type ByteSource, SEGMENT_BYTES } from '../split/byte-source.js';
import { BodyChecker, CHECKSUMS_KEY, MAX_CHECKSUMS_BYTES, RANGE_BYTES, readChecksums } from './checksums.js';
import { damaged } from './damaged.js';
import {
  type Block,
  COMPRESSIONS,
  CONTAINER_MAGIC,
  type Compression,
  type ContainerHeader,
  isContainer,
  SYNC_BYTES,
} from './format.js';

/** So much of another kind of input tells what it is. */
const SAMPLE_BYTES = 256;
const MAX_METADATA_ENTRIES = 10_000;
const MAX_BLOCKS_PER_GROUP = 2000;

function cutOff(where: string, offset: number): GatewayError {
  return new GatewayError('truncated_input', `the container file ends within ${where}; it was cut off`, { offset });
}

export async function readHeader(input: ByteSource, limits: Limits): Promise<ContainerHeader> {
  // No more is asked for than is needed, since what follows a header can be costly to make.
  await input.fill(CONTAINER_MAGIC.length);
  if (!isContainer(input.bytes)) {
    await input.fill(SAMPLE_BYTES);
    const found = input.bytes.length === 0 ? '; it is empty' : guessInput(input.bytes);
    throw new GatewayError('bad_framing', `the input is no Avro container file, which starts with "Obj"${found}`, {
      offset: 0,
    });
  }
  input.skip(CONTAINER_MAGIC.length);

  async function readLong(): Promise<number> {
    await input.fill(MAX_VARINT_BYTES);
    const reader = new VarintReader(input.bytes);
    const value = reader.zigzag();
    if (Number.isNaN(value)) throw cutOff('its header', input.offset);
    input.skip(reader.position);
    return value;
  }

  async function readBytes(length: number, maxBytes = limits.maxSchemaBytes): Promise<Buffer> {
    if (length < 0) throw damaged('a length in its header is negative', input.offset);
    // Metadata often repeats the schema in another notation.
    if (length > maxBytes || input.offset > 4 * limits.maxSchemaBytes + MAX_CHECKSUMS_BYTES) {
      throw limitExceeded("the container's header", 'maxSchemaBytes', limits);
    }
    await input.fill(length);
    if (input.bytes.length < length) throw cutOff('its header', input.offset);
    const bytes = Buffer.from(input.bytes.subarray(0, length));
    input.skip(length);
    return bytes;
  }

  const metadata = new Map<string, Buffer>();
  let entries = 0;
  for (let count = await readLong(); count !== 0; count = await readLong()) {
    // A negative count is followed by a size in bytes.
    if (count < 0) await readLong();
    entries += Math.abs(count);
    if (entries > MAX_METADATA_ENTRIES) throw damaged(`its header declares ${entries} entries`, input.offset);
    for (let left = Math.abs(count); left > 0; left--) {
      const key = (await readBytes(await readLong())).toString();
      metadata.set(key, await readBytes(await readLong(), key === CHECKSUMS_KEY ? MAX_CHECKSUMS_BYTES : undefined));
    }
  }
  const sync = await readBytes(SYNC_BYTES);
  const checksums = readChecksums(metadata, sync);

  const schema = metadata.get('avro.schema');
  if (schema === undefined) throw damaged('its header has no avro.schema', 0);
  if (!isUtf8(schema)) throw damaged('its schema is not UTF-8', 0);
  const compression = compressionNamed(metadata.get('avro.codec')?.toString() || 'null');
  metadata.delete('avro.schema');
  metadata.delete('avro.codec');
  return { schema: schema.toString(), compression, sync, metadata, checksums };
}

function compressionNamed(codec: string): Compression {
  const compression = codec === 'null' ? 'uncompressed' : COMPRESSIONS.find((name) => name === codec);
  if (compression !== undefined) return compression;
  throw new GatewayError(
    'malformed_binary',
    `the container's codec is ${quote(codec)}; expected one of ${COMPRESSIONS.join(', ')}`,
  );
}

/** The blocks after the header, still compressed, in groups of about one segment. They have passed its checksums. */
export async function* readBlocks(input: ByteSource, header: ContainerHeader, limits: Limits): AsyncGenerator<Block[]> {
  const { compression, sync, checksums } = header;
  const checker = checksums && new BodyChecker(input, checksums);
  // Compressed bytes stand for several times as much work.
  const groupBytes = compression === 'uncompressed' ? SEGMENT_BYTES : SEGMENT_BYTES / 2;
  // What does not compress grows a little.
  const maxStoredBytes = limits.maxBlockBytes * 1.25 + 1024;

  for (let wanted = groupBytes; ; ) {
    await input.fill(checker ? wanted + RANGE_BYTES : wanted);
    const bytes = checker ? checker.checkedBytes() : input.bytes;
    if (bytes.length === 0) return;
    const blocks: Block[] = [];
    const reader = new VarintReader(bytes);
    let start = 0;
    wanted = groupBytes;
    while (start < Math.min(bytes.length, groupBytes) && blocks.length < MAX_BLOCKS_PER_GROUP) {
      const offset = input.offset + start;
      const count = reader.zigzag();
      const size = reader.zigzag();
      if (count < 0 || count > Number.MAX_SAFE_INTEGER || size < 0) {
        throw damaged(`a block declares ${count} records in ${size} bytes`, offset);
      }
      const dataEnd = reader.position + size;
      if (!(dataEnd + SYNC_BYTES <= bytes.length)) {
        if (size > maxStoredBytes) throw Object.assign(limitExceeded('a block', 'maxBlockBytes', limits), { offset });
        if (start === 0 && input.ended) throw cutOff('a block', offset);
        // The size is NaN when not even the block's head has arrived.
        wanted = Math.max(groupBytes, dataEnd + SYNC_BYTES - start || 0);
        break;
      }
      if (bytes.compare(sync, 0, SYNC_BYTES, dataEnd, dataEnd + SYNC_BYTES) !== 0) {
        throw damaged("a block does not end in the file's sync marker", offset);
      }
      const isChecked = checker?.hasChecked(input.offset + dataEnd) ?? false;
      blocks.push({ count, bytes: bytes.subarray(reader.position, dataEnd), compression, offset, isChecked });
      start = reader.position = dataEnd + SYNC_BYTES;
    }
    if (start === 0) continue;
    input.take(start);
    yield blocks;
  }
}
