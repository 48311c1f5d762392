import type { Type } from '../../schema/model.js';
import type { Consumer } from './consumer.js';

/** Gives the size of each record as it came. Its target is a type with as few fields as the caller has at hand. */
export function lengthsConsumer(): Consumer<Type, Uint32Array> {
  const lengths: number[] = [];
  return {
    bind: () => (_bytes, start, end) => void lengths.push(end - start),
    typesRead: (type) => [type],
    finish: () => new Uint32Array(lengths),
  };
}
