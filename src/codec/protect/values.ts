/**
 * Drops or hashes values where they lie on the tape. It walks a record in its own type, where a recursive message, a
 * `Struct` and an `Any` can still be looked into. A dropped field of an Avro record stays, since the stored type lacks it.
 */
import { isUtf8 } from 'node:buffer';
import { PairMap } from '../../schema/avro/pair-map.js';
import {
  type PathRules,
  type PathState,
  type ProtectAction,
  rootState,
  stateInField,
} from '../../schema/field-paths.js';
import { EXTRA_FIELD, isKeyless } from '../../schema/json-schema/mapped.js';
import type { RecordType, Type } from '../../schema/model.js';
import {
  allocate,
  ascend,
  BRANCH,
  bytes,
  descend,
  ENTRY_WORDS,
  keepText,
  Loss,
  noteLoss,
  PRESENT,
  ROOT_SLOT,
  SLOT_WORDS,
  setWords,
  tape,
  textOf,
  viewOf,
} from '../arena.js';
import { nodeOf } from '../compile.js';
import { inField } from '../fault.js';
import { Char } from '../json/tokens.js';
import { keyText, moveEntry } from '../map-keys.js';
import { type FieldNode, Kind, type Node } from '../node.js';
import { readProtobuf } from '../protobuf/reader.js';
import { encodeAsBytes } from '../protobuf/writer.js';
import { pathsAlong } from './extra-members.js';
import { type HmacKey, hashInPlace, hmacKeyOf } from './hmac.js';
import { type JsonPaths, notText, protectJsonText } from './json-text.js';
import { discardUnknownFields } from './unknown-fields.js';

/** Protects the value in a slot. */
type Visit = (slot: number) => void;

/** What is done with one field. One with no `visit` is unset. */
interface FieldVisit {
  field: FieldNode;
  visit: Visit | undefined;
  /** An unset field with no presence is stored as empty text, which has a hash like any other. */
  hashesUnset: boolean;
}

const PASS: Visit = () => {};

/** The function applies the entries of one action to the record on the tape. */
export function compileProtection(type: Type, rules: PathRules, action: ProtectAction, hashKey = ''): () => void {
  const visit = new Protector(rules, action, hmacKeyOf(hashKey)).visitOf(nodeOf(type), rootState(rules));
  return () => visit(ROOT_SLOT);
}

/** Whether a value is of a form that passes a test, or is a list, map or union of one. */
function holds(node: Node, test: (form: Kind) => boolean): boolean {
  if (node.kind === Kind.Union) return node.branches.some((branch) => holds(branch.node, test));
  return node.kind === Kind.Array || node.kind === Kind.Map ? holds(node.items, test) : test(node.form);
}

const isPlainRecord = (form: Kind): boolean =>
  form === Kind.Record || form === Kind.Message || form === Kind.FieldMask || form === Kind.DurationMessage;
const isText = ({ kind, form }: Node): boolean => kind === Kind.String || form === Kind.Bytes;

class Protector {
  private readonly visits = new PairMap<Visit>();

  constructor(
    private readonly rules: PathRules,
    private readonly action: ProtectAction,
    private readonly key: HmacKey,
  ) {}

  visitOf(node: Node, paths: PathState): Visit {
    if (!paths.reaches(this.action)) return PASS;
    return this.visits.get(node, paths) ?? this.visits.set(node, paths, this.makeVisit(node, paths));
  }

  private hashes(paths: PathState): boolean {
    return this.action === 'hash' && paths.action === 'hash';
  }

  private makeVisit(node: Node, paths: PathState): Visit {
    const { key } = this;
    if (isText(node)) {
      if (this.hashes(paths)) return (slot) => hashInPlace(key, slot);
      return (slot) => mayBeJson(slot) && this.visitJson(slot, paths);
    }
    if (node.kind === Kind.Union) {
      const visits = node.branches.map((branch) => this.visitOf(branch.node, paths));
      return visits.every((visit) => visit === PASS) ? PASS : (slot) => visits[tape[slot + BRANCH]!]!(slot);
    }
    if (node.kind === Kind.Array) {
      const visit = this.visitOf(node.items, paths);
      return visit === PASS ? PASS : (slot) => visitItems(visit, node.items.itemWords, slot);
    }
    if (node.kind === Kind.Map) return this.mapVisit(node, paths);
    if (node.form === Kind.Any) return (slot) => this.visitAny(node, paths, slot);
    if (node.kind === Kind.Record && node.form !== Kind.TimestampMessage) {
      // The fields are planned when a value comes, since types recurse.
      let fields: FieldVisit[] | undefined;
      return (slot) => {
        fields ??= this.fieldVisits(node, paths);
        visitFields(fields, slot);
      };
    }
    return this.hashes(paths) && node.kind !== Kind.Null && node.form !== Kind.NullValue ? refuseToHash : PASS;
  }

