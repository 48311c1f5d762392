import type { Eventually } from '../../base/eager.js';
import type { RecordType, Type } from '../../schema/model.js';

/** Present once it has been loaded. */
export let avroAsProtobuf: (type: Type) => RecordType;

/** The mapping needs the `.proto` parser, which is slow to load. */
export function loadProtobufMapping(): Eventually<typeof avroAsProtobuf> {
  if (avroAsProtobuf !== undefined) return avroAsProtobuf;
  return import('../../schema/mapping/avro-as-protobuf.js').then((loaded) => {
    avroAsProtobuf = loaded.avroAsProtobuf;
    return avroAsProtobuf;
  });
}
