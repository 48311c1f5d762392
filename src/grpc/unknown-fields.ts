import type { PackageDefinition } from '@grpc/proto-loader';
import { invalidOption } from '../gateway/options.js';
import { VarintReader } from '../pipeline/bytes.js';
import { PACKAGE } from './rpc.js';
import { valueLength } from './services/payload-field.js';

/** The part of a DescriptorProto that is needed here. */
export interface MessageDescriptor {
  name: string;
  field: { name: string; number: number; type: string; typeName: string }[];
}

/** Requests have no fixed-width fields and no packed lists, so every other field is a varint. */
const LENGTH_DELIMITED_TYPE = /^TYPE_(STRING|BYTES|MESSAGE)$/;

/**
 * Refuses a field that the message's type does not declare, at any depth. Protobuf would skip it, and the call would
 * then do something other than what a newer client asked for.
 */
export function refuseUnknownFields(bytes: Buffer, type: MessageDescriptor, types: PackageDefinition): void {
  const reader = new VarintReader(bytes);
  while (reader.position < bytes.length) {
    const tag = reader.unsigned();
    const length = valueLength(reader, tag % 8);
    const start = reader.position;
    reader.position += length;
    if (!(reader.position <= bytes.length)) throw new RangeError('a field runs past the end of its message');
    const number = Math.floor(tag / 8);
    const field = type.field.find((declared) => declared.number === number);
    if (field === undefined || tag % 8 !== (LENGTH_DELIMITED_TYPE.test(field.type) ? 2 : 0)) {
      const fault = field ? `has another type for field ${number} (${field.name})` : `has no field ${number}`;
      throw invalidOption(`this gateway's ${type.name} ${fault}; leave the field out, or upgrade the gateway`);
    }
    if (field.type === 'TYPE_MESSAGE') {
      const inner = (types[`${PACKAGE}.${field.typeName}`] ?? types[field.typeName]) as { type: MessageDescriptor };
      refuseUnknownFields(bytes.subarray(start, reader.position), inner.type, types);
    }
  }
}
