import type { Eventually } from '../../base/eager.js';
import { quote } from '../../base/hints.js';
import { bomLength } from '../../pipeline/bytes.js';
import { startsAsUtf8, utf16Encoding } from '../../pipeline/split/body.js';
import type { ByteSource } from '../../pipeline/split/byte-source.js';
import { invalidOption } from '../options.js';
import type { InputForm } from './contract.js';
import { isLinesOfText } from './form.js';
import type { Label } from './label.js';
import type { ConvertOptions } from './options.js';

export function isText({ layout }: InputForm, options: ConvertOptions): boolean {
  return layout === 'text' || (layout === 'messages' && isLinesOfText(options));
}

/** An input that nothing describes may still show by a byte order mark that it is text. */
export function mayHaveCharset(form: InputForm, options: ConvertOptions): boolean {
  return isText(form, options) || (form.format ?? options.framing ?? options.batch) === undefined;
}

/** The character set to decode from, or nothing for UTF-8. A byte order mark is always right. */
export function charsetOf(
  input: ByteSource,
  form: InputForm,
  options: ConvertOptions,
  label: Label,
): Eventually<string | undefined> {
  const marked = utf16Encoding(input.bytes);
  const declared = options.encoding ?? label.charset;
  if (marked || declared === undefined || bomLength(input.bytes) > 0 || !isText(form, options)) return marked;
  const charset = /^utf-8$/i.test(declared) ? 'utf-8' : standardName(declared);
  // Clients add `charset=ISO-8859-1` or `us-ascii` to JSON by default, whatever they send. Both name windows-1252.
  const mayBeDefault = charset === 'windows-1252' && options.encoding === undefined && form.format?.codec === 'json';
  if (mayBeDefault) return startsAsUtf8(input).then((isUtf8) => (isUtf8 ? undefined : charset));
  return charset === 'utf-8' ? undefined : charset;
}

function standardName(charset: string): string {
  try {
    return new TextDecoder(charset).encoding;
  } catch {
    throw invalidOption(`encoding ${quote(charset)} is unknown; windows-1252 is a known one`);
  }
}
