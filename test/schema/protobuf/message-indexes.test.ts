import { expect, test } from 'vitest';
import { indexesOf, messageAt } from '../../../src/schema/protobuf/message-indexes.js';
import { declaredMessages, findMessage } from '../../../src/schema/protobuf/messages.js';
import { serializeProtobufSchema } from '../../../src/schema/protobuf/serialize.js';
import { printProtobufSchema } from '../../../src/schema/protobuf/text/print-file.js';
import { PROTO2, PROTO3, parse } from './support.js';

/** A message M from one letter for each member: `m` is a map, `s` one that is spelled out, a capital a message. */
function nested(members: string) {
  const declare = (letter, at) => {
    const number = members.length - at;
    if (letter === 'm') return `map<string, int32> f${at} = ${number};`;
    if (letter !== 's') return `message ${letter} {}`;
    return `repeated F${at}Entry f${at} = ${number};
      message F${at}Entry { option map_entry = true; string key = 1; int32 value = 2; }`;
  };
  return parse(`${PROTO3} message M { ${[...members].map(declare).join(' ')} }`);
}

/** What each index from 0 is read as: a letter, `?` for a refusal as ambiguous, and `-` for no message. */
function readings(schema, count) {
  return Array.from({ length: count }, (_, index) => {
    try {
      return messageAt(schema, [0, index]).name.at(-1);
    } catch (error) {
      return { ambiguous_value: '?', message_not_found: '-' }[error.code];
    }
  }).join('');
}

test('indexes do not count enums, and lead back', () => {
  const shop = parse(`${PROTO3} import "google/type/money.proto";
    message Item { google.type.Money price = 1; message Note {} } enum Unused { NONE = 0; }
    message Order { enum E { Z = 0; } message Note {} message Gift {} }`);
  const messages = declaredMessages(shop);
  const indexes = messages.map((message) => indexesOf(shop, message));
  expect(indexes).toEqual([[0], [0, 0], [1], [1, 0], [1, 1]]);
  expect(indexes.map((path) => messageAt(shop, path))).toEqual(messages);
  expect(messageAt(shop, []).name).toBe('Item');
  for (const path of [[2], [0, 0, 0]]) expect(() => messageAt(shop, path)).toThrow('no message at the indexes');
  expect(() => indexesOf(shop, findMessage(shop, 'Money'))).toThrow('comes from an import');
});

test.each([
  ['ABm', 'AB--'],
  ['mA', 'AA-'],
  ['mAB', 'A?B-'],
  ['AmB', 'ABB-'],
  ['AmBC', 'AB?C-'],
  ['sAB', 'A?B-'],
  ['ssAB', 'ABAB-'],
  // Printed by another registry, this may have been AmBm, mAmB or any other order.
  ['mmAB', 'A??B-'],
])('%s is read as %s, also once the registry has printed it', (members, expected) => {
  const schema = nested(members);
  const printed = [false, true].map((normalize) => parse(printProtobufSchema(schema, { normalize })));
  for (const each of [schema, ...printed]) expect(readings(each, expected.length)).toBe(expected);
});

test('no client is misread, whatever the order in its file, and whether or not a print has kept that', () => {
  const orders = (maps, letters) =>
    maps === 0 || letters === ''
      ? [letters + 'm'.repeat(maps)]
      : [
          ...orders(maps - 1, letters).map((rest) => `m${rest}`),
          ...orders(maps, letters.slice(1)).map((rest) => letters[0] + rest),
        ];
  for (const members of [1, 2, 3].flatMap((maps) => orders(maps, 'ABC'))) {
    const stored = [{}, { normalize: true }, { ignoreMapOrder: true }].map((style) =>
      parse(printProtobufSchema(nested(members), style)),
    );
    for (const schema of [...stored, nested(members.replaceAll('m', 's'))]) {
      const read = readings(schema, members.length);
      for (const letter of 'ABC') {
        for (const index of [members.indexOf(letter), 'ABC'.indexOf(letter)]) {
          expect([letter, '?'], members).toContain(read[index]);
          expect(messageAt(schema, [0, index], letter).name).toBe(`M.${letter}`);
        }
      }
    }
  }
});

test('a refusal names the cause and the cure, and a name may not contradict the indexes', () => {
  expect(() => messageAt(nested('mAB'), [0, 1])).toThrow(/may mean M.B or M.A, since .* a map .* set `message`/);
  expect(() => messageAt(nested('mAB'), [0], 'B')).toThrow('name M, but `message` is M.B');
});

test('we write no index that a client would take for a sibling', () => {
  const written = (members, name) => {
    const schema = nested(members);
    return indexesOf(schema, findMessage(schema, name));
  };
  expect([written('ABm', 'B'), written('mAB', 'A'), written('sAB', 'B')]).toEqual([
    [0, 1],
    [0, 0],
    [0, 2],
  ]);
  expect(() => written('mAB', 'B')).toThrow('a consumer may read it as M.A');
  expect(() => written('sAB', 'A')).toThrow('a consumer may read it as M.B');
});

test('a serialized schema has its entries last, so that every client counts as its text does', () => {
  expect(readings(parse(serializeProtobufSchema(nested('mAmB'))), 3)).toBe('AB-');
});

test('groups, maps and messages keep their order in print', () => {
  const schema = parse(`${PROTO2} message X { extensions 1 to 9; } message M { optional int32 z = 9;
    extend X { optional group G = 1 {} } message A {} map<int32, int32> m = 2; message B {} optional group H = 1 {} }`);
  const order = ({ file }) => file.proto.messageType[1].nestedType.map(({ name }) => name);
  for (const normalize of [false, true]) {
    expect(order(parse(printProtobufSchema(schema, { normalize })))).toEqual(['G', 'A', 'MEntry', 'B', 'H']);
  }
});
