/** The Avro type that records have once `drop` and `hash` have acted on them. */
import { GatewayError } from '../../base/errors.js';
import { type PathRules, type PathState, rootState, stateInField } from '../field-paths.js';
import { isJsonText } from '../json-schema/mapped.js';
import { branchesOf, describeType, type Field, type RecordType, type Type, withoutNull } from '../model.js';
import { withinStack } from '../stack.js';
import { asHashed, protobufIdentityOf } from './identity.js';
import { PairMap } from './pair-map.js';

export interface ProtectedType {
  record: RecordType;
  /** The entries that name a field, or lead into a value whose keys only its records know. */
  matched: Set<string>;
}

interface Protecting {
  /** Gives dropped fields too, but without their defaults. */
  keepsDropped?: boolean;
  /** Takes values that `hash` cannot, for a caller that only asks what matches. */
  isLenient?: boolean;
}

/** The Avro of a message whose members only its values name. */
const OPEN_MESSAGE = /^google\.protobuf\.(Struct|Value|ListValue|Any)(_level\d+)?$/;
/** Any other default may spell a protected value. */
const EMPTY_DEFAULT = /^(null|\[\s*\]|\{\s*\})$/;
const TEXT: Type = { kind: 'string' };

function isOpenMessage({ name, fields: [first] }: RecordType): boolean {
  return OPEN_MESSAGE.test(name) && first !== undefined && protobufIdentityOf(first) !== undefined;
}

function recordsIn(type: Type): RecordType[] {
  if (type.kind === 'array' || type.kind === 'map') return recordsIn(type.kind === 'map' ? type.values : type.items);
  return type.kind === 'union' ? type.branches.flatMap(recordsIn) : type.kind === 'record' ? [type] : [];
}

export function protectedType(root: RecordType, rules: PathRules, how: Protecting = {}): ProtectedType {
  const records = new PairMap<RecordType>();
  const matched = new Set<string>();
  const note = (entries: string[]): void => entries.forEach((entry) => void matched.add(entry));

  function protectRecord(record: RecordType, state: PathState, path: string): RecordType {
    const known = records.get(record, state);
    if (known) return known;
    const copy = records.set(record, state, { ...record });
    copy.fields = record.fields.flatMap((field): Field[] => {
      const inner = stateInField(rules, state, record, field);
      note(inner.ended);
      if (inner.action === 'drop' && !how.keepsDropped) return [];
      if (!inner.isLive) return [field];
      if (inner.action === 'hash' && protobufIdentityOf(field)?.isEnum) refuse(path + field.name, 'an enum');
      const type = protectType(field.type, inner, path + field.name);
      const kept = { ...field, type, defaultJson: keepsDefault(field, inner) ? field.defaultJson : undefined };
      return [inner.action === 'hash' ? asHashed(kept, rules.keyId, withoutNull(field.type).kind === 'bytes') : kept];
    });
    return copy;
  }

  function keepsDefault({ defaultJson = 'null' }: Field, { action }: PathState): boolean {
    return EMPTY_DEFAULT.test(defaultJson) || (action === undefined && !/^"?\s*[[{]/.test(defaultJson));
  }

  function protectType(type: Type, state: PathState, path: string): Type {
    if (type.kind === 'null') return type;
    if (type.kind === 'array') return { ...type, items: protectType(type.items, state, path) };
    if (type.kind === 'union') {
      const branches = branchesOf(type).map((branch) => protectType(branch, state, path));
      // Text and bytes both become text.
      return { ...type, branches: [...new Set(branches)] };
    }
    if (type.kind === 'map') {
      const hasRecords = recordsIn(type.values).some((record) => !isOpenMessage(record));
      if (hasRecords) return { ...type, values: protectType(type.values, state.inMapOfRecords(), path) };
      note(state.leadingIn(false));
      return state.action === undefined ? type : { ...type, values: protectType(type.values, state, path) };
    }
    const isText = type.kind === 'string' || (type.kind === 'bytes' && type.logical === undefined);
    if (state.action === 'hash') {
      // The hash of JSON text would be that of its quotes and escapes too, and no filter would find it.
      if (isJsonText(type)) refuse(path, 'JSON text, which may hold any value');
      if (!isText) refuse(path, describeType(type));
      return TEXT;
    }
    if (type.kind === 'record' && !isOpenMessage(type)) return protectRecord(type, state, `${path}.`);
    if (isText || type.kind === 'record') note(state.leadingIn(isText && !isJsonText(type)));
    return type;
  }

  function refuse(path: string, what: string): void {
    if (how.isLenient) return;
    const detail = `hash takes text or bytes, but \`${path}\` is ${what}; drop it, or name the text inside it`;
    throw new GatewayError('schema_mismatch', detail);
  }

  return { record: withinStack(() => protectRecord(root, rootState(rules), '')), matched };
}
