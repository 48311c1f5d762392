import { resolve } from 'node:path';
import protobuf from 'protobufjs';
import { type Decoder, type Encoder, headerOf, messageDecoder, type SchemaFile } from './codec.js';

// fromObject and toObject are generated code, and quicker than the library's full ProtoJSON extension. With these
// options, and the fields below converted by hand, they give the same JSON for the shapes measured.
const AS_JSON = { longs: String, enums: String, bytes: String, json: true };
const AS_AVRO = { longs: Number, enums: String, defaults: true };

type Fields = Record<string, unknown>;

interface FieldConverter<Wire = never> {
  fromJson(text: string): unknown;
  toValue(wire: Wire, forAvro: boolean): unknown;
}

const BY_HAND: Record<string, FieldConverter> = {
  'google.protobuf.Timestamp': {
    fromJson: (text) => {
      const millis = Date.parse(text);
      return { seconds: Math.floor(millis / 1000), nanos: (millis % 1000) * 1e6 };
    },
    toValue: ({ seconds, nanos }: { seconds: { toNumber(): number }; nanos: number }, forAvro) => {
      const millis = seconds.toNumber() * 1000 + nanos / 1e6;
      return forAvro ? millis : new Date(millis).toISOString();
    },
  },
  // Node's base64 is far quicker than the library's on long values.
  bytes: { fromJson: (text) => Buffer.from(text, 'base64'), toValue: (bytes: Buffer) => bytes.toString('base64') },
};

function fieldsByHand(type: protobuf.Type): (FieldConverter & { name: string })[] {
  return type.fieldsArray.flatMap(({ name, type }) => (BY_HAND[type] ? [{ name, ...BY_HAND[type] }] : []));
}

/** The first message of the file. */
function messageType({ folder, file }: SchemaFile): protobuf.Type {
  const root = new protobuf.Root();
  root.resolvePath = (_origin, path) => resolve(folder, path);
  root.loadSync(file).resolveAll();
  const declared = (parent: protobuf.Namespace): protobuf.Type[] =>
    parent.nestedArray.flatMap((child) => {
      if (child instanceof protobuf.Type) return child.filename === resolve(folder, file) ? [child] : [];
      return child instanceof protobuf.Namespace ? declared(child) : [];
    });
  return declared(root)[0]!;
}

export function protobufDecoder(sources: SchemaFile[], forAvro: boolean): Decoder {
  const options = forAvro ? AS_AVRO : AS_JSON;
  let reader = protobuf.Reader.create(Buffer.alloc(0));
  return messageDecoder(sources, (source) => {
    const type = messageType(source);
    const byHand = fieldsByHand(type);
    const converted: unknown[] = [];
    return (bytes, start, end) => {
      if (reader.buf !== bytes) reader = protobuf.Reader.create(bytes);
      reader.pos = start;
      const message = type.decode(reader, end - start) as protobuf.Message & Fields;
      for (let at = 0; at < byHand.length; at++) {
        const { name, toValue } = byHand[at]!;
        converted[at] = toValue(message[name] as never, forAvro);
        message[name] = null;
      }
      const value = type.toObject(message, options);
      for (let at = 0; at < byHand.length; at++) value[byHand[at]!.name] = converted[at];
      return value;
    };
  });
}

function hasEnum(type: protobuf.Type, seen = new Set([type])): boolean {
  return type.fieldsArray.some(({ resolvedType: inner }) =>
    inner instanceof protobuf.Type ? !seen.has(inner) && hasEnum(inner, seen.add(inner)) : Boolean(inner),
  );
}

export function protobufEncoder(schema: SchemaFile): Encoder {
  const type = messageType(schema);
  const header = headerOf(schema);
  const idWord = header.length && header.readUInt32LE(1);
  const byHand = fieldsByHand(type);
  // `encode` takes parsed JSON as it is, but for the names of enums.
  const needsFromObject = hasEnum(type);
  const encode = (value: object, writer: protobuf.Writer): protobuf.Writer => {
    const fields = value as Fields;
    for (const { name, fromJson } of byHand) fields[name] = fromJson(fields[name] as string);
    const message = needsFromObject ? type.fromObject(fields) : fields;
    return type.encode(message, header.length ? writer.uint32(0).fixed32(idWord).uint32(0) : writer);
  };
  return {
    one: (value) => encode(value, protobuf.Writer.create()).finish() as Buffer,
    batch: () => {
      const writer = protobuf.Writer.create();
      return { write: (value) => void encode(value, writer.fork()).ldelim(), finish: () => writer.finish() as Buffer };
    },
  };
}
