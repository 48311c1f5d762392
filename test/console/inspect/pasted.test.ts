import { expect, test } from 'vitest';
import { readPasted } from '../../../src/console/inspect/pasted.js';

const MESSAGE = Buffer.from('\0\0\0\0\x01\x04r1\nfound a | b \xfb\xff', 'latin1');
const HEX = MESSAGE.toString('hex');

test.each([
  ['hex', HEX],
  ['spaced hex in capitals', ` ${HEX.toUpperCase().replace(/../g, '$& ')}\r\n`],
  ['a C array', HEX.replace(/../g, '0x$&, ')],
  ['a C array without leading zeros', [...MESSAGE].map((byte) => `0x${byte.toString(16)}`).join(', ')],
  ['escapes', HEX.replace(/../g, '\\x$&')],
  ['xxd', '00000000: 0000 0000 0104 7231 0a66 6f75 6e64 2061  ......r1.found a\n00000010: 207c 2062 20fb ff    | b ..'],
  [
    'hexdump -C',
    '00000000  00 00 00 00 01 04 72 31  0a 66 6f 75 6e 64 20 61  |......r1.found a|\n00000010  20 7c 20 62 20 fb ff   | | b ..|\n00000017',
  ],
  ['hex in quotes', `"${HEX}"`],
  ['hex in single quotes', `'${HEX}'`],
  ['hex in brackets', `[${HEX.replace(/..(?!$)/g, '$& ')}]`],
  ['a list of 0x', `[${HEX.replace(/../g, '0x$&, ')}]`],
  ['hex with dashes', HEX.toUpperCase().replace(/..(?!$)/g, '$&-')],
  ['base64', MESSAGE.toString('base64')],
  ['base64 for URLs', MESSAGE.toString('base64url')],
  ['base64 from a JSON log', `"${MESSAGE.toString('base64')}"`],
])('%s gives the bytes', (_, text) => {
  expect(Buffer.from(readPasted(text).bytes)).toEqual(MESSAGE);
});

test('lines are a batch when each is framed, and one message when they are wrapped', () => {
  expect(readPasted('AAAAAAEC\nAAAAAAEE')).toMatchObject({ notation: 'base64', isLines: true });
  expect(readPasted(Buffer.alloc(100).toString('base64').replace(/.{76}/, '$&\n')).bytes).toEqual(new Uint8Array(100));
});

test('JSON stays as it is, and other text is refused with its cause', () => {
  expect(readPasted('\uFEFF{"a": 1}').notation).toBe('json');
  expect(() => readPasted('what is this?')).toThrow('not JSON, CSV, hex or base64');
});

test.each([
  ['0 0 0 0 1 4', 'two digits'],
  ['0000000 0000 0000 0401 3172\n0000008', 'swaps bytes'],
  ['00000000: 0000 0000 0000 0000 0000 0000 0000 0000  ................\n*\n00000030: 0102  ..', 'leaves out'],
])('%j would give wrong bytes, and is refused', (text, cause) => {
  expect(() => readPasted(text)).toThrow(cause);
});

test.each([
  ['[10, 20, 30]', 'json'],
  ['[0]', 'json'],
  ['[0.5]', 'json'],
  ['"face"', 'json'],
  ['"2026-03-14"', 'json'],
  ['[\n  {"a": 1},\n  {"a": 2}\n]', 'json'],
  ['id,name\n1,x', 'csv'],
  ['"a","b"\n1,2', 'csv'],
  ['a,b\n1,x', 'csv'],
  ['a,b\n1,2', 'csv'],
  ['0x00, 0x01,\n0x02', 'hex'],
])('%j is %s', (text, notation) => {
  expect(readPasted(text).notation).toBe(notation);
});

test.each([
  ['00 65 7', 'inside a byte'],
  ['00657', 'inside a byte'],
  ['[00 65 …]', 'ellipsis'],
  ['00-65-...', 'ellipsis'],
])('%j gives its whole bytes, and a note on its end', (text, note) => {
  expect(readPasted(text)).toMatchObject({
    bytes: Uint8Array.of(0, 0x65),
    notes: [{ text: expect.stringContaining(note) }],
  });
});

test.each([
  ['hex', 16],
  ['hex', 32],
  ['base64', 24],
  ['base64', 48],
])('framed lines of %s are a batch though the first has %i bytes, and the user can say otherwise', (notation, size) => {
  const framed = (length) => Buffer.concat([Buffer.of(0, 0, 0, 0, 1), Buffer.alloc(length - 5, 'x')]);
  const text = [framed(size), framed(9)].map((message) => message.toString(notation)).join('\n');
  expect(readPasted(text).isLines).toBe(true);
  expect(readPasted(text, undefined, 'none').bytes).toHaveLength(size + 9);
});

test('lines that name no schema are joined, with the offer to read each', () => {
  const { bytes, notes } = readPasted('0802\n0804');
  expect([bytes.length, notes[0].offer.settings]).toEqual([4, { batch: 'hex' }]);
  expect(readPasted('0802\n0804', undefined, 'hex').isLines).toBe(true);
});
