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
  expect(() => readPasted('000')).toThrow('middle of a byte');
  expect(() => readPasted('a,b\n1,x')).toThrow('not JSON, hex or base64');
});

test.each([
  ['0 0 0 0 1 4', 'two digits'],
  ['0000000 0000 0000 0401 3172\n0000008', 'swaps bytes'],
  ['00000000: 0000 0000 0000 0000 0000 0000 0000 0000  ................\n*\n00000030: 0102  ..', 'leaves out'],
])('%j would give wrong bytes, and is refused', (text, cause) => {
  expect(() => readPasted(text)).toThrow(cause);
});
