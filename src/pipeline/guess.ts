import { asBuffer, VarintReader } from './bytes.js';
import { isContainer } from './container/format.js';

const SAMPLE_BYTES = 256;

/** What bytes that failed to read look like, as a clause to add to the error: `; the input is …`. Empty if unknown. */
export function guessInput(bytes: Uint8Array): string {
  if (isContainer(bytes)) return '; this is a container file: send it whole, with from=avro and no framing or batch';
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return '; this is gzip: send it with Content-Encoding: gzip';
  const sample = asBuffer(bytes).toString('latin1', 0, SAMPLE_BYTES);
  if (/^(\xff\xfe|\xfe\xff)/.test(sample)) return '; this is UTF-16 text: save it as UTF-8';
  if (sample.startsWith('PAR1')) return '; this is a Parquet file, which is not supported';
  if (sample.startsWith('PK\x03\x04')) return '; this is a zip file or a workbook: unpack it, or save it as CSV';
  const text = sample.replace(/^\xef\xbb\xbf/, '').trimStart();
  if (/^(\{\s*["}]|\[\s*[[{"\]])/.test(text)) return '; this is JSON: use from=json';
  if (/^(T2JqA|4f626a01)/.test(text)) return '; this is a container file in base64 or hex: decode it first';
  if (/^(?=.*\d)[\da-f]{8}[\da-f\s]*$/i.test(text)) return '; this is hex: use batch=hex';
  if (/^[\w+/-]{7}[\w+/=\r\n-]*$/.test(text)) return '; this is base64: use batch=base64';
  if (/^[ -\xff]*[,;\t][\t\r\n -\xff]*$/.test(text))
    return '; if this is CSV, send Content-Type: text/csv or use from=csv';
  const reader = new VarintReader(bytes);
  const length = reader.unsigned();
  if (length >= 5 && length < bytes.length && startsFramed(bytes, reader.position)) {
    return '; this looks like a batch of messages, each after its length: use batch=delimited';
  }
  return '';
}

/** Whether the bytes at `start` are those that open Confluent's framing or Avro's single-object encoding. */
export function startsFramed(bytes: Uint8Array, start: number): boolean {
  return bytes[start] === 0 || (bytes[start] === 0xc3 && bytes[start + 1] === 1);
}

/** The same for bytes that failed to read as JSON. */
export function guessText(bytes: Uint8Array, readAsBatch: boolean): string {
  const text = asBuffer(bytes).toString('latin1', 0, 64 * 1024);
  if (!/^(\xef\xbb\xbf)?\s*[[{]/.test(text)) return guessInput(bytes);
  const isLines = !readAsBatch && /\}[ \t]*[\r\n]\s*\{/.test(text);
  return isLines ? '; for one record a line, send Content-Type: application/x-ndjson' : '';
}