  private fieldVisits(record: Node, paths: PathState): FieldVisit[] {
    const type = record.type as RecordType;
    return record.fields.flatMap((field): FieldVisit[] => {
      // JSON shows no fields of the wrappers, `Struct` and `Value`, so paths name none.
      const inner = isPlainRecord(record.form) ? stateInField(this.rules, paths, type, field.field) : paths;
      const isProtobuf = field.number !== 0;
      if (inner.action === 'drop')
        return this.action === 'drop' && isProtobuf ? [{ field, visit: undefined, hashesUnset: false }] : [];
      const isExtra = field.field.name === EXTRA_FIELD && isKeyless(type, field.field);
      const visit = isExtra ? this.extraVisit(type, field.node, inner) : this.visitOf(field.node, inner);
      const hashesUnset = isProtobuf && !field.hasPresence && isText(field.node) && this.hashes(inner);
      return visit === PASS ? [] : [{ field, visit, hashesUnset }];
    });
  }

  private extraVisit(record: RecordType, { nullBranch }: Node, paths: PathState): Visit {
    if (!paths.reaches(this.action)) return PASS;
    const along = pathsAlong(record, this.rules, paths);
    return (slot) => (nullBranch < 0 || tape[slot + BRANCH] !== nullBranch) && this.visitJson(slot, along);
  }

  /** Keys count as names of fields. All the records of a map have one stored type, so their fields fare alike. */
  private mapVisit(map: Node, paths: PathState): Visit {
    const inRecords = holds(map.items, isPlainRecord) ? paths.inMapOfRecords() : undefined;
    const keepsItsType = inRecords !== undefined || holds(map.items, (form) => form === Kind.Uuid);
    return (slot) => {
      const first = tape[slot]!;
      let kept = first;
      for (let entry = first; entry < first + tape[slot + 1]! * ENTRY_WORDS; entry += ENTRY_WORDS) {
        const inner = paths.atKey(keyText(map, entry));
        if (inner.action === 'drop' && this.action === 'drop') continue;
        if (keepsItsType && this.hashes(inner) && !this.hashes(paths)) throw notText();
        if (inner.action !== 'drop') this.visitOf(map.items, inRecords ?? inner)(entry + SLOT_WORDS);
        if (kept !== entry) moveEntry(entry, kept);
        kept += ENTRY_WORDS;
      }
      tape[slot + 1] = (kept - first) / ENTRY_WORDS;
    };
  }

  /** The content of an `Any` whose type the schema lacks cannot be searched, so it is left out, and counts as lost. */
  private visitAny(any: Node, paths: PathState, slot: number): void {
    const [url, value] = any.fields.map(({ offset }) => tape[slot]! + offset) as [number, number];
    if (tape[value + PRESENT] === 0 || tape[value] === tape[value + 1]) return;
    const name = tape[url + PRESENT] === 0 ? '' : textOf(url);
    const type = (any.type as RecordType).protobuf?.messages.get(name.slice(name.lastIndexOf('/') + 1));
    if (type === undefined) {
      tape[value + PRESENT] = 0;
      noteLoss(Loss.Value);
      return;
    }
    const message = nodeOf(type);
    const content = allocate(SLOT_WORDS);
    descend();
    readProtobuf(message, tape[value]!, tape[value + 1]!, content);
    discardUnknownFields(message, content, true);
    this.visitOf(message, paths)(content);
    encodeAsBytes(message, content, value);
    ascend();
  }

  private visitJson(slot: number, paths: JsonPaths): void {
    if (!isUtf8(viewOf(tape[slot]!, tape[slot + 1]!))) return;
    const text = textOf(slot);
    const kept = protectJsonText(text, paths, this.action, (clear) => {
      const value = allocate(SLOT_WORDS);
      keepText(value, clear);
      hashInPlace(this.key, value);
      return textOf(value);
    });
    if (kept !== text) keepText(slot, kept);
  }
}

function refuseToHash(): never {
  throw notText();
}

function mayBeJson(slot: number): boolean {
  const end = tape[slot + 1]!;
  let position = tape[slot]!;
  while (position < end && bytes[position]! <= Char.Space) position++;
  return position < end && (bytes[position] === Char.OpenBrace || bytes[position] === Char.OpenBracket);
}

function visitItems(visit: Visit, itemWords: number, slot: number): void {
  for (let index = 0; index < tape[slot + 1]!; index++) visit(tape[slot]! + index * itemWords);
}

function visitFields(fields: FieldVisit[], record: number): void {
  const block = tape[record]!;
  let index = 0;
  descend();
  try {
    for (; index < fields.length; index++) {
      const { field, visit, hashesUnset } = fields[index]!;
      const slot = block + field.offset;
      if (hashesUnset && tape[slot + PRESENT] === 0) {
        tape[slot + PRESENT] = 1;
        setWords(slot, 0, 0);
      }
      if (visit === undefined) tape[slot + PRESENT] = 0;
      else if (field.number === 0 || tape[slot + PRESENT] !== 0) visit(slot);
    }
  } catch (error) {
    throw inField(error, fields[index]!.field.name);
  }
  ascend();
}
