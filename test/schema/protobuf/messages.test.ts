import { expect, test } from 'vitest';
import { findMessage } from '../../../src/schema/protobuf/messages.js';
import { PROTO3, parse } from './support.js';

const shop = parse(`${PROTO3} package shop; import "google/type/money.proto";
  message Item { google.type.Money price = 1; message Note {} }
  enum Unused { NONE = 0; }
  message Order { map<string, Item> items = 1; Order parent = 2; enum E { Z = 0; } message Note {} message Gift { Order o = 1; } }`);

test.each([
  [undefined, 'shop.Order'],
  ['shop.Item', 'shop.Item'],
  ['.shop.Item', 'shop.Item'],
  ['Item', 'shop.Item'],
  ['Gift', 'shop.Order.Gift'],
  ['Order.Note', 'shop.Order.Note'],
  ['Money', 'google.type.Money'],
])('the name %s finds %s', (name, fullName) => {
  expect(findMessage(shop, name).name).toBe(fullName);
});

test('a name that finds nothing, or several messages, is refused with the choices', () => {
  expect(() => findMessage(shop, 'order')).toThrow('did you mean `Order`?');
  expect(() => findMessage(shop, 'Basket')).toThrow(expect.objectContaining({ code: 'message_not_found' }));
  expect(() => findMessage(shop, 'Note')).toThrow('may mean shop.Item.Note or shop.Order.Note');
  expect(() => findMessage(parse(`${PROTO3} message A {} message B {}`))).toThrow('set `message` to A or B');
  expect(() => findMessage(parse(PROTO3))).toThrow('declares no message');
});
