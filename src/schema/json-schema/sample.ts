/** Made-up values of a JSON Schema. They follow its common keywords, so the caller must validate them. */
import { LosslessNumber } from 'lossless-json';
import { WorkBudget } from '../avro/work-budget.js';
import { type Alternative, alternativesOf, impliedType, listedValues, statedTypes } from './alternatives.js';
import { annotationOf, type Subschema } from './model.js';
import { sampleMatching } from './sample-pattern.js';

const GENEROUS_DEPTH = 4;
const MAX_DEPTH = 64;
const ATTEMPTS = 12;

const FORMATS = new Map([
  ['date-time', '2026-03-14T09:26:53Z'],
  ['date', '2026-03-14'],
  ['time', '09:26:53Z'],
  ['duration', 'P1D'],
  ['email', 'ada@example.com'],
  ['hostname', 'example.com'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
  ['uri', 'https://example.com/'],
  ['uuid', '123e4567-e89b-42d3-a456-426614174000'],
]);

type Bounded =
  `${'min' | 'max'}${'Length' | 'Items' | 'Properties'}` | 'minimum' | 'maximum' | `exclusive${'Minimum' | 'Maximum'}`;

function boundsOf(parts: Alternative, keyword: Bounded): number[] {
  return parts.flatMap((part) => (part[keyword] === undefined ? [] : [Number(part[keyword])]));
}

/** Candidates, the fullest first. Later ones leave out what is optional, and take other branches of unions. */
export function* jsonSchemaSamples(root: Subschema): Generator<unknown> {
  const budget = new WorkBudget('making a sample');
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    yield new Sampler(budget, attempt % 2 === 0, attempt >> 1).value([root], 'text', 0, 0);
  }
}

class Sampler {
  constructor(
    private readonly budget: WorkBudget,
    private readonly isGenerous: boolean,
    private readonly choice: number,
  ) {}

  /** `index` tells the items of an array apart. */
  value(schemas: Subschema[], name: string, depth: number, index: number): unknown {
    this.budget.spend(10);
    const all = alternativesOf(schemas, (steps) => this.budget.spend(steps));
    const possible = all.filter((one) => statedTypes(one)?.length !== 0);
    const filled = possible.filter((one) => statedTypes(one)?.join() !== 'null');
    const mayBeNull = possible.some((one) => statedTypes(one)?.includes('null'));
    const parts = filled[this.choice % filled.length];
    if (parts === undefined || depth > MAX_DEPTH || (mayBeNull && depth > GENEROUS_DEPTH)) return null;
    const listed = parts.map(listedValues).find((values) => values !== undefined);
    const examples = parts.map((part) => annotationOf(part, 'examples')).find(Array.isArray);
    const given = listed ?? (this.choice === 0 ? examples : undefined);
    if (given?.length) return given[(index + this.choice) % given.length];
    const types = statedTypes(parts)?.filter((type) => type !== 'null');
    const hasBounds = parts.some((part) => part.minimum ?? part.maximum ?? part.multipleOf);
    switch (types?.[0] ?? impliedType(parts) ?? (hasBounds ? 'number' : 'string')) {
      case 'boolean':
        return (index + this.choice) % 2 === 0;
      case 'integer':
      case 'number':
        return this.number(parts, types?.includes('number') ?? true, index);
      case 'array':
        return this.array(parts, name, depth);
      case 'object':
        return this.object(parts, depth, index);
      default:
        return this.text(parts, name, index);
    }
  }

  private number(parts: Alternative, mayHaveFraction: boolean, index: number): unknown {
    const [above, below] = [boundsOf(parts, 'exclusiveMinimum'), boundsOf(parts, 'exclusiveMaximum')];
    const least = Math.max(...boundsOf(parts, 'minimum'), ...above);
    const most = Math.min(...boundsOf(parts, 'maximum'), ...below);
    const multipleOf = parts.find((part) => part.multipleOf)?.multipleOf;
    const step = multipleOf && (mayHaveFraction || Number(multipleOf) > 1) ? Number(multipleOf) : 1;
    const wanted = Math.min(Math.max(3, least), most);
    const nearby = [index, index + 1, -index - 1].map((more) =>
      Number(((Math.ceil(wanted / step) + more) * step).toPrecision(15)),
    );
    const fits = (value: number): boolean =>
      Number.isFinite(value) && value >= least && value <= most && !above.includes(value) && !below.includes(value);
    // A bound's own text serves where a double cannot tell its neighbours apart.
    const bound = parts.map((part) => part.minimum ?? part.maximum).find((text) => text !== undefined);
    return nearby.find(fits) ?? (bound === undefined ? (least + most) / 2 : new LosslessNumber(bound));
  }

  private text(parts: Alternative, name: string, index: number): string {
    const least = Math.max(0, ...boundsOf(parts, 'minLength'));
    this.budget.spend(least);
    const pattern = parts.find((part) => part.pattern !== undefined)?.pattern;
    if (pattern !== undefined) return sampleMatching(pattern, least, this.budget);
    const formatted = parts.map((part) => FORMATS.get(annotationOf(part, 'format') as string)).find(Boolean);
    const text = `${index || ''}${formatted ?? name}`.padEnd(least, 'x');
    return text.slice(0, Math.min(text.length, ...boundsOf(parts, 'maxLength'))).toWellFormed();
  }

  private array(parts: Alternative, name: string, depth: number): unknown[] {
    const tuples = parts.map((part) => part.prefixItems?.length ?? 0);
    const contained = Math.max(0, ...parts.map((part) => (part.contains ? (part.minContains ?? 1) : 0)));
    const wanted = this.isGenerous && depth < GENEROUS_DEPTH ? Math.max(1, ...tuples) : 0;
    const length = Math.min(
      Math.max(wanted, contained, ...boundsOf(parts, 'minItems')),
      ...boundsOf(parts, 'maxItems'),
    );
    this.budget.spend(length);
    return Array.from({ length }, (_, index) => {
      const schemas = parts.flatMap((part) => [
        part.prefixItems?.[index] ?? part.items,
        index < contained && part.contains,
      ]);
      return this.value(
        schemas.filter((schema) => !!schema),
        name,
        depth + 1,
        index,
      );
    });
  }

  private object(parts: Alternative, depth: number, index: number): unknown {
    const declared = parts.flatMap((part) => [...(part.properties ?? [])]).filter(([, { json }]) => json !== false);
    const names = declared.map(([key]) => key);
    const keys = new Set(this.isGenerous && depth < GENEROUS_DEPTH ? names : []);
    for (const key of parts.flatMap((part) => part.required ?? [])) keys.add(key);
    const least = Math.max(0, ...boundsOf(parts, 'minProperties'));
    this.budget.spend(least + names.length);
    for (let at = 0; keys.size < least; at++) keys.add(names[at] ?? `key${at}`);
    for (const key of keys)
      for (const part of parts) for (const other of part.dependentRequired?.get(key) ?? []) keys.add(other);
    const schemasOf = (key: string): Subschema[] =>
      parts.flatMap((part) => part.properties?.get(key) ?? part.additionalProperties ?? []);
    return Object.fromEntries([...keys].map((key) => [key, this.value(schemasOf(key), key, depth + 1, index)]));
  }
}
