/**
 * Tells an input's format and layout. An option is believed first, then a file name or content type, then bytes that
 * describe themselves. Nothing is read as another format because the first did not fit.
 */
import { bomLength, skipSpace, VarintReader } from '../../pipeline/bytes.js';
import { isGzip, utf16Encoding } from '../../pipeline/split/body.js';
import type { Format } from '../formats/format.js';
import { FORMATS } from '../formats/table.js';
import { framingShownBy } from '../framings/table.js';
import type { InputForm } from './contract.js';
import type { Label } from './label.js';
import type { ConvertOptions } from './options.js';

/** So much of an input's start is enough to tell its form. */
export const HEAD_BYTES = 256;
/** No framed message starts with so many zeros. */
const ZEROS = 16;

/**
 * What the input is read for. With `encode` the output is binary, so `framing` and `batch` describe that unless the
 * input is binary too. The purpose also gives the format of an input that nothing describes: binary messages to
 * `decode`, CSV to `infer` a schema from, and otherwise JSON.
 */
export type Purpose = 'encode' | 'decode' | 'store' | 'infer';

/** `head` is the start of the input. */
export function formOf(options: ConvertOptions, label: Label, purpose: Purpose, head: Buffer): InputForm {
  const stated = options.from === undefined ? label.format : FORMATS[options.from];
  const isFramed = showsFraming(options, label, stated, head);
  const format = stated ?? (isFramed ? undefined : unstatedFormat(options, label, purpose, head));
  if (format?.open === undefined) return { format, layout: 'messages' };

  if (format.text) {
    // Text is messages only where it has a framing.
    const hasFraming = isFramed || (inputFraming(options, purpose) ?? 'raw') !== 'raw';
    const isMessages = format.hasMessages && hasFraming && options.framing !== 'container';
    return { format, layout: isMessages ? 'messages' : 'text' };
  }

  if (!format.hasMessages) return { format, layout: 'container' };

  // Binary input is a container file if `framing` says so, or else if its first bytes or its name do.
  const isBatchOfMessages = options.batch !== undefined && purpose !== 'encode';
  const framing = isBatchOfMessages ? messageFraming(options) : options.framing;
  if (framing !== undefined) return { format, layout: framing === 'container' ? 'container' : 'messages' };
  // Under an inline schema, a message that starts like a framed one may as well be raw.
  const isSurelyMessage = isBatchOfMessages || (isFramed && options.schema === undefined);
  const isFile = format.startsLike?.(head) || (label.isFile && label.format === format && !isSurelyMessage);
  return { format, layout: isFile ? 'container' : 'messages' };
}

/** All that resolving learns from the first bytes of a message or a text. A `wrapped` one has a layer to take off first. */
export type Signature = 'wrapped' | 'framed' | 'zeros' | Format | undefined;

export function signatureOf(head: Buffer): Signature {
  if (isGzip(head) || utf16Encoding(head) !== undefined || bomLength(head) > 0) return 'wrapped';
  if (framingShownBy(head) === undefined) return formatShownBy(head);
  return isZeros(head) ? 'zeros' : 'framed';
}

const EVIDENT_FORMATS = Object.values(FORMATS).filter(({ startsLike }) => startsLike !== undefined);

function formatShownBy(head: Buffer): Format | undefined {
  return EVIDENT_FORMATS.find((format) => format.startsLike?.(head));
}

/** Whether the input starts as a framed message does, or as a batch of them. */
function showsFraming(options: ConvertOptions, label: Label, stated: Format | undefined, head: Buffer): boolean {
  // Junk in a watched folder must not pass for a message, since the stream would wait for a registry to explain it.
  const mayBeMessage = !(options.unrelatedPayloads && label.format);
  if (mayBeMessage && startsFramed(head)) return true;
  // A UTF-16 byte order mark and a letter read as a length and a zero.
  const mayBeBatch = options.batch !== undefined && !(stated?.text && utf16Encoding(head));
  return mayBeBatch && startsFramed(firstMessage(head, options.batch));
}

/** The format of an input that nothing states one for. Absent: it is binary messages, each in that of its schema. */
function unstatedFormat(options: ConvertOptions, label: Label, purpose: Purpose, head: Buffer): Format | undefined {
  const shown = formatShownBy(head);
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
export function inputFraming(options: ConvertOptions, purpose: Purpose): ConvertOptions['framing'] {
  if (purpose !== 'encode') return messageFraming(options);
  return options.toFraming === undefined ? undefined : options.framing;
}

/** The framing that the options state for binary messages. Records that stand back to back are raw. */
export function messageFraming({ framing, batch }: ConvertOptions): ConvertOptions['framing'] {
  return framing ?? (batch === 'concatenated' ? 'raw' : undefined);
}

/** A file of zeros, as a crash leaves it, would otherwise pass for a message of schema 0. */
function startsFramed(message: Buffer): boolean {
  return framingShownBy(message) !== undefined && !isZeros(message);
}

function isZeros(message: Buffer): boolean {
  for (let index = 0; index < ZEROS && index < message.length; index++) if (message[index] !== 0) return false;
  return true;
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

export function isLinesOfText({ batch }: ConvertOptions): boolean {
  return batch === 'base64' || batch === 'hex';
}
