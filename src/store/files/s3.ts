import { createHash } from 'node:crypto';
import type * as Sdk from '@aws-sdk/client-s3';
import { loadDriver } from '../../base/optional-driver.js';
import {
  ArchivedFile,
  type FileEntry,
  type FileStore,
  fileNotFound,
  joinPath,
  SYSTEM_FOLDER,
  stagingOf,
  storeFailure,
} from './file-store.js';

const CONNECT_TIMEOUT_MS = 5000;
const SILENCE_TIMEOUT_MS = 20_000;
const MAX_KEY_BYTES = 1024;
/** Of every part but the last: S3 wants at least 5 MiB, and R2 wants them all the same. */
const PART_BYTES = 8 * 1024 * 1024;
/** The most that S3 copies in one request. */
const MAX_COPY_BYTES = 5_000_000_000;

interface S3Object {
  Bucket: string;
  Key: string;
}

/** Stores one part of an upload, and returns its ETag. */
type SendPart<Part> = (
  place: S3Object & { UploadId: string | undefined; PartNumber: number },
  part: Part,
) => Promise<string | undefined>;

export async function openS3Store(bucket: string, prefix: string, endpoint: string | undefined): Promise<FileStore> {
  const { S3 } = await loadDriver('@aws-sdk/client-s3', 'S3', () => import('@aws-sdk/client-s3'));
  // A read keeps its socket for as long as its client takes, so with a cap slow clients would lock everybody out.
  const agent = { maxSockets: Number.POSITIVE_INFINITY };
  const client = new S3({
    // Such servers ignore the region, yet the SDK insists on one.
    ...(endpoint && { endpoint, forcePathStyle: true, region: process.env.AWS_REGION ?? 'us-east-1' }),
    followRegionRedirects: true,
    // Not every server knows the SDK's newer checksums. Uploads carry an MD5 instead.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    requestHandler: {
      connectionTimeout: CONNECT_TIMEOUT_MS,
      socketTimeout: SILENCE_TIMEOUT_MS,
      httpAgent: agent,
      httpsAgent: agent,
    },
  });
  return new S3Store(client, bucket, prefix);
}

/**
 * A staged file is a whole object, which publishing copies. An upload left open would spare the copy, but is not safe
 * to keep: lifecycle rules abort it, and MinIO loses it if it crashes while completing it.
 */
class S3Store implements FileStore {
  readonly location: string;
  readonly maxPathBytes: number;

  constructor(
    private readonly client: Sdk.S3,
    private readonly bucket: string,
    private readonly prefix: string,
  ) {
    this.location = `s3://${joinPath(bucket, prefix)}`;
    this.maxPathBytes = MAX_KEY_BYTES - Buffer.byteLength(`${prefix}/`);
  }

