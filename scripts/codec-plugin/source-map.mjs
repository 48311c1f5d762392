// The printer builds plain strings. Each word in them follows a mark that holds its offset in the chunk, and the marks
// become the source map at the end.
import { encode } from '@jridgewell/sourcemap-codec';

export const markOf = (offset) => `\0${offset}\0`;

/** Part of the chunk's text, with its marks. */
export function copy(code, start, end) {
  return code.slice(start, end).replace(/[\w$]+|[.([]/g, (word, index) => markOf(start + index) + word);
}

/** The text without its marks, and the map from it to `code`. */
export function withSourceMap(marked, code) {
  if (code.includes('\0')) throw new Error('the chunk holds a NUL character, which would pass for a mark');
  const lineStarts = [0, ...Array.from(code.matchAll(/\n/g), ({ index }) => index + 1)];
  const lineOf = new Int32Array(code.length + 1);
  for (const [line, start] of lineStarts.entries()) lineOf.fill(line, start, lineStarts[line + 1]);

  const lines = marked.split('\n').map((line) => {
    let text = '';
    const segments = [];
    for (const [index, part] of line.split('\0').entries()) {
      if (index % 2 === 0) text += part;
      else segments.push([text.length, 0, lineOf[part], part - lineStarts[lineOf[part]]]);
    }
    return { text, segments };
  });
  const mappings = encode(lines.map(({ segments }) => segments));
  return {
    code: lines.map(({ text }) => text).join('\n'),
    map: { version: 3, sources: ['chunk'], names: [], mappings },
  };
}
