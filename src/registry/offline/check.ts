// Compares two versions of a tree of schemas, with no registry.
import { join, relative } from 'node:path';
import { attempt, GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { Incompatibility } from '../../schema/incompatibility.js';
import { protobufImports } from '../../schema/protobuf/imports.js';
import { parseSchema, type Schema, type SchemaSource } from '../../schema/schema.js';
import { clashesBetween } from '../compatibility.js';
import type { Config } from '../protocol.js';
import { avroChanges, type BreakingChange, protobufChanges } from './changes.js';
import { avroLine, avroPlace, faultLine, jsonLine, protobufLine } from './lines.js';
import type { SchemaTree, TreeFile } from './tree.js';

export interface Finding {
  file: string;
  line: number;
  /** Only an error fails the check. */
  severity: 'error' | 'warning';
  rule: string;
  message: string;
}

export interface CheckReport {
  findings: Finding[];
  /** How many files both trees have, and how many only the new one has. */
  compared: number;
  added: number;
  /** The .json files that do not look like schemas. */
  skipped: string[];
}

interface ParsedFile {
  path: string;
  source: SchemaSource;
  schema: Schema;
}

type Place = Pick<Finding, 'file' | 'line'>;

function error(place: Place, rule: string, message: string): Finding {
  return { ...place, severity: 'error', rule, message };
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? '' : '.'}`;
}

export function checkTrees(next: SchemaTree, old: SchemaTree, config: Config, limits: Limits): CheckReport {
  const report: CheckReport = { findings: [], compared: 0, added: 0, skipped: [] };
  const findings: Finding[][] = [];
  for (const name of new Set([...next.files.keys(), ...old.files.keys()])) {
    const [after, before] = [next, old].map((tree) => tree.files.get(name) ?? tree.unsure.get(name));
    if (after) {
      findings.push(checkFile(after, before, next, config, limits));
      report[before ? 'compared' : 'added']++;
    } else if (before) {
      const file = join(next.root, relative(old.root, before.path));
      const message =
        'The file was deleted or moved, but data that was written with it still needs it. Keep it at this path.';
      findings.push([error({ file, line: 1 }, 'FILE_DELETED', message)]);
    }
  }
  if (report.compared === 0) findings.unshift([wrongRoot(next, old)]);
  // A fault in a file that others refer to is found through each of them.
  report.findings = [...new Map(findings.flat().map((one) => [JSON.stringify(one), one])).values()];
  report.skipped = [...next.unsure].filter(([name]) => !old.files.has(name)).map(([, { path }]) => path);
  return report;
}

function wrongRoot(next: SchemaTree, old: SchemaTree): Finding {
  const example = ({ root, files }: SchemaTree): string => {
    const [first] = files.values();
    return `${root} has ${first ? relative(root, first.path) : 'none'}`;
  };
  const message = `No schema has the same path in both folders, so nothing was compared: ${example(next)}, and ${example(old)}. Give the same level of both trees.`;
  return error({ file: next.root, line: 1 }, 'WRONG_ROOT', message);
}

function checkFile(
  after: TreeFile,
  before: TreeFile | undefined,
  tree: SchemaTree,
  config: Config,
  limits: Limits,
): Finding[] {
  const next = parse(after, limits, false);
  if (next instanceof GatewayError) return [invalid(after, next, 'The schema is invalid', rootHint(after, tree))];
  if (!before) return [];
  const old = parse(before, limits, true);
  if (old instanceof GatewayError) return [invalid(before, old, 'The old schema is invalid, so it cannot be compared')];
  const findings = attempt(() => {
    const verdicts = verdictsOn(next, old, tree, config);
    // Where the registry refuses a field's type, saying so twice would not help.
    const refused = new Set(verdicts.map(({ line }) => line));
    const changes = changesOf(next, old).filter(
      ({ rule, line }) => rule !== 'FIELD_TYPE_CHANGED' || !refused.has(line),
    );
    return [...verdicts, ...changes].sort((a, b) => a.line - b.line);
  });
  return findings instanceof GatewayError ? [invalid(after, findings, 'The schemas cannot be compared')] : findings;
}

function parse({ path, source }: TreeFile, limits: Limits, tolerant: boolean): ParsedFile | GatewayError {
  if (source instanceof GatewayError) return source;
  return attempt(() => ({ path, source, schema: parseSchema(source, { limits, tolerant, allowUndeclared: true }) }));
}

function invalid({ path, source }: TreeFile, { detail }: GatewayError, summary: string, hint = ''): Finding {
  const line = faultLine(path, source instanceof GatewayError ? undefined : source, detail);
  return error({ file: path, line }, 'INVALID_SCHEMA', sentence(`${summary}: ${detail}`) + hint);
}

/** Where an import that was not found names a file of the tree from another root, says which root is meant. */
function rootHint({ source }: TreeFile, { root, files }: SchemaTree): string {
  if (source instanceof GatewayError || source.format !== 'protobuf') return '';
  for (const path of protobufImports(source.text).filter(
    (one) => !source.references.some(({ name }) => name === one),
  )) {
    for (const name of files.keys()) {
      const below = name.endsWith(`/${path}`) && name.slice(0, -path.length);
      const above = path.endsWith(`/${name}`) && path.slice(0, -name.length).replace(/[^/]+/g, '..');
      if (below || above) return ` Imports start at ${join(root, `${below || above}.`)}, so check that folder.`;
    }
  }
  return '';
}

function verdictsOn(next: ParsedFile, old: ParsedFile, tree: SchemaTree, config: Config): Finding[] {
  const { backward, forward } = clashesBetween(next.schema, old.schema, config);
  const describe = (clash: Incompatibility, reader: string, writer: string): Finding[] => {
    const place = placeOf(clash.path, next, tree);
    const at = clash.path === '' || next.schema.format === 'protobuf' ? '' : `At ${clash.path}, `;
    const message = `${sentence(at + clash.description)} ${sentence(clash.cure)}`.replace(
      /(?<=\b[Tt]he )(reader|writer)\b(?:'s schema\b)?/g,
      (_, role) => `${role === 'reader' ? reader : writer} schema`,
    );
    return place ? [error(place, clash.errorType, message)] : [];
  };
  return [
    ...backward.flatMap((clash) => describe(clash, 'new', 'old')),
    ...forward.flatMap((clash) => describe(clash, 'old', 'new')),
  ];
}

/** A clash in a Protobuf import has none, since it is also reported at the field that leads to it. */
function placeOf(at: string, { path: file, source, schema }: ParsedFile, { paths }: SchemaTree): Place | undefined {
  if (schema.format === 'avro') return { file, line: avroLine(file, source, ...avroPlace(schema, at)) };
  if (schema.format === 'protobuf') {
    const line = protobufLine(schema, at);
    return line === undefined ? undefined : { file, line };
  }
  const [name = '', ...pointer] = at.split('#');
  const holder = name === '' ? source : referenceNamed(name, source);
  return holder ? { file: paths.get(holder) ?? file, line: jsonLine(holder, pointer.join('#')) } : { file, line: 1 };
}

function referenceNamed(name: string, root: SchemaSource): SchemaSource | undefined {
  const reached = new Set([root]);
  for (const { references } of reached) {
    const named = references.find((reference) => reference.name === name);
    if (named) return named.source;
    for (const { source } of references) reached.add(source);
  }
  return undefined;
}

function changesOf({ path: file, source, schema }: ParsedFile, { schema: old }: ParsedFile): Finding[] {
  const describe = ({ rule, message, isWarning }: BreakingChange, line = 1): Finding => ({
    ...error({ file, line }, rule, message),
    severity: isWarning ? 'warning' : 'error',
  });
  if (schema.format === 'protobuf' && old.format === 'protobuf')
    return Array.from(protobufChanges(schema, old), (change) => describe(change, protobufLine(schema, change.name)));
  if (schema.format !== 'avro' || old.format !== 'avro') return [];
  return Array.from(avroChanges(schema, old), (one) => describe(one, avroLine(file, source, one.name, one.field)));
}
