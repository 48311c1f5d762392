/** Works out what a target schema, `drop`, `hash` and `where` make of the records of one writer schema. */
import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import type { Preparation, WherePlan } from '../../codec/protect/prepare.js';
import { withProtectionNote } from '../../schema/avro/identity.js';
import { MergedSchema } from '../../schema/avro/merged-schema.js';
import { protectedType } from '../../schema/avro/protect.js';
import type { PathRules } from '../../schema/field-paths.js';
import { EXTRA_FIELD } from '../../schema/json-schema/mapped.js';
import type { RecordType } from '../../schema/model.js';
import { bindFilter } from '../scan/filter.js';
import { type DatasetSchema, mergeSchemas } from '../stored-schema.js';
import { keyIdOf, requireHashKey } from './hash-key.js';
import { columnNames, notesOf, packRecord, recordBehind } from './history.js';
import { isProtected, type Protection } from './members.js';
import { namesMetadata } from './metadata.js';

/** An export has this column, with whole payloads in it. */
const RESCUED_COLUMN = '_rescued_data';

export interface Protecting {
  /** The writer's record as Avro. */
  record: RecordType;
  /** The same, with what a registry knows of its fields' past. */
  known: RecordType;
  /** The other versions of its subject, oldest first. */
  versions: RecordType[];
  /** The messages of its Protobuf schema. */
  messages?: ReadonlyMap<string, RecordType>;
  /** The schemas that were stored before it. */
  earlier: readonly DatasetSchema[];
  hashKey: string | undefined;
}

export interface ProtectionPlan extends Pick<Preparation, 'rules' | 'hashKey' | 'where'> {
  /** Gives the stored form of `record` or `known`. */
  protect(record: RecordType): RecordType;
}

export function planProtection(protection: Protection & { timeZone?: string }, given: Protecting): ProtectionPlan {
  const { record, known, earlier } = given;
  const { drop = [], hash = [] } = protection;
  const hashKey = hash.length > 0 ? requireHashKey(given.hashKey) : undefined;
  const stored = mergeSchemas(earlier).sources.map(recordBehind);
  const history = MergedSchema.EMPTY.with([...given.versions, ...stored, known]);
  const names = columnNames(record, known, history, given.messages);
  const keyId = hashKey && keyIdOf(hashKey);
  const rules: PathRules = { drop: isProtected(protection) ? [...drop, RESCUED_COLUMN] : [], hash, names, keyId };
  const accepted = notesOf(earlier).flatMap((note) => [...note.drop, ...note.hash]);
  requireMatches(protection, [record, history.columns], rules, accepted);

  const whole = protectedType(record, rules, { keepsDropped: true }).record;
  let where: WherePlan | undefined;
  if (protection.where !== undefined) {
    // A version that lacks a tested field has its default, as it would in a read.
    const others = [...given.versions, ...stored].map(
      (other) => protectedType(other, rules, { keepsDropped: true, isLenient: true }).record,
    );
    const own = protectedType(known, rules, { keepsDropped: true }).record;
    where = planWhere(protection.where, whole, MergedSchema.EMPTY.with([...others, own]), protection.timeZone);
  }
  if (!isProtected(protection)) return { where, protect: (type) => type };

  const note = { drop, hash, keyId, record: packRecord(whole) };
  function protect(type: RecordType): RecordType {
    const kept = protectedType(type, rules).record;
    if (kept.fields.length === 0) throw new GatewayError('schema_mismatch', 'drop leaves no field to store');
    return withProtectionNote(kept, note);
  }
  return { rules, hashKey, where, protect };
}

/** A mistyped path would protect nothing. One that an earlier schema has `accepted` need not match a later one. */
function requireMatches(protection: Protection, records: RecordType[], rules: PathRules, accepted: string[]): void {
  const matched = records.flatMap((type) => [
    ...protectedType(type, rules, { keepsDropped: true, isLenient: true }).matched,
  ]);
  for (const option of ['drop', 'hash'] as const) {
    const entry = protection[option]?.find((one) => ![...matched, ...accepted].includes(one) && !namesMetadata(one));
    if (entry === undefined) continue;
    const names = records.flatMap(({ fields }) => fields.map(({ name }) => name));
    const cure = didYouMean(entry, names) || '; a nested field needs its whole path, or **. before its name';
    const undeclared = names.includes(EXTRA_FIELD)
      ? `; for a property that the schema lacks, give ${EXTRA_FIELD}.${entry}`
      : '';
    throw new GatewayError('schema_mismatch', `${option}: ${quote(entry)} matches no field${cure}${undeclared}`);
  }
}

/** `record` has the layout of the last source of `columns`. */
function planWhere(text: string, record: RecordType, columns: MergedSchema, timeZone = 'UTC'): WherePlan {
  const { type, condition } = bindFilter(text, columns.schema, { ...DEFAULT_CODEC_OPTIONS, timeZone });
  const view = columns.viewOf(columns.sourceAt(columns.sources.length - 1));
  const isTested = (_: unknown, index: number): boolean =>
    type.fields.some(({ name }) => name === view.fields[index]?.name);
  const [tested, named] = [record, view].map((one) => ({ ...one, fields: one.fields.filter(isTested) }));
  return { tested: tested as RecordType, named: named as RecordType, type, condition };
}
