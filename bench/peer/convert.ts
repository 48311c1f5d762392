import { avroDecoder, avroEncoder, containerDecoder, containerEncoder } from './avro.js';
import type { Conversion, Decoder, Encoder } from './codec.js';
import { csvDecoder } from './csv.js';
import { jsonDecoder, jsonEncoder } from './json.js';
import { protobufDecoder, protobufEncoder } from './protobuf.js';

/** CSV and containers hold batches only. */
type BatchFirst<Codec extends { batch: unknown }> = Pick<Codec, 'batch'> & Partial<Codec>;

export interface PeerConverter {
  one(payload: Buffer): Buffer;
  batch(body: Buffer): Promise<Buffer>;
}

export function decoderFor({ from, to, sources, target }: Conversion): BatchFirst<Decoder> {
  switch (from) {
    case 'json':
      return jsonDecoder;
    case 'csv':
      return csvDecoder(target!);
    case 'avro':
      return avroDecoder(sources, target);
    case 'protobuf':
      return protobufDecoder(sources, to === 'avro');
    case 'container':
      return containerDecoder(sources[0]!);
  }
}

export function encoderFor({ to, target }: Pick<Conversion, 'to' | 'target'>): BatchFirst<Encoder> {
  if (to === 'avro') return avroEncoder(target!);
  if (to === 'protobuf') return protobufEncoder(target!);
  return to === 'container' ? containerEncoder(target!) : jsonEncoder;
}

/** The usual way to convert in Node: decode each record into an object, and encode the object. */
export function peerConverter(conversion: Conversion): PeerConverter {
  const decoder = decoderFor(conversion);
  const encoder = encoderFor(conversion);
  return {
    one: (payload) => encoder.one!(decoder.one!(payload)),
    batch: async (body) => {
      const output = encoder.batch();
      // Encoders share a buffer, so nothing may be awaited between the first write and the finish, except by a stream.
      const reading = decoder.batch(body, output.write);
      if (reading) await reading;
      return output.finish();
    },
  };
}
