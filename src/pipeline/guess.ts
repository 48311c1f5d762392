import { asBuffer } from './bytes.js';
import { isContainer } from './container/format.js';

const SAMPLE_BYTES = 256;

/** The first bytes as text, without a byte order mark or white space. */
function sampleOf(bytes: Uint8Array): string {
  return asBuffer(bytes)
    .toString('latin1', 0, SAMPLE_BYTES)
    .replace(/^(\xef\xbb\xbf)?[ \t\r\n]*/, '');
}

/** What bytes surely are, as a clause to add to an error: `; this is …`. Empty for any other text. */
export function recogniseInput(bytes: Uint8Array): string {
  if (isContainer(bytes))
    return '; this is an Avro container file: send it whole, with from=avro and no framing or batch';
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return '; this is gzip: send it with Content-Encoding: gzip';
  const text = sampleOf(bytes);
  if (/^(\xff\xfe|\xfe\xff)/.test(text)) return '; this is UTF-16 text: save it as UTF-8';
  if (text.startsWith('PAR1\x15')) return '; this is a Parquet file: read it with serdegate convert --from parquet';
  if (text.startsWith('PK\x03\x04') || text.startsWith('\xd0\xcf\x11\xe0'))
    return '; this is a zip file or a workbook: unpack it, or save it as CSV';
  if (/^<(!doctype|\?xml|html|head|body|h1|error>|!--)/i.test(text))
    return '; this is HTML or XML, as from a download that failed';
  return /^(\[\s*)?\{\s*("[^"]*"\s*:|\})/.test(text) ? '; this is JSON: use from=json' : '';
}

/** As `recogniseInput`, and otherwise what bytes that failed to read may be. */
export function guessInput(bytes: Uint8Array): string {
  const known = recogniseInput(bytes);
  if (known !== '') return known;
  const text = sampleOf(bytes);
  if (/^(\{\s*["}]|\[\s*[[{"\]])/.test(text)) return '; this is JSON: use from=json';
  if (/^(```|\/[/*])/.test(text)) return '; remove the comment or the Markdown fence that the text starts with';
  if (/^(T2JqA|4f626a01)/.test(text)) return '; this is a container file in base64 or hex: decode it first';
  if (/^(?=.*\d)[\da-f]{8}[\da-f\s]*$/i.test(text)) return '; this is hex: use batch=hex';
  if (/^[\w+/-]{7}[\w+/=\r\n-]*$/.test(text)) return '; this is base64: use batch=base64';
  const isTable = /^[ -\xff]*[,;\t][\t\r\n -\xff]*$/.test(text);
  return isTable ? '; if this is CSV, send Content-Type: text/csv or use from=csv' : '';
}
