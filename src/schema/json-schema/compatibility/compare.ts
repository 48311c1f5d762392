/** Confluent's verdicts on JSON Schemas. They follow how a schema is written, and not only which values it accepts. */
import { GatewayError } from '../../../base/errors.js';
import { PairMap } from '../../avro/pair-map.js';
import { WorkBudget } from '../../avro/work-budget.js';
import type { Incompatibility } from '../../incompatibility.js';
import { withinStack } from '../../stack.js';
import { annotationOf, type Subschema } from '../model.js';
import type { JsonSchema } from '../parse.js';
import { compareBranches, compareWithBranches } from './branches.js';
import { finding, type ShapeComparison, ValueIds } from './comparison.js';
import { compareArrays, compareObjects } from './contents.js';
import { followed, type JsonShape, placeIn, shapeOf } from './shape.js';
import {
  compareBounds,
  compareDivisors,
  compareListedValues,
  compareNumberTypes,
  comparePatterns,
  compareUniqueness,
} from './values.js';

/** Shared definitions would multiply the findings without end. */
const MAX_FINDINGS = 50;
/** A new pair takes about this many times the work of a known one. */
const STEPS_OF_PAIR = 10;

/** Why `reader` does not accept all that `writer` does. Empty when it does. */
export function jsonSchemaIncompatibilities(
  reader: JsonSchema,
  writer: JsonSchema,
  isLenient = false,
): Incompatibility[] {
  const [read, written] = [rootOf(reader, 'reader'), rootOf(writer, 'writer')];
  if (Array.isArray(read)) return read;
  if (Array.isArray(written)) return written;
  return withinStack(() => new SchemaComparison(isLenient).run(shapeOf(read), shapeOf(written)));
}

/** A stored schema may be invalid, and then there is nothing to compare. */
function rootOf(schema: JsonSchema, role: string): Subschema | Incompatibility[] {
  try {
    return schema.resolve();
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    const cure = 'delete the invalid version, or set the level to NONE for one registration';
    return finding('INVALID_SCHEMA', '', `the ${role}'s schema is invalid (${error.detail})`, cure);
  }
}

class SchemaComparison implements ShapeComparison {
  readonly budget = new WorkBudget('comparing the schemas');
  readonly values = new ValueIds();
  private readonly failures = new PairMap<Incompatibility[]>();
  /** A pair that recurs while it is open is assumed to pass. */
  private states = new PairMap<'open' | 'assumed' | 'passed'>();
  private hasWrongAssumption = false;

  constructor(readonly isLenient: boolean) {}

  /** A pass may rest on an assumption that then failed, so it is checked again with the failures known. */
  run(reader: JsonShape, writer: JsonShape): Incompatibility[] {
    for (;;) {
      const findings = this.compare(reader, writer);
      if (findings.length > 0 || !this.hasWrongAssumption) return findings;
      this.states = new PairMap();
      this.hasWrongAssumption = false;
    }
  }

  compare(readerOrReference: JsonShape, writerOrReference: JsonShape): Incompatibility[] {
    const [reader, writer] = [followed(readerOrReference), followed(writerOrReference)];
    const failure = this.failures.get(reader, writer);
    this.budget.spend(1 + (failure?.length ?? 0));
    if (failure) return failure;
    const state = this.states.get(reader, writer);
    if (state === 'open') this.states.set(reader, writer, 'assumed');
    if (state) return [];

    this.budget.spend(STEPS_OF_PAIR);
    this.states.set(reader, writer, 'open');
    const findings = this.compareShapes(reader, writer);
    if (findings.length === 0) {
      this.states.set(reader, writer, 'passed');
      return findings;
    }
    this.budget.spend(findings.length * STEPS_OF_PAIR);
    this.hasWrongAssumption ||= this.states.get(reader, writer) === 'assumed';
    return this.failures.set(reader, writer, [...new Set(findings)].slice(0, MAX_FINDINGS));
  }

  private compareShapes(reader: JsonShape, writer: JsonShape): Incompatibility[] {
    if (reader.branches && writer.branches) return compareBranches(reader, writer, this);
    if (reader.kind === writer.kind) return this.compareKeywords(reader, writer);
    if (writer.kind === 'false' || reader.kind === 'empty' || (isBytes(reader) && isBytes(writer))) return [];
    const causes = (reader.branches ?? writer.branches) && compareWithBranches(reader, writer, this);
    if (causes?.length === 0) return [];
    const description = `the reader has ${describe(reader)} where the writer has ${describe(writer)}`;
    const cure = "keep the writer's schema here, alone or as a branch of anyOf";
    return [...(causes ?? []), ...finding('TYPE_CHANGED', placeIn(reader), description, cure)];
  }

  private compareKeywords(reader: JsonShape, writer: JsonShape): Incompatibility[] {
    switch (reader.kind) {
      case 'string':
        return [...compareBounds('string', reader, writer), ...comparePatterns(reader, writer)];
      case 'number':
        return [
          ...compareNumberTypes(reader, writer),
          ...compareBounds('number', reader, writer),
          ...compareDivisors(reader, writer, this),
        ];
      case 'object':
        return [...compareObjects(reader, writer, this), ...compareBounds('object', reader, writer)];
      case 'array':
        return [
          ...compareArrays(reader, writer, this),
          ...compareBounds('array', reader, writer),
          ...compareUniqueness(reader, writer),
        ];
      case 'enum':
      case 'const':
        return compareListedValues(reader, writer, this);
      case 'not':
        return this.compareExclusions(reader, writer);
      default:
        return [];
    }
  }

  private compareExclusions(reader: JsonShape, writer: JsonShape): Incompatibility[] {
    const excluded = ({ schema }: JsonShape): JsonShape => shapeOf(schema.not as Subschema);
    if (this.compare(excluded(writer), excluded(reader)).length === 0) return [];
    const description = 'the reader excludes values that the writer allows';
    return finding('NOT_TYPE_EXTENDED', placeIn(reader, 'not'), description, 'exclude no more than the writer does');
  }
}

/** Kafka Connect has spelt bytes as a string and as other types. The mark belongs to a whole subschema, not to a part. */
function isBytes(shape: JsonShape): boolean {
  return shape === shapeOf(shape.schema) && annotationOf(shape.schema, 'connect.type') === 'bytes';
}

function describe(shape: JsonShape): string {
  if (shape.isImplied) return (shape.branches ?? []).map(describe).join(' with ');
  if (shape.kind === 'empty') return 'any value';
  if (shape.kind === 'false') return 'no value';
  if (shape.branches) return `${shape.kind} with ${shape.branches.length} branches`;
  return shape.isInteger ? 'integer' : shape.kind;
}
