import type { Incompatibility } from '../incompatibility.js';
import { isMapEntry, type Message, type Oneof, type ProtoField } from './link/declarations.js';
import { isDelimited, presenceOf, spelledLabel } from './link/features.js';
import { SCALARS_BY_TYPE } from './scalars.js';
import type { ProtobufSchema } from './schema.js';

const MAX_FINDINGS = 100;
const NEW_NUMBER = 'give the changed field a new number, and reserve the old one';

/** Scalars that share an encoding. Any other is compatible with itself alone. */
const SCALAR_GROUPS: Record<string, string> = {
  int32: 'varint',
  int64: 'varint',
  uint32: 'varint',
  uint64: 'varint',
  bool: 'varint',
  sint64: 'sint32',
  sfixed32: 'fixed32',
  sfixed64: 'fixed64',
  bytes: 'string',
};

/** Why a program with the `reader` schema cannot read what the `writer` schema wrote, by Confluent's rules. */
export function protobufIncompatibilities(reader: ProtobufSchema, writer: ProtobufSchema): Incompatibility[] {
  const comparison = new Comparison(reader, writer);
  comparison.compareFiles();
  return comparison.findings;
}

interface Pair {
  reader: Message;
  writer: Message;
  /** The field of the schema's own file that leads to this pair of imported messages. */
  through?: ProtoField;
}

class Comparison {
  readonly findings: Incompatibility[] = [];
  private readonly pairs: Pair[] = [];
  private readonly paired = new Map<Message, Set<Message>>();
  private readonly blamed = new Set<ProtoField>();
  private through: ProtoField | undefined;

  constructor(
    private readonly reader: ProtobufSchema,
    private readonly writer: ProtobufSchema,
  ) {}

  compareFiles(): void {
    const [readerPackage, writerPackage] = [this.reader, this.writer].map(
      ({ file }) => file.package.fullName || '(none)',
    );
    if (readerPackage !== writerPackage) {
      const description = `The package is ${readerPackage} in the reader's schema but ${writerPackage} in the writer's`;
      this.report('PACKAGE_CHANGED', `${readerPackage}`, description, 'keep the package, or use a new subject');
    }
    const readerMessages = new Map(ownMessages(this.reader).map((message) => [localName(message), message]));
    for (const writer of ownMessages(this.writer)) {
      const reader = readerMessages.get(localName(writer));
      if (reader) this.pair(reader, writer);
      else if (writer.scope.kind !== 'message' || readerMessages.has(localName(writer.scope))) {
        const description = `The message ${writer.fullName} is in the writer's schema but not in the reader's`;
        this.report(
          'MESSAGE_REMOVED',
          writer.fullName,
          description,
          'keep the message in both schemas, even if unused',
        );
      }
    }
    // Comparing a pair may add further ones.
    for (const { reader, writer, through } of this.pairs) {
      this.through = through;
      this.compareMessages(reader, writer);
    }
  }

  private pair(reader: Message, writer: Message, through?: ProtoField): void {
    const partners = this.paired.get(reader) ?? new Set();
    if (partners.has(writer)) return;
    this.paired.set(reader, partners.add(writer));
    this.pairs.push({ reader, writer, through });
  }

  private report(errorType: string, path: string, description: string, cure: string): void {
    if (this.findings.length >= MAX_FINDINGS) return;
    this.findings.push({ errorType, path, description, cure });
    const { through } = this;
    if (!through || this.blamed.has(through)) return;
    this.blamed.add(through);
    this.findings.push({
      errorType: 'FIELD_NAMED_TYPE_CHANGED',
      path: through.fullName,
      description: `The field ${describe(through)} holds an imported message that changed at ${path}`,
      cure: `refer to a compatible version of the import, or ${NEW_NUMBER}`,
    });
  }

  private compareMessages(reader: Message, writer: Message): void {
    for (const field of reader.fields) {
      const written = ownField(writer, field);
      if (written) this.compareFields(field, written);
      else if (presenceOf(field) === 'required') {
        const description = `The reader requires the field ${describe(field)}, which the writer lacks`;
        this.report('REQUIRED_FIELD_ADDED', field.fullName, description, 'make the field optional');
      }
      const oneof = realOneof(field);
      if (oneof?.fields[0] === field) this.checkJoinedFields(oneof, writer);
    }
    for (const field of writer.fields) {
      const oneof = realOneof(field);
      if (oneof?.fields[0] === field) this.checkRemovedFields(oneof, reader);
      if (presenceOf(field) !== 'required' || ownField(reader, field)) continue;
      const description = `The writer requires the field ${describe(field)}, which the reader lacks`;
      this.report('REQUIRED_FIELD_REMOVED', field.fullName, description, 'keep the field in both schemas');
    }
  }

