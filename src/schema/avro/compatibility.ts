import { listSome } from '../../base/hints.js';
import type { Incompatibility } from '../incompatibility.js';
import {
  branchName,
  describeType,
  type EnumType,
  type Field,
  isNamed,
  type NamedType,
  shortName,
  type Type,
  type UnionType,
} from '../model.js';
import { withoutImplied } from '../semantic.js';
import { withinStack } from '../stack.js';
import { PairMap } from './pair-map.js';
import { WorkBudget } from './work-budget.js';

/** Shared types would multiply the findings without end. */
const MAX_FINDINGS = 50;

/** For each type of a reader, the other types of a writer that it can read. */
const PROMOTIONS: Partial<Record<Type['kind'], Type['kind'][]>> = {
  long: ['int'],
  float: ['int', 'long'],
  double: ['int', 'long', 'float'],
  string: ['bytes'],
  bytes: ['string'],
};

function finding(errorType: string, description: string, cure: string): Incompatibility[] {
  return [{ errorType, path: '', description, cure }];
}

function describe(type: Type): string {
  return describeType(withoutImplied(type));
}

function under(step: string, findings: Incompatibility[]): Incompatibility[] {
  return findings.map((one) => ({ ...one, path: /^(\[|$)/.test(one.path) ? step + one.path : `${step}.${one.path}` }));
}

function namesMatch(reader: NamedType, writer: NamedType): boolean {
  return shortName(reader.name) === shortName(writer.name) || (reader.aliases?.includes(writer.name) ?? false);
}

function isCounterpart(reader: Type, writer: Type): boolean {
  return reader.kind === writer.kind && (!isNamed(reader) || !isNamed(writer) || namesMatch(reader, writer));
}

function compareSymbols(reader: EnumType, writer: EnumType): Incompatibility[] {
  const known = new Set(reader.symbols);
  const missing = writer.symbols.filter((symbol) => !known.has(symbol));
  if (missing.length === 0 || reader.defaultSymbol !== undefined) return [];
  const description = `the reader's enum ${reader.name} lacks ${listSome(missing)}`;
  return finding('MISSING_ENUM_SYMBOLS', description, "keep the symbols, or give the reader's enum a default");
}

/** The rules of Java's SchemaCompatibility, which Confluent's registry applies. Logical types play no part in them. */
class Comparison {
  private readonly budget = new WorkBudget('comparing the schemas');
  private readonly named = new PairMap<Incompatibility[]>();

  compare(reader: Type, writer: Type): Incompatibility[] {
    this.budget.spend(1);
    if (writer.kind === 'union') {
      return writer.branches.flatMap((branch) => this.compare(reader, branch)).slice(0, MAX_FINDINGS);
    }
    if (reader.kind === 'union') return this.findBranch(reader, writer);
    if (reader.kind === 'array' && writer.kind === 'array')
      return under('[]', this.compare(reader.items, writer.items));
    if (reader.kind === 'map' && writer.kind === 'map') return under('[]', this.compare(reader.values, writer.values));
    if (reader.kind === writer.kind) return isNamed(reader) && isNamed(writer) ? this.compareNamed(reader, writer) : [];
    if (PROMOTIONS[reader.kind]?.includes(writer.kind)) return [];
    const description = `the reader's ${describe(reader)} cannot read the writer's ${describe(writer)}`;
    return finding('TYPE_MISMATCH', description, 'keep the type, make the reader a union of both, or add a new field');
  }

  private findBranch(reader: UnionType, writer: Type): Incompatibility[] {
    this.budget.spend(reader.branches.length);
    let nearest: Incompatibility[] | undefined;
    for (const branch of reader.branches) {
      if (isNamed(branch) && !isCounterpart(branch, writer)) continue;
      const findings = this.compare(branch, writer);
      if (findings.length === 0) return [];
      if (isCounterpart(branch, writer)) nearest ??= findings;
    }
    // Where a branch was meant to match, what is wrong inside it helps more than "no branch".
    if (nearest) return nearest.map((one) => ({ ...one, errorType: 'MISSING_UNION_BRANCH' }));
    const description = `no branch of the reader's union reads the writer's ${describe(writer)}`;
    return finding('MISSING_UNION_BRANCH', description, `keep ${branchName(writer)} among the branches`);
  }

  private compareNamed(reader: NamedType, writer: NamedType): Incompatibility[] {
    const known = this.named.get(reader, writer);
    if (known) return known;
    this.named.set(reader, writer, []); // A pair that recurs is judged by its other fields.
    const description = `the reader's ${reader.kind} is named ${reader.name} and the writer's ${writer.name}`;
    const ofName = namesMatch(reader, writer)
      ? []
      : finding('NAME_MISMATCH', description, `keep the name, or add ${writer.name} to the reader's aliases`);
    return this.named.set(reader, writer, [...ofName, ...this.compareContents(reader, writer)].slice(0, MAX_FINDINGS));
  }

  private compareContents(reader: NamedType, writer: NamedType): Incompatibility[] {
    if (reader.kind === 'record' && writer.kind === 'record') {
      this.budget.spend(writer.fields.length);
      const written = new Map(writer.fields.map((field) => [field.name, field]));
      return reader.fields.flatMap((field) => under(field.name, this.compareField(field, written)));
    }
    if (reader.kind === 'enum' && writer.kind === 'enum') {
      this.budget.spend(reader.symbols.length + writer.symbols.length);
      return compareSymbols(reader, writer);
    }
    if (reader.kind !== 'fixed' || writer.kind !== 'fixed' || reader.size === writer.size) return [];
    const sizes = `the reader's ${reader.name} has ${reader.size} bytes and the writer's ${writer.size}`;
    return finding('FIXED_SIZE_MISMATCH', sizes, 'keep the size, or add a new field');
  }

  private compareField(field: Field, written: Map<string, Field>): Incompatibility[] {
    this.budget.spend(1 + (field.aliases?.length ?? 0));
    const source = [field.name, ...(field.aliases ?? [])].map((name) => written.get(name)).find(Boolean);
    if (source) return this.compare(field.type, source.type);
    // An invalid default that was let in is among the properties, and Java counts it.
    if (field.defaultJson !== undefined || field.properties?.has('default')) return [];
    return finding(
      'READER_FIELD_MISSING_DEFAULT_VALUE',
      `the reader's field ${field.name} has no default, and the writer lacks it`,
      'give the field a default or, if it was renamed, its other name as an alias',
    );
  }
}

/** Why `reader` cannot read all that `writer` can write. Empty when it can. */
export function avroIncompatibilities(reader: Type, writer: Type): Incompatibility[] {
  return withinStack(() => new Comparison().compare(reader, writer));
}
