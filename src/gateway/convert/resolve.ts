/** Settles what an input is, for every entry point, and takes its gzip and its character set off. */

import { after, type Eventually } from '../../base/eager.js';
import type { Limits } from '../../base/limits.js';
import { gunzip, isGzip, limitedSource, toUtf8 } from '../../pipeline/split/body.js';
import type { ByteSource } from '../../pipeline/split/byte-source.js';
import { type Payloads, packPayloads, payloadAt } from '../../pipeline/split/payloads.js';
import { FORMATS } from '../formats/table.js';
import { invalidOption } from '../options.js';
import { charsetOf, isText, mayHaveCharset } from './charset.js';
import type { Body, InputForm, ResolvedBody, ResolvedInput, ResolvedPayloads } from './contract.js';
import { formOf, HEAD_BYTES, isLinesOfText, messageFraming, type Purpose } from './form.js';
import { type Label, labelOf, NO_LABEL } from './label.js';
import type { ConvertOptions } from './options.js';
import { checkSchemaNames } from './schemas.js';
import { refuseUnused } from './unused-options.js';

/** For work that takes a request whole or not at all, so a list may hold records or one body, but not several. */
export function resolveInput(
  given: Body | Payloads | readonly Uint8Array[],
  options: ConvertOptions,
  purpose: Purpose,
  limits: Limits,
): Eventually<ResolvedInput> {
  const input = 'bytes' in given ? given : packPayloads(given);
  if (!('bounds' in input)) return resolveBody(input, options, purpose, limits);
  if (input.bounds.length === 0 || !holdsBodies(input, options)) return resolvePayloads(input, options, purpose);
  if (input.bounds.length > 2) throw invalidOption('send one batch or file in each request');
  return resolveBody({ bytes: payloadAt(input, 0) }, options, purpose, limits);
}

/** `isBatch` takes several JSON values whatever the content type. */
export function resolveBody(
  body: Body,
  options: ConvertOptions,
  purpose: Purpose,
  limits: Limits,
  isBatch = purpose === 'store' || purpose === 'infer',
): Eventually<ResolvedBody> {
  checkSchemaNames(options);
  const request = { body, options, purpose, limits, isBatch, label: labelOf(body) };
  return unwrap(request, limitedSource(body.bytes, limits, body.isDisposable), 'gzip');
}

interface BodyRequest {
  body: Body;
  options: ConvertOptions;
  purpose: Purpose;
  limits: Limits;
  isBatch: boolean;
  label: Label;
}

/** Takes off the body's layers, from the `outermost` that may be left. Plain bytes in memory need no waiting. */
function unwrap(
  request: BodyRequest,
  bytes: ByteSource,
  outermost: 'gzip' | 'charset' | 'none',
): Eventually<ResolvedBody> {
  if (!bytes.ended && bytes.bytes.length < HEAD_BYTES) {
    return bytes.fill(HEAD_BYTES).then(() => unwrap(request, bytes, outermost));
  }
  const { options, label, purpose, limits } = request;
  const form = formOf(options, label, purpose, bytes.bytes);
  if (outermost === 'gzip' && (label.isGzip || (isGzip(bytes.bytes) && !mayBeRawAvro(form, options)))) {
    return unwrap(request, limitedSource(gunzip(bytes), limits), 'charset');
  }
  const mayBeEncoded = outermost !== 'none' && mayHaveCharset(form, options);
  const declared = mayBeEncoded ? charsetOf(bytes, form, options, label) : undefined;
  if (declared === undefined) return resolved(request, bytes, form);
  return after(declared, (charset) => {
    if (charset === undefined) return resolved(request, bytes, form);
    if (request.body.wasString) throw invalidOption('a string is decoded already; leave `encoding` out');
    const text = toUtf8(bytes, charset, form.format?.text?.malformed ?? 'malformed_request');
    return unwrap(request, limitedSource(text, limits), 'none');
  });
}

function resolved(
  { body, options, purpose, isBatch, label }: BodyRequest,
  bytes: ByteSource,
  form: InputForm,
): ResolvedBody {
  const head = bytes.isOwned ? Buffer.from(bytes.bytes.subarray(0, HEAD_BYTES)) : bytes.bytes;
  if (body.wasString && !isText(form, options)) {
    throw invalidOption('a string cannot hold binary input; pass a Buffer, or say what text it is with from or batch');
  }
  refuseUnused(options, form, purpose);
  const isLines = !!(form.format?.isAlwaysBatch || label.format?.isAlwaysBatch);
  const many = isBatch || isLines || (body.contentType === undefined ? undefined : false);
  const mayBeEmpty = isLines || (body.contentType === undefined && label.format === undefined);
  return { format: form.format, layout: form.layout, head, bytes, many, mayBeEmpty };
}

/** Each payload is one message or one JSON record. */
export function resolvePayloads(payloads: Payloads, options: ConvertOptions, purpose: Purpose): ResolvedPayloads {
  checkSchemaNames(options);
  const head = payloadAt(payloads, 0);
  // Where a stream's batch happens to begin says nothing of its other messages, so an empty one stands in for it.
  const form =
    options.unrelatedPayloads && purpose !== 'infer'
      ? formOf({ from: options.from, framing: options.framing }, NO_LABEL, 'decode', Buffer.alloc(0))
      : formOf(options, NO_LABEL, purpose === 'infer' ? 'store' : purpose, head);
  refuseUnused(options, form, purpose);
  return { format: form.format, layout: form.layout, head, payloads };
}

/** Whether each payload of a list is a whole body, and not one record. */
export function holdsBodies(payloads: Payloads, options: ConvertOptions): boolean {
  if (options.unrelatedPayloads) return false;
  const { format, layout } = formOf(options, NO_LABEL, 'decode', payloadAt(payloads, 0));
  const isEncoded = options.batch !== undefined || options.encoding !== undefined;
  return isEncoded || layout === 'container' || format?.hasMessages === false;
}

/** Raw Avro is the only input that can start as gzip does. */
function mayBeRawAvro({ format = FORMATS.avro, layout }: InputForm, options: ConvertOptions): boolean {
  const isRaw = messageFraming(options) === 'raw' || (options.framing === undefined && options.schema !== undefined);
  return layout === 'messages' && format === FORMATS.avro && isRaw && !isLinesOfText(options);
}
