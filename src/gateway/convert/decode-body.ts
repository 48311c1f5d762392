import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { gunzip, isGzip, limitedSource, toUtf8, utf16Encoding } from '../../pipeline/split/body.js';
import type { ByteSource } from '../../pipeline/split/byte-source.js';
import { invalidOption } from '../options.js';
import type { Body } from './contract.js';
import { isTextMedia, mediaOf } from './detect.js';
import type { ConvertOptions } from './options.js';

export const HEAD_BYTES = 256;

/** The body without its gzip or UTF-16, with its first bytes at hand. */
export async function decodeBody(body: Body, options: ConvertOptions, limits: Limits): Promise<ByteSource> {
  let input = limitedSource(body.bytes, limits, body.isDisposable);
  if (!input.ended) await input.fill(HEAD_BYTES);
  if (isGzipped(body, options, input.bytes)) {
    input = limitedSource(gunzip(input), limits);
    await input.fill(HEAD_BYTES);
  }
  const utf16 = mediaOf(body.contentType) === 'csv' || !mayBeText(options) ? undefined : utf16Encoding(input.bytes);
  if (utf16 !== undefined) {
    input = limitedSource(toUtf8(input, utf16, 'malformed_json'), limits);
    await input.fill(HEAD_BYTES);
  }
  return input;
}

function mayBeText({ from, batch }: ConvertOptions): boolean {
  return batch === 'base64' || batch === 'hex' ? from !== 'csv' : from === 'json' || (from === undefined && !batch);
}

function isGzipped(
  { contentType, contentEncoding }: Body,
  { from, to, framing, schema }: ConvertOptions,
  head: Buffer,
): boolean {
  const encoding = contentEncoding?.trim().toLowerCase();
  if (encoding === 'gzip' || encoding === 'x-gzip') return true;
  if (encoding !== undefined && encoding !== 'identity' && encoding !== '') {
    throw invalidOption(`the content encoding is ${quote(encoding)}; expected gzip or none`);
  }
  // Only raw Avro can start as gzip does.
  const mayBeAvro = from === 'avro' || (from === undefined && (to ?? 'json') === 'json');
  const mayBeRawAvro = mayBeAvro && (framing === 'raw' || schema !== undefined);
  return isGzip(head) && (!mayBeRawAvro || (from === undefined && isTextMedia(mediaOf(contentType))));
}
