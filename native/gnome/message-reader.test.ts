import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MessageReader } from './message-reader.ts';

test('messages and their bytes come out whole, however the stream is cut', () => {
  const message = fc.record({ value: fc.string({ unit: 'grapheme' }), bytes: fc.uint8Array() });
  fc.assert(
    fc.property(fc.array(message), fc.integer({ min: 1, max: 40 }), (sent, size) => {
      const line = ({ value, bytes }) => Buffer.from(`${JSON.stringify({ value, bytes: bytes.length })}\n`);
      const stream = Buffer.concat(sent.flatMap((one) => [line(one), one.bytes]));
      const read = [];
      const reader = new MessageReader(({ value }, bytes) =>
        read.push({ value, bytes: Uint8Array.from(bytes) }),
      );
      for (let at = 0; at < stream.length; at += size) reader.push(stream.subarray(at, at + size));
      expect(read).toEqual(sent);
    }),
  );
});
