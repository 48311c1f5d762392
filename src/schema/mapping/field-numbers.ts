import { memoized } from '../../base/memoized.js';
import { withProtobufIdentity } from '../avro/identity.js';
import type { Field, ProtobufField, RecordType, Type } from '../model.js';
import { withinStack } from '../stack.js';
import { protobufAsAvro } from './protobuf-to-avro.js';

/** The type of a field's values, inside any list or map. */
function valueTypeOf(type: Type): Type {
  return type.kind === 'array' ? type.items : type.kind === 'map' ? type.values : type;
}

/** The Avro record that a message is stored as, in which each field says which Protobuf field it is. */
export const numberedRecordOf = memoized((root: RecordType): RecordType => {
  const copies = new Map<RecordType, RecordType>();

  function copyRecord(record: RecordType, message: RecordType): RecordType {
    const known = copies.get(record);
    if (known) return known;
    const copy = { ...record };
    copies.set(record, copy);
    copy.fields = record.fields.map((field, index) => {
      const { name, type, protobuf } = message.fields[index] as Field & { protobuf: ProtobufField };
      const values = valueTypeOf(type);
      return withProtobufIdentity(
        { ...field, type: copyType(field.type, values) },
        {
          fields: [{ message: message.name, number: protobuf.number, name }],
          isEnum: values.kind === 'enum' || undefined,
        },
      );
    });
    return copy;
  }

  function copyType(type: Type, values: Type): Type {
    if (type.kind === 'record') return copyRecord(type, values as RecordType);
    if (type.kind === 'union') return { ...type, branches: type.branches.map((branch) => copyType(branch, values)) };
    if (type.kind === 'array') return { ...type, items: copyType(type.items, values) };
    return type.kind === 'map' ? { ...type, values: copyType(type.values, values) } : type;
  }

  return withinStack(() => copyRecord(protobufAsAvro(root).type, root));
});