  async list(folder: string, skip?: (name: string) => boolean): Promise<FileEntry[]> {
    const entries: FileEntry[] = [];
    for await (const entry of this.entries(folder, skip)) entries.push(entry);
    return entries.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  async exists(): Promise<boolean> {
    return !(await this.entries('', (name) => name === SYSTEM_FOLDER).next()).done;
  }

  async stat(path: string): Promise<FileEntry | undefined> {
    if (this.object(path).Key === '') return undefined;
    const head = await this.client.headObject(this.object(path)).catch(unlessMissing);
    return head && { path, bytes: head.ContentLength ?? 0, modifiedMs: Number(head.LastModified) };
  }

  /** A connection is cut when its reader pauses for long, and the SDK retries no body, so this resumes by itself. */
  async *read(path: string, start = 0): AsyncIterable<Buffer> {
    for (let offset = start, IfMatch: string | undefined; ; ) {
      const from = offset;
      const request = { ...this.object(path), IfMatch, Range: from > 0 ? `bytes=${from}-` : undefined };
      const reply = await this.client.getObject(request).catch(unlessMissing);
      if (!reply) throw fileNotFound(this.location, path);
      IfMatch = reply.ETag;
      try {
        for await (const chunk of reply.Body as AsyncIterable<Buffer>) {
          offset += chunk.length;
          yield chunk;
        }
        return;
      } catch (error) {
        // With every byte here, it is their checksum that failed.
        if (offset === from || offset - from === reply.ContentLength) fail(error);
      }
    }
  }

  async put(path: string, content: Uint8Array): Promise<void> {
    await this.client.putObject({ ...this.object(path), ...withMd5(content) }).catch(fail);
  }

  async stage(path: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    const parts = inParts(content);
    const first = (await parts.next()).value as Buffer;
    if (first.length < PART_BYTES) return this.put(stagingOf(path), first);
    async function* all(): AsyncIterable<Buffer> {
      yield first;
      yield* parts;
    }
    const send: SendPart<Buffer> = async (part, bytes) =>
      (await this.client.uploadPart({ ...part, ...withMd5(bytes) })).ETag;
    await this.upload(stagingOf(path), all(), send).catch(fail);
  }

  async publish(path: string): Promise<boolean> {
    return (await this.rename(stagingOf(path), path)) || (await this.stat(path)) !== undefined;
  }

  async discard(path: string): Promise<void> {
    await this.abortUploads(stagingOf(path));
    await this.remove(stagingOf(path));
  }

  async move(from: string, to: string): Promise<void> {
    await this.rename(from, to);
  }

  async remove(path: string): Promise<void> {
    await this.client.deleteObject(this.object(path)).catch(unlessMissing);
  }

  private object(path: string): S3Object {
    return { Bucket: this.bucket, Key: joinPath(this.prefix, path) };
  }

  private async *entries(folder: string, skip?: (name: string) => boolean): AsyncGenerator<FileEntry> {
    const base = joinPath(this.prefix, folder);
    const Prefix = base === '' ? '' : `${base}/`;
    let ContinuationToken: string | undefined;
    do {
      // XML cannot carry every character that a key can. A server that ignores the request does not echo it.
      const page = await this.client
        .listObjectsV2({ Bucket: this.bucket, Prefix, ContinuationToken, EncodingType: 'url' })
        .catch(fail);
      for (const { Key = '', Size = 0, LastModified } of page.Contents ?? []) {
        const below = (page.EncodingType ? decodeURIComponent(Key.replaceAll('+', ' ')) : Key).slice(Prefix.length);
        if (below.split('/').some((name) => name === '' || skip?.(name))) continue;
        yield { path: joinPath(folder, below), bytes: Size, modifiedMs: Number(LastModified) };
      }
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
  }

  /** Returns whether there was a file to move. */
  private async rename(from: string, to: string): Promise<boolean> {
    const source = await this.stat(from);
    if (!source) return false;
    const CopySource = `${this.bucket}/${this.object(from).Key}`.split('/').map(encodeURIComponent).join('/');
    const copy =
      source.bytes > MAX_COPY_BYTES
        ? this.copyInParts(CopySource, source.bytes, to)
        : this.client.copyObject({ ...this.object(to), CopySource });
    if (!(await copy.catch(unlessMissing))) return false;
    await this.remove(from);
    return true;
  }

  private copyInParts(CopySource: string, bytes: number, to: string): Promise<object> {
    const starts = Array.from({ length: Math.ceil(bytes / MAX_COPY_BYTES) }, (_, index) => index * MAX_COPY_BYTES);
    return this.upload(to, starts, async (part, start) => {
      const CopySourceRange = `bytes=${start}-${Math.min(start + MAX_COPY_BYTES, bytes) - 1}`;
      return (await this.client.uploadPartCopy({ ...part, CopySource, CopySourceRange })).CopyPartResult?.ETag;
    });
  }

  private async upload<Part>(path: string, parts: AsyncIterable<Part> | Part[], send: SendPart<Part>): Promise<object> {
    const upload = {
      ...this.object(path),
      UploadId: (await this.client.createMultipartUpload(this.object(path))).UploadId,
    };
    try {
      const Parts: Sdk.CompletedPart[] = [];
      for await (const part of parts) {
        const PartNumber = Parts.length + 1;
        Parts.push({ PartNumber, ETag: await send({ ...upload, PartNumber }, part) });
      }
      return await this.client.completeMultipartUpload({ ...upload, MultipartUpload: { Parts } });
    } catch (error) {
      await this.client.abortMultipartUpload(upload).catch(() => {});
      throw error;
    }
  }

  /** Aborts the uploads that a process left open when it died. */
  private async abortUploads(path: string): Promise<void> {
    const object = this.object(path);
    const listed = await this.client
      .listMultipartUploads({ Bucket: this.bucket, Prefix: object.Key })
      .catch(unlessMissing);
    for (const { UploadId } of listed?.Uploads ?? []) {
      await this.client.abortMultipartUpload({ ...object, UploadId }).catch(unlessMissing);
    }
  }
}

/** A bucket with Object Lock takes no upload without a checksum. */
function withMd5(Body: Uint8Array): { Body: Uint8Array; ContentMD5: string } {
  return { Body, ContentMD5: createHash('md5').update(Body).digest('base64') };
}

async function* inParts(content: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of content) {
    chunks.push(chunk);
    for (bytes += chunk.length; bytes > PART_BYTES; bytes -= PART_BYTES) {
      const joined = Buffer.concat(chunks);
      yield joined.subarray(0, PART_BYTES);
      chunks = [joined.subarray(PART_BYTES)];
    }
  }
  yield Buffer.concat(chunks);
}

/** Servers name a missing key or upload in different ways, and some refuse to delete one, but all answer 404. */
function unlessMissing(error: Error & { $metadata?: { httpStatusCode?: number } }): undefined {
  const isMissing =
    error.name === 'NoSuchKey' || (error.$metadata?.httpStatusCode === 404 && error.name !== 'NoSuchBucket');
  return isMissing ? undefined : fail(error);
}

function fail(error: unknown): never {
  const { code, name, message } = error as NodeJS.ErrnoException;
  if (name === 'InvalidObjectState' || name === 'ObjectNotInActiveTierError') throw new ArchivedFile();
  // The SDK's own complaints, such as "Region is missing", have neither code nor name.
  throw storeFailure(code ?? (name === 'Error' ? message : name), error);
}
