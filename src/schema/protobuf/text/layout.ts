// The order in which a scope is printed. A group or a map declares a message where it stands, and Confluent's framing
// counts messages, so the text must give every one its position again.
import { FieldDescriptorProto_Type as FieldType } from '@bufbuild/protobuf/wkt';
import { groupsOf } from '../../../base/lists.js';
import {
  isMapEntry,
  type Message,
  membersOf,
  messagesIn,
  type Package,
  type ProtoField,
  type ProtoFile,
} from '../link/declarations.js';

export interface ProtoPrintOptions {
  /** Sorts imports, fields and enum values, and writes type names in full. */
  normalize?: boolean;
  /** Puts every map before the nested messages, which changes what some clients' message indexes mean. */
  ignoreMapOrder?: boolean;
}

interface PlacedField {
  field: ProtoField;
  /** The message that is printed as part of the field: a group, or the entry of a `map<…>`. */
  declares?: Message;
}

/** Fields that are printed together: one alone, a oneof's, or neighbours that extend one message. */
export type Run = [PlacedField, ...PlacedField[]];

export function layOut(
  file: ProtoFile,
  scope: Package | Message,
  style: ProtoPrintOptions,
): (Run | Message | 'ranges')[] {
  const messages = messagesIn(file, scope).filter((message) => !(style.ignoreMapOrder && isMapEntry(message)));
  const positions = new Map(messages.map((message, position) => [message, position]));
  const lastCounted = messages.findLastIndex((message) => !isMapEntry(message));
  const place = (field: ProtoField): PlacedField => {
    const { type } = field;
    if (type?.kind !== 'message') return { field };
    // Java counts an entry that came spelled out, so it stays so before a later message.
    const staysSpelled = !file.impliedEntries.has(type.proto) && (positions.get(type) ?? lastCounted) < lastCounted;
    return isGroup(field) || (isMapEntry(type) && !staysSpelled) ? { field, declares: type } : { field };
  };
  const { fields: own, proto } = scope.kind === 'message' ? scope : { fields: [], proto: file.proto };
  const extensions = membersOf<ProtoField>(scope, proto.extension);
  const isSorted = style.normalize && ![...own, ...extensions].some(isGroup);
  const placed = [...(isSorted ? sortFields(own) : own), ...extensions].map(place);
  const inFields = new Set(placed.flatMap(({ declares }) => declares ?? []));

  // Which entry has which of the entries' positions does not matter, so maps take them in the order of printing.
  const entries = messages.filter((message) => isMapEntry(message) && inFields.has(message)).values();
  const positionOf = (run: Run): number | undefined => {
    const declared = run.find(({ declares }) => declares)?.declares;
    return positions.get(isMapEntry(declared) ? (entries.next().value as Message) : (declared as Message));
  };
  // A run that declares nothing stays behind the one before it.
  let position = -1;
  const runs = runsOf(placed).map((run, index, all) => {
    if (run[0].field.extendee && !all[index - 1]?.[0].field.extendee) position = -1;
    position = positionOf(run) ?? position;
    return { item: run, position };
  });
  const lastRun = runs.reduce((last, run) => Math.max(last, run.position), -1);
  return [
    ...runs,
    ...(scope.kind === 'message' ? [{ item: 'ranges' as const, position: lastRun }] : []),
    ...messages.flatMap((item, position) => (inFields.has(item) ? [] : { item, position })),
  ]
    .sort((a, b) => a.position - b.position)
    .map(({ item }) => item);
}

function isGroup({ proto }: ProtoField): boolean {
  return proto.type === FieldType.GROUP;
}

/** By number, with the fields of a oneof where its lowest stands. */
function sortFields(fields: ProtoField[]): ProtoField[] {
  const sorted = fields.toSorted((a, b) => a.proto.number - b.proto.number);
  return [...groupsOf(sorted, (field) => (field.oneof ?? field).proto.name).values()].flat();
}

function runsOf(fields: PlacedField[]): Run[] {
  const runs: Run[] = [];
  for (const placed of fields) {
    const { extendee, oneof } = placed.field;
    const run = runs.at(-1);
    const joins = extendee
      ? run?.[0].field.extendee === extendee && !placed.declares
      : oneof && run?.[0].field.oneof === oneof;
    if (run && joins) run.push(placed);
    else runs.push([placed]);
  }
  return runs;
}
