/** What happens to a record on the tape between its reading and its storing. */
import { memoized } from '../../base/memoized.js';
import type { PathRules } from '../../schema/field-paths.js';
import type { RecordType, Type } from '../../schema/model.js';
import { allocate, BRANCH, copyWords, ROOT_SLOT, SLOT_WORDS, state, tape } from '../arena.js';
import { nodeOf } from '../compile.js';
import { type Condition, compileFilter } from '../dataset/row-filter.js';
import { Fault } from '../fault.js';
import { type CodecOptions, compileWriter, type Writer } from '../plan.js';
import { resolveRecord } from '../transcode.js';
import { compileProtection } from './values.js';

/** The test of `where`. It sees hashed values, and fields that are yet to be dropped. */
export interface WherePlan {
  /** The fields that it needs, as Avro. */
  tested: RecordType;
  /** The same, under the names of their columns. */
  named: RecordType;
  type: RecordType;
  condition: Condition;
}

/** Plain data, since it crosses to worker threads. */
export interface Preparation {
  /** The schemas that the record is read into, in order. */
  targets: Type[];
  rules?: PathRules;
  hashKey?: string;
  where?: WherePlan;
  /** What the tape holds afterwards. Absent: the record stays as it was read. */
  record?: RecordType;
}

/** Every layout has a `record` of its own, so that object stands for its rules, in whichever thread. */
const protections = memoized((_record: RecordType) => new Map<string, () => void>());

/**
 * The function changes the record on the tape, so no other consumer may look at it afterwards. It tells whether the
 * record is to be stored.
 */
export function compilePreparation(source: Type, plan: Preparation, options: CodecOptions): () => boolean {
  const { targets, rules, hashKey, where, record } = plan;
  const types = [source, ...targets];
  const last = types.at(-1)!;
  const resolutions = targets.map((target, index) => compileWriter('json', types[index]!, target, options));
  const [hash, drop] = (['hash', 'drop'] as const).map((action) => {
    if (!rules || !record || rules[action].length === 0) return undefined;
    const known = protections(record);
    if (!known.has(action)) known.set(action, compileProtection(last, rules, action, hashKey));
    return known.get(action);
  });
  const passes = where && compileWhere(last, where, options);
  const toRecord = record && compileWriter('avro', last, record, options);
  return () => {
    try {
      for (let index = 0; index < resolutions.length; index++) resolveInPlace(resolutions[index]!);
      state.depthLeft = state.limits.maxDepth;
      if (hash !== undefined) hash();
      if (passes !== undefined && !passes()) return false;
      if (drop !== undefined) drop();
      if (toRecord !== undefined) resolveInPlace(toRecord);
      return true;
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    }
  };
}

function resolveInPlace(writer: Writer): void {
  const slot = resolveRecord(writer);
  tape[ROOT_SLOT + BRANCH] = tape[slot + BRANCH]!;
  copyWords(slot, ROOT_SLOT);
}

function compileWhere(
  source: Type,
  { tested, named, type, condition }: WherePlan,
  options: CodecOptions,
): () => boolean {
  const asAvro = compileWriter('avro', source, tested, options);
  const toColumns = compileWriter('avro', named, type, { ...options, convertsValues: true }).step!;
  const filter = compileFilter(nodeOf(type), condition);
  return () => {
    const { losses } = state;
    const slot = resolveRecord(asAvro);
    const columns = allocate(SLOT_WORDS);
    toColumns(slot, columns);
    const passes = filter(columns);
    // Only what a stored record loses is counted.
    state.losses = passes ? losses : 0;
    return passes;
  };
}
