/**
 * Settles what an input is, for every entry point. An option is believed first, then a file name or content type, then
 * bytes that describe themselves. Nothing is read as another format because the first did not fit.
 */
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { bomLength, skipSpace, VarintReader } from '../../pipeline/bytes.js';
import { gunzip, isGzip, limitedSource, startsAsUtf8, toUtf8, utf16Encoding } from '../../pipeline/split/body.js';
import { type Payloads, packPayloads, payloadAt } from '../../pipeline/split/payloads.js';
import type { Format } from '../formats/format.js';
import { FORMAT_NAMES, FORMATS } from '../formats/table.js';
import { framingShownBy } from '../framings/table.js';
import { invalidOption } from '../options.js';
import type { Body, InputForm, ResolvedBody, ResolvedInput, ResolvedPayloads } from './contract.js';
import { type Label, labelOf, NO_LABEL } from './label.js';
import type { ConvertOptions } from './options.js';
import { checkSchemaNames } from './schemas.js';

const HEAD_BYTES = 256;
const ZEROS = Buffer.alloc(16);

/**
 * What the input is read for. With `encode` the output is binary, so `framing` and `batch` describe that unless the
 * input is binary too. The purpose also gives the format of an input that nothing describes: binary messages to
 * `decode`, CSV to `infer` a schema from, and otherwise JSON.
 */
export type Purpose = 'encode' | 'decode' | 'store' | 'infer';

/** For work that takes a request whole or not at all, so a list may hold records or one body, but not several. */
export function resolveInput(
  given: Body | Payloads | readonly Uint8Array[],
  options: ConvertOptions,
  purpose: Purpose,
  limits: Limits,
): ResolvedInput | Promise<ResolvedInput> {
  const input = 'bytes' in given ? given : packPayloads(given);
  if (!('bounds' in input)) return resolveBody(input, options, purpose, limits);
  if (input.bounds.length === 0 || !holdsBodies(input, options)) return resolvePayloads(input, options, purpose);
  if (input.bounds.length > 2) throw invalidOption('send one batch or file in each request');
  return resolveBody({ bytes: payloadAt(input, 0) }, options, purpose, limits);
}

