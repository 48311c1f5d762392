// Finds the line of a file that a finding is about. What the file lacks is placed at the nearest thing around it.
import { type Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit } from 'yaml';
import { memoized } from '../../base/memoized.js';
import { readTextFile } from '../../base/text-file.js';
import { childrenOf } from '../../schema/avro/equality.js';
import type { AvroSchema } from '../../schema/avro/parse.js';
import { isNamed, type NamedType, shortName, type Type } from '../../schema/model.js';
import { findByFullName } from '../../schema/protobuf/link/lookup.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';
import type { SchemaSource } from '../../schema/source.js';

/** JSON is YAML too, and that parser keeps positions. */
const documentOf = memoized(({ text }: SchemaSource): Document => parseDocument(text, { uniqueKeys: false }));

function lineAt(text: string, offset = 0): number {
  return text.slice(0, Math.max(offset, 0)).split('\n').length;
}

/** The line of a declaration, by its full name. It has none if it belongs to an import. */
export function protobufLine({ file }: ProtobufSchema, fullName: string): number | undefined {
  for (const steps = fullName.split('.'); steps.length > 0; steps.pop()) {
    const found = findByFullName(file.package, steps.join('.'));
    if (!found || found.kind === 'package') continue;
    return found.file === file ? lineAt(file.text, file.offsets.get(found.proto)) : undefined;
  }
  return lineAt(file.text, file.text.search(/(?<=^[ \t]*)package\s/m));
}

export function jsonLine(source: SchemaSource, pointer: string): number {
  let node: unknown = documentOf(source).contents;
  let offset = 0;
  for (const step of pointer.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    if (!isNode(node)) break;
    offset = (isNode(pair?.key) ? pair.key : node).range?.[0] ?? offset;
  }
  return lineAt(source.text, offset);
}

/** The line of a named Avro type, or of one of its fields. */
export function avroLine(path: string, source: SchemaSource, typeName: string, field?: string): number {
  const name = shortName(typeName);
  if (/\.avdl$/i.test(path)) return idlLine(readTextFile(path), name, field);
  let found: Node | undefined;
  visit(documentOf(source), {
    Map(_, node) {
      const isDefinition = ['fields', 'symbols', 'size'].some((key) => node.has(key));
      if (!isDefinition || shortName(String(node.get('name'))) !== name) return undefined;
      const fields = node.get('fields');
      const declared = isSeq(fields) ? fields.items.filter(isMap).find((one) => one.get('name') === field) : undefined;
      found = (declared ?? node).get('name', true);
      return visit.BREAK;
    },
  });
  return lineAt(source.text, found?.range?.[0]);
}

function idlLine(text: string, name: string, field?: string): number {
  const word = (identifier: string): string => `\\b${identifier.replace(/\W/g, '.')}\\b`;
  const start = Math.max(text.search(new RegExp(`\\b(?:record|error|enum|fixed)\\s+\`?${word(name)}`)), 0);
  const inner = field === undefined ? 0 : text.slice(start).search(new RegExp(`${word(field)}\`?\\s*[=;,]`));
  return lineAt(text, start + Math.max(inner, 0));
}

/** The type and field that a path such as `guests[].age` leads to, as far as the schema's own file defines them. */
export function avroPlace({ root, referencedNames }: AvroSchema, path: string): [typeName: string, field?: string] {
  const namedIn = (type: Type): NamedType[] => (isNamed(type) ? [type] : childrenOf(type).flatMap(namedIn));
  let types = namedIn(root);
  let place: [string, string?] = [types[0]?.name ?? ''];
  for (const step of path.replaceAll('[]', '').split('.').filter(Boolean)) {
    const [next] = types.flatMap((type) =>
      type.kind === 'record' ? type.fields.filter(({ name }) => name === step).map((field) => ({ type, field })) : [],
    );
    if (!next || referencedNames?.includes(next.type.name)) break;
    place = [next.type.name, step];
    types = namedIn(next.field.type);
  }
  return place;
}

/** The line that a parser's refusal names, in the way of its language. */
export function faultLine(path: string, source: SchemaSource | undefined, detail: string): number {
  const [, line] = /(?:\(|at )line (\d+), column/.exec(detail) ?? [];
  if (line) return Number(line);
  const [, pointer] = /^at #(.*?): /.exec(detail) ?? [];
  if (source && pointer) return jsonLine(source, pointer);
  const [, owner, member] = /\bat "([^"]+)\.([^".]+)": /.exec(detail) ?? [];
  return source?.format === 'avro' && owner ? avroLine(path, source, owner, member) : 1;
}
