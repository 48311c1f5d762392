import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { limitExceeded } from '../../base/limits.js';
import type { CsvField } from '../../codec/csv/reader.js';
import { type FieldNode, Kind, type Node } from '../../codec/node.js';
import { keyOf } from '../../schema/avro/identity.js';
import { jsonKeyOf } from '../../schema/json-schema/mapped.js';
import type { EvidenceColumns } from './conventions.js';
import type { CsvReadOptions } from './options.js';
import { malformedCsv } from './rows.js';

export interface Columns {
  root: CsvField;
  /** The field of each column. Unnamed and ignored columns have none. */
  leaves: (CsvField | undefined)[];
  evidence: EvidenceColumns;
}

const fieldIndexes = new WeakMap<Node, Map<string, FieldNode | undefined>>();

/** A cell spells a semantic record of Avro's as the value that it stands for. */
export function cellForm({ form, semantic }: Node): Kind {
  return form === Kind.Record && semantic !== undefined ? semantic.form : form;
}

export function isNumber(node: Node): boolean {
  const form = cellForm(node);
  return (form >= Kind.Int && form <= Kind.Double) || form === Kind.Decimal || form === Kind.BigDecimal;
}

function isDate(node: Node): boolean {
  const form = cellForm(node);
  return (
    form === Kind.Date || form === Kind.Timestamp || form === Kind.LocalTimestamp || form === Kind.TimestampMessage
  );
}

/** A cell spells a Protobuf wrapper as the scalar in it. */
export function unwrapped(node: Node): Node {
  const inner = node.form === Kind.Wrapper ? node.fields[0]!.node : node;
  return inner.kind < Kind.Record ? inner : node;
}

function csvField(name: string, declared: Node, inRecord?: FieldNode): CsvField {
  const values = declared.branches.filter(({ index }) => index !== declared.nullBranch);
  const { node, index: branch } = values.length === 1 ? values[0]! : { node: declared, index: -1 };
  const { protobuf, defaultJson } = inRecord?.field ?? {};
  const isRequired = protobuf ? protobuf.presence === 'required' : defaultJson === undefined && declared.nullBranch < 0;
  const isText = unwrapped(node).form === Kind.String || unwrapped(node).form === Kind.Bytes;
  return { name, path: name, inRecord, declared, node, branch, isText, isRequired, column: -1, members: [] };
}

/** `Check-in`, `check in` and `checkIn` are all `check_in`. */
function looseName(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\s_\-.\p{M}\uFEFF]/gu, '');
}

function fieldNamed(record: Node, name: string): CsvField | undefined {
  if (record.form !== Kind.Record && record.form !== Kind.Message) return undefined;
  let index = fieldIndexes.get(record);
  if (index === undefined) {
    index = new Map();
    for (const field of record.fields) {
      for (const known of [field.name, field.jsonName, ...(field.field.aliases ?? []), jsonKeyOf(field.field)]) {
        // A loose name that two fields share names neither. An inferred column has been matched to its header already.
        const loose = `~${looseName(known)}`;
        const isVague = keyOf(field.field) !== undefined || (index.has(loose) && index.get(loose) !== field);
        index.set(loose, isVague ? undefined : field);
        if (known === field.name || !index.has(`=${known}`)) index.set(`=${known}`, field);
      }
    }
    fieldIndexes.set(record, index);
  }
  const field = index.get(`=${name}`) ?? index.get(`~${looseName(name)}`);
  return field && csvField(field.name, field.node, field);
}

/** The fields that a column's name leads through. A map's key counts as a field. */
export function resolveColumn(root: Node, name: string, maxDepth: number): CsvField[] | undefined {
  const record = csvField('', root).node;
  const exact = name === '' ? undefined : fieldNamed(record, name);
  if (!name.includes('.') || exact?.name === name) return exact && [exact];
  const parts = name.split('.');
  const fields: CsvField[] = [];
  for (const part of parts.slice(0, maxDepth + 1)) {
    const parent = fields.at(-1)?.node ?? record;
    const field = parent.kind === Kind.Map ? csvField(part, parent.items) : fieldNamed(parent, part);
    if (field === undefined) return exact && [exact];
    if (parent.kind === Kind.Map && field.node.kind !== Kind.Record) {
      return [...fields, csvField(parts.slice(fields.length).join('.'), parent.items)];
    }
    fields.push(field);
  }
  return fields;
}

export function bindColumns(node: Node, names: string[], { limits, unknownFields }: CsvReadOptions): Columns {
  const root = csvField('', node);
  root.isRequired = true;
  const known = root.node.fields.map((field) => field.name);
  const resolved = names.map((name) => resolveColumn(node, name, limits.maxDepth));
  if (resolved.every((fields) => fields === undefined)) throw noHeader(known.join(','), names.join(','));

  const byPath = new Map<string, CsvField>();
  const leaves = resolved.map((fields, column): CsvField | undefined => {
    const name = names[column]!;
    if (fields === undefined) {
      if (name === '' || unknownFields === 'ignore') return undefined;
      const detail = `column ${column + 1}, ${quote(name)}, is not in the schema; unknownFields=ignore skips it`;
      throw new GatewayError('unknown_field', detail + didYouMean(name, known));
    }
    if (fields.length > limits.maxDepth) throw limitExceeded(`the nesting of column ${column + 1}`, 'maxDepth', limits);
    let parent: CsvField = root;
    for (const field of fields) {
      if (parent !== root) field.path = `${parent.path}.${field.name}`;
      const earlier = byPath.get(field.path);
      if (earlier !== undefined && (earlier.column >= 0 || field === fields.at(-1))) {
        const detail = `column ${column + 1}, ${quote(name)}, gives this field a second time`;
        throw new GatewayError('duplicate_field', detail, { path: field.path });
      }
      if (earlier === undefined) parent.members.push(field);
      parent = earlier ?? field;
      byPath.set(field.path, parent);
    }
    parent.column = column;
    return parent;
  });
  const columnsOf = (holds: (node: Node) => boolean): number[] =>
    [...leaves.keys()].filter((column) => leaves[column] && holds(unwrapped(leaves[column].node)));
  return { root, leaves, evidence: { numbers: columnsOf(isNumber), dates: columnsOf(isDate) } };
}

function noHeader(expected: string, found: string): GatewayError {
  const cure = /^[[{]/.test(found) ? 'this looks like JSON' : 'add one, or set sep if the separator is unusual';
  return malformedCsv(`expected a header row like ${quote(expected)}, found ${quote(found)}; ${cure}`);
}
