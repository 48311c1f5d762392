import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frameMessage, MessageReader } from '../../src/grpc/messages.js';

test('a message follows a flag and its length', () => {
  expect(frameMessage(Buffer.from('hi')).toString('hex')).toBe('00000000026869');
});

test('messages come out whole wherever their chunks are cut', () => {
  const messages = fc.array(fc.uint8Array({ maxLength: 20 }).map((bytes) => Buffer.from(bytes)));
  const property = fc.property(messages, fc.infiniteStream(fc.integer({ min: 1, max: 40 })), (sent, sizes) => {
    const bytes = Buffer.concat(sent.map(frameMessage));
    const reader = new MessageReader();
    let position = 0;
    function whole(read) {
      for (;;) {
        const value = read();
        if (value !== undefined) return value;
        expect(position).toBeLessThan(bytes.length);
        const start = position;
        position += sizes.next().value;
        reader.push(bytes.subarray(start, position));
      }
    }
    for (const message of sent) {
      const length = whole(() => reader.readLength());
      expect(whole(() => reader.read(length))).toEqual(message);
    }
    expect(reader.unreadBytes).toBe(0);
  });
  fc.assert(property, { seed: 1 });
});