/** Takes the gzip and the character set off a body. `isBatch` takes several JSON values whatever the content type. */
export async function resolveBody(
  body: Body,
  options: ConvertOptions,
  purpose: Purpose,
  limits: Limits,
  isBatch = purpose === 'store' || purpose === 'infer',
): Promise<ResolvedBody> {
  checkSchemaNames(options);
  const label = labelOf(body);
  let bytes = limitedSource(body.bytes, limits, body.isDisposable);
  if (!bytes.ended) await bytes.fill(HEAD_BYTES);
  let form = formOf(options, label, purpose, bytes.bytes);
  async function decode(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    bytes = limitedSource(chunks, limits);
    await bytes.fill(HEAD_BYTES);
    form = formOf(options, label, purpose, bytes.bytes);
  }
  if (label.isGzip || (isGzip(bytes.bytes) && !mayBeRawAvro(form, options))) await decode(gunzip(bytes));
  let charset = charsetOf(bytes.bytes, form, options, label);
  // Clients add `charset=ISO-8859-1` or `us-ascii` to JSON by default, whatever they send. Both name windows-1252.
  const mayBeDefault = charset === 'windows-1252' && options.encoding === undefined && form.format?.codec === 'json';
  if (mayBeDefault && (await startsAsUtf8(bytes))) charset = undefined;
  if (charset !== undefined) await decode(toUtf8(bytes, charset, form.format?.text?.malformed ?? 'malformed_request'));
  const head = bytes.isOwned ? Buffer.from(bytes.bytes.subarray(0, HEAD_BYTES)) : bytes.bytes;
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

function statedFormat({ from }: ConvertOptions, label: Label): Format | undefined {
  return from === undefined ? label.format : FORMATS[from];
}

/**
 * The format is the one that is stated, or else the one that `head`, the start of the input, shows or the purpose
 * gives. The layout follows from it: text is messages only where it has a framing, a format with no file of its own is
 * always messages, and Avro is a container file if `framing`, its first bytes or its name say so.
 */
export function formOf(options: ConvertOptions, label: Label, purpose: Purpose, head: Buffer): InputForm {
  const { batch, schema } = options;
  const stated = statedFormat(options, label);
  const mayBeBatch = batch !== undefined && !(stated?.text && utf16Encoding(head));
  // Junk in a watched folder must not pass for a message, since the stream would wait for a registry to explain it.
  const mayBeMessage = !(options.unrelatedPayloads && label.format);
  const isFramed = (mayBeMessage && startsFramed(head)) || (mayBeBatch && startsFramed(firstMessage(head, batch)));
  const format = stated ?? (isFramed ? undefined : unstatedFormat(options, label, purpose, head));
  if (format === undefined) return { format, layout: 'messages' };
  if (format.text) {
    const isMessage = format.hasMessages && (isFramed || (inputFraming(options, purpose) ?? 'raw') !== 'raw');
    return { format, layout: isMessage && options.framing !== 'container' ? 'messages' : 'text' };
  }
  if (format.open === undefined) return { format, layout: 'messages' };
  if ((purpose === 'encode' ? options.framing : messageFraming(options)) !== undefined)
    return { format, layout: options.framing === 'container' ? 'container' : 'messages' };
  // Under an inline schema, a message that starts like a framed one may as well be raw.
  const isNamedFile = label.isFile && label.format === format && !(isFramed && schema === undefined);
  const isFile = format.startsLike?.(head) || (isNamedFile && (batch === undefined || purpose === 'encode'));
  return { format, layout: isFile ? 'container' : 'messages' };
}

/** Nothing stands for binary messages, each in the format of its schema. */
function unstatedFormat(options: ConvertOptions, label: Label, purpose: Purpose, head: Buffer): Format | undefined {
  const shown = FORMAT_NAMES.map((name) => FORMATS[name]).find((format) => format.startsLike?.(head));
  const framing = inputFraming(options, purpose);
  if (shown !== undefined && !shown.text) return shown;
  if (framing !== undefined) return framing === 'container' ? FORMATS.avro : undefined;
  if (purpose === 'encode') return shown ?? FORMATS.json;
  if (purpose === 'decode') return label.isBinary ? undefined : shown;
  if (shown !== undefined || options.batch !== undefined) return shown;
  if (purpose === 'store') return label.isBinary ? undefined : FORMATS.json;
  return /^\s*(?:[[{]|$)/.test(head.toString('utf8', 0, HEAD_BYTES)) ? FORMATS.json : FORMATS.csv;
}

/** `framing`, unless it may be meant for the output. */
function inputFraming(options: ConvertOptions, purpose: Purpose): ConvertOptions['framing'] {
  if (purpose !== 'encode') return messageFraming(options);
  return options.toFraming === undefined ? undefined : options.framing;
}

/** The framing that the options state for binary messages. Records that stand back to back are raw. */
export function messageFraming({ framing, batch }: ConvertOptions): ConvertOptions['framing'] {
  return framing ?? (batch === 'concatenated' ? 'raw' : undefined);
}

/** A file of zeros, as a crash leaves it, would otherwise pass for a message of schema 0. */
function startsFramed(message: Buffer): boolean {
  return (
    framingShownBy(message) !== undefined && ZEROS.compare(message, 0, Math.min(message.length, ZEROS.length)) !== 0
  );
}

/** The first bytes of a body's first message: enough to tell its framing. */
export function firstMessage(head: Buffer, batch: ConvertOptions['batch']): Buffer {
  if (batch === undefined) return head;
  if (batch === 'concatenated') return head.subarray(0, 0);
  if (batch === 'delimited') {
    const reader = new VarintReader(head);
    return reader.unsigned() > 0 ? head.subarray(reader.position) : head.subarray(0, 0);
  }
  const start = skipSpace(head, bomLength(head), head.length);
  const text = head.toString('latin1', start, start + 64);
  const digits = batch === 'hex' ? text.replaceAll(/0x|\\x|[ :]/gi, '') : /^[\w+/-]*/.exec(text)?.[0];
  return Buffer.from(digits ?? '', batch);
}

function isLinesOfText({ batch }: ConvertOptions): boolean {
  return batch === 'base64' || batch === 'hex';
}

/** Raw Avro is the only input that can start as gzip does. */
function mayBeRawAvro({ format = FORMATS.avro, layout }: InputForm, options: ConvertOptions): boolean {
  const isRaw = messageFraming(options) === 'raw' || (options.framing === undefined && options.schema !== undefined);
  return layout === 'messages' && format === FORMATS.avro && isRaw && !isLinesOfText(options);
}

/** The character set to decode from, or nothing for UTF-8 and for binary input. A byte order mark is always right. */
function charsetOf(head: Buffer, form: InputForm, options: ConvertOptions, label: Label): string | undefined {
  const isText = form.layout === 'text' || (form.layout === 'messages' && isLinesOfText(options));
  const isUndescribed = form.format === undefined && options.framing === undefined && options.batch === undefined;
  const marked = isText || isUndescribed ? utf16Encoding(head) : undefined;
  const declared = isText && bomLength(head) === 0 ? (options.encoding ?? label.charset) : undefined;
  if (marked !== undefined || declared === undefined) return marked;
  try {
    const { encoding } = new TextDecoder(declared);
    return encoding === 'utf-8' ? undefined : encoding;
  } catch {
    throw invalidOption(`encoding ${quote(declared)} is unknown; windows-1252 is a known one`);
  }
}

/** An option that describes another kind of input shows a misunderstanding, which must not pass in silence. */
function refuseUnused(options: ConvertOptions, { format, layout }: InputForm, purpose: Purpose): void {
  // A stream's options are for all of its files, which may be of several formats.
  if (options.unrelatedPayloads) return;
  const what =
    layout === 'container' ? 'an Avro container file' : layout === 'text' ? format?.title : 'binary messages';
  const refuse = (name: string, meantFor: string): never => {
    throw invalidOption(`${name} describes ${meantFor}, but the input is read as ${what}; leave it out, or set from`);
  };
  for (const [name, owner] of OPTION_OWNERS) {
    if (options[name] !== undefined && owner !== format) refuse(name, `${owner.title} input`);
  }
  if (options.encoding !== undefined && layout !== 'text' && !isLinesOfText(options)) refuse('encoding', 'text');
  if (layout === 'text' && (inputFraming(options, purpose) ?? 'raw') !== 'raw') refuse('framing', 'binary records');
  if (layout === 'text' && options.batch === 'concatenated' && purpose !== 'encode') refuse('batch', 'raw Avro');
  const isOwnBatch = layout === 'container' || format?.hasMessages === false;
  if (options.batch !== undefined && isOwnBatch && purpose !== 'encode') refuse('batch', 'binary messages');
}

const OPTION_OWNERS = Object.values(FORMATS).flatMap((format) =>
  Object.keys(format.options ?? {}).map((name) => [name as keyof ConvertOptions, format] as const),
);
