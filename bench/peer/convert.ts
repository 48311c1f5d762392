import type { Conversion, Decoder, Encoder } from './codec.js';
import { jsonDecoder, jsonEncoder } from './json.js';

/** CSV and containers hold batches only. */
type BatchFirst<Codec extends { batch: unknown }> = Pick<Codec, 'batch'> & Partial<Codec>;

export interface PeerConverter {
  /** Absent for CSV and containers. */
  one?(payload: Buffer): Buffer;
  batch(body: Buffer): Promise<Buffer>;
}

// Each library loads on first use, so that a command starts as quickly as one written for its job alone.
export async function decoderFor({ from, to, sources, target }: Conversion): Promise<BatchFirst<Decoder>> {
  switch (from) {
    case 'json':
      return jsonDecoder;
    case 'csv':
      return (await import('./csv.js')).csvDecoder(target!);
    case 'avro':
      return (await import('./avro.js')).avroDecoder(sources, target);
    case 'protobuf':
      return (await import('./protobuf.js')).protobufDecoder(sources, to === 'avro' || to === 'container');
    case 'container':
      return (await import('./container.js')).containerDecoder(sources[0]!);
  }
}

export async function encoderFor({ to, target }: Pick<Conversion, 'to' | 'target'>): Promise<BatchFirst<Encoder>> {
  if (to === 'avro') return (await import('./avro.js')).avroEncoder(target!);
  if (to === 'protobuf') return (await import('./protobuf.js')).protobufEncoder(target!);
  return to === 'container' ? (await import('./container.js')).containerEncoder(target!) : jsonEncoder;
}

/** The usual way to convert in Node: decode each record into an object, and encode the object. */
export async function peerConverter(conversion: Conversion): Promise<PeerConverter> {
  const decoder = await decoderFor(conversion);
  const encoder = await encoderFor(conversion);
  return {
    one: decoder.one && encoder.one && ((payload) => encoder.one!(decoder.one!(payload))),
    batch: async (body) => {
      const output = encoder.batch();
      // Encoders share a buffer, so nothing may be awaited between the first write and the finish, except by a stream.
      const reading = decoder.batch(body, output.write);
      if (reading) await reading;
      return output.finish();
    },
  };
}
