import type { PackageDefinition, ServiceDefinition } from '@grpc/proto-loader';
import { invalidOption } from '../gateway/options.js';
import { VarintReader } from '../pipeline/bytes.js';
import { packPayloads } from '../pipeline/split/payloads.js';
import { LENGTH_DELIMITED, readPayloadField, skipValue, VARINT, writePayloadField } from './payload-field.js';
import { type Definition, fullNameOf, PACKAGE, type Service, type Wire } from './rpc.js';

/** The part of a DescriptorProto that is needed here. */
interface MessageDescriptor {
  name: string;
  field: { name: string; number: number; type: string; typeName: string }[];
}

/** Requests have no fixed-width fields and no packed lists, so every other type is a varint. */
const LENGTH_DELIMITED_TYPE = /^TYPE_(STRING|BYTES|MESSAGE)$/;
const NO_PAYLOADS = packPayloads([]);

export function createWire(service: Service, name: string, types: PackageDefinition): Wire {
  const definition = (types[fullNameOf(service)] as ServiceDefinition)[name] as Definition;
  const type = definition.requestType.type as MessageDescriptor;
  const payloadField = type.field.find((field) => field.name === 'payloads')?.number;

  function requestDeserialize(bytes: Buffer): object {
    // Health and reflection are gRPC's own, and their newer clients must keep working.
    if (service.package === undefined) refuseUnknownFields(bytes, type, types);
    return definition.requestDeserialize(bytes);
  }

  return {
    requestStream: definition.requestStream,
    decode(message) {
      const { payloads, rest } = readPayloadField(message, payloadField);
      return { ...requestDeserialize(rest), ...(payloadField && { payloads }) };
    },
    encode: ({ payloads = NO_PAYLOADS, ...fields }) =>
      writePayloadField(payloads, definition.responseSerialize(fields)),
    ...service.rpcs[name]?.wire?.({ ...definition, requestDeserialize }),
  };
}

/** Protobuf would skip such a field, and the call would then do something other than what its client asked for. */
function refuseUnknownFields(bytes: Buffer, type: MessageDescriptor, types: PackageDefinition): void {
  for (const reader = new VarintReader(bytes); reader.position < bytes.length; ) {
    const tag = reader.unsigned();
    const start = skipValue(reader, tag, bytes.length);
    const number = Math.floor(tag / 8);
    const field = type.field.find((declared) => declared.number === number);
    if (field === undefined || tag % 8 !== (LENGTH_DELIMITED_TYPE.test(field.type) ? LENGTH_DELIMITED : VARINT)) {
      const fault = field ? `has another type for field ${number} (${field.name})` : `has no field ${number}`;
      throw invalidOption(`this gateway's ${type.name} ${fault}; leave the field out, or upgrade the gateway`);
    }
    if (field.type === 'TYPE_MESSAGE') {
      const inner = (types[`${PACKAGE}.${field.typeName}`] ?? types[field.typeName]) as { type: MessageDescriptor };
      refuseUnknownFields(bytes.subarray(start, reader.position), inner.type, types);
    }
  }
}