  /** Fields that the writer may set together must not share a oneof, whatever the oneofs are named. */
  private checkJoinedFields(oneof: Oneof, writer: Message): void {
    const written = oneof.fields.flatMap((field) => ownField(writer, field) ?? []);
    const separate = [...new Map(written.map((field) => [realOneof(field) ?? field, field])).values()];
    if (separate.length < 2) return;
    const [first, second] = separate.filter((field) => realOneof(field)?.proto.name !== oneof.proto.name).map(describe);
    const change = second ? `joins the separate fields ${first} and ${second}` : `takes in the separate field ${first}`;
    this.report(
      second ? 'MULTIPLE_FIELDS_MOVED_TO_ONEOF' : 'FIELD_MOVED_TO_EXISTING_ONEOF',
      oneof.fullName,
      `The reader's oneof ${oneof.fullName} ${change}, so one value would be lost where the writer set both`,
      second ? 'move only one field into a new oneof' : 'leave the field outside the oneof',
    );
  }

  /** A oneof may go as a whole. One that stays, by its name or by one of its fields, must lose none. */
  private checkRemovedFields(oneof: Oneof, reader: Message): void {
    const namesake = reader.members.get(oneof.proto.name);
    const kept = oneof.fields.flatMap((field) => ownField(reader, field) ?? []);
    if (![...kept, ...(namesake?.kind === 'oneof' ? namesake.fields : [])].some(realOneof)) return;
    for (const field of oneof.fields.filter((written) => !ownField(reader, written))) {
      const description = `The field ${describe(field)} is in the writer's oneof ${oneof.proto.name} but not in the reader's`;
      this.report('ONEOF_FIELD_REMOVED', field.fullName, description, 'keep the field in the oneof in both schemas');
    }
  }

  /** `named` is the field to blame: for the key and value of a map, the map. */
  private compareFields(reader: ProtoField, writer: ProtoField, named: ProtoField = reader): void {
    const changed = (errorType: string, readAs = typeName(reader), writtenAs = typeName(writer)): void => {
      const description = `The field ${describe(named)} has ${readAs} in the reader's schema but ${writtenAs} in the writer's`;
      this.report(errorType, named.fullName, description, `keep it as it was, or ${NEW_NUMBER}`);
    };
    if (kindOf(reader) !== kindOf(writer)) changed('FIELD_KIND_CHANGED');
    else if (reader.type?.kind !== 'message' || writer.type?.kind !== 'message') {
      // Confluent compares labels only where both texts spell one.
      const [readLabel, writtenLabel] = [spelledLabel(reader), spelledLabel(writer)];
      if (scalarGroup(reader) !== scalarGroup(writer)) changed('FIELD_SCALAR_KIND_CHANGED');
      else if (
        readLabel &&
        writtenLabel &&
        readLabel !== writtenLabel &&
        scalarGroup(reader) !== 'string' &&
        named === reader
      ) {
        changed('FIELD_NUMERIC_LABEL_CHANGED', `the label ${readLabel}`, writtenLabel);
      }
    } else if (kindOf(reader) === 'map') {
      for (const [index, part] of reader.type.fields.entries())
        this.compareFields(part, writer.type.fields[index] as ProtoField, named);
    } else if (localName(reader.type) !== localName(writer.type)) changed('FIELD_NAMED_TYPE_CHANGED');
    else this.pair(reader.type, writer.type, this.through ?? named);
  }
}

function ownMessages({ file }: ProtobufSchema): Message[] {
  return file.declarations.filter((member): member is Message => member.kind === 'message' && !isMapEntry(member));
}

function localName({ fullName, file }: Message): string {
  return fullName.slice(file.package.fullName.length).replace(/^\./, '');
}

/** The field of `message` that has the number of `other`. Extensions are not compared. */
export function ownField(message: Message, other: ProtoField): ProtoField | undefined {
  const field = message.byNumber.get(other.proto.number);
  return field?.extendee ? undefined : field;
}

function realOneof({ oneof, proto }: ProtoField): Oneof | undefined {
  return proto.proto3Optional ? undefined : oneof;
}

function kindOf(field: ProtoField): 'scalar' | 'map' | 'message' | 'group' {
  if (field.type?.kind !== 'message') return 'scalar';
  if (isDelimited(field)) return 'group';
  return isMapEntry(field.type) ? 'map' : 'message';
}

function scalarGroup({ proto }: ProtoField): string {
  const name = SCALARS_BY_TYPE.get(proto.type)?.name ?? 'int32';
  return SCALAR_GROUPS[name] ?? name;
}

export function typeName(field: ProtoField): string {
  const { type, proto } = field;
  if (isMapEntry(type)) return 'a map';
  return `the ${isDelimited(field) ? 'group' : 'type'} ${type?.fullName ?? SCALARS_BY_TYPE.get(proto.type)?.name}`;
}

function describe({ fullName, proto }: ProtoField): string {
  return `${fullName} (number ${proto.number})`;
}
