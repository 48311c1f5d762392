import type { Decoder, Emit, Encoder } from './codec.js';

/** A batch is one JSON array, which takes one call to parse. */
export const jsonDecoder: Decoder = {
  one: (payload) => JSON.parse(payload.toString()),
  batch: (body, emit) => {
    for (const value of JSON.parse(body.toString())) emit(value);
  },
};

export function parseLines(lines: Buffer, emit: Emit): void {
  for (const line of lines.toString().split('\n')) if (line) emit(JSON.parse(line));
}

/** A batch is NDJSON. */
export const jsonEncoder: Encoder = {
  one: (value) => Buffer.from(JSON.stringify(value)),
  batch: () => {
    let lines = '';
    const write = (value: object): void => {
      lines += `${JSON.stringify(value)}\n`;
    };
    return { write, finish: () => Buffer.from(lines) };
  },
};
