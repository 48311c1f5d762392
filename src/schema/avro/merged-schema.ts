import { LRUCache } from 'lru-cache';
import type { GatewayError } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import { MIN_MEMORY_BYTES, memoryBytes } from '../../base/memory-bounds.js';
import { describeType, type Field, type RecordType, type Type } from '../model.js';
import { withinStack } from '../stack.js';
import { isSameType } from './equality.js';
import {
  columnKey,
  hasIdentity,
  isUntyped,
  protobufIdentityOf,
  stampOf,
  withKey,
  withoutIdentity,
  withProtobufIdentity,
} from './identity.js';
import { numberOf } from './match-columns.js';
import { branchFor, describeClash, fieldsIn, mergeRecords } from './merge.js';
import { PairMap } from './pair-map.js';
import { isTombstoneRecord } from './tombstones.js';
import { withUniqueNames } from './unique-names.js';
import { fitsIn, mayNotFit } from './widen.js';

/** What is compiled for a view lasts as long as the view, and takes about a kilobyte for each field. */
const maxViewedFields = (): number => Math.floor(Math.min(250_000, Math.max(memoryBytes(), MIN_MEMORY_BYTES) / 32_768));
const NO_COLUMNS: RecordType = { kind: 'record', name: 'topLevelRecord', fields: [] };

/** How to copy one of the merged schemas. The copy has the same fields in the same order, and so the same encoding. */
interface Copying {
  field(field: Field, column: Field, siblings: Field[]): Field;
  /** For a type that has no parts, or that clashes with its column's. */
  value(type: Type, merged: Type, fits: boolean): Type;
}

export interface ValueCheck {
  /** The source with its columns' types where those might not hold its values. Converting a record to it is the check. */
  type: RecordType;
  /** Of the fields that have such a type in them. */
  indexes: number[];
  /** The columns of those fields. */
  columns: Field[];
}

const columnsBySource = memoized(
  ({ fields }: RecordType) =>
    new Map(fields.flatMap((column) => fieldsIn(column).map((field) => [field, column] as const))),
);

/** The column of a merged record that a field of one of its sources went to. */
export function columnOf(field: Field, merged: RecordType): Field {
  // A type that a later schema replaced, and a yet later one brought back, has lost its columns.
  return columnsBySource(merged).get(field) ?? merged.fields.find(({ name }) => name === field.name) ?? field;
}

const named = (field: Field, { name, aliases }: Field): Field => ({ ...field, name, aliases });

/** The schemas of a dataset or folder as one table, and how the records of each are read into it. */
export class MergedSchema {
  static readonly EMPTY = new MergedSchema([], NO_COLUMNS, [], 0);

  private shown: RecordType | undefined;
  private readonly views = new LRUCache<RecordType, RecordType>({
    maxSize: maxViewedFields(),
    sizeCalculation: ({ fields }) => Math.min(fields.length + 1, maxViewedFields() >> 2),
  });
  private readonly checks = new Map<RecordType, ValueCheck | undefined>();

  private constructor(
    /** Oldest first. */
    readonly sources: readonly RecordType[],
    /** With the identity of each column. */
    readonly columns: RecordType,
    /** Where a source has a type that does not merge with those before it. */
    readonly clashes: readonly GatewayError[],
    /** How many of the sources brought a column another type. */
    readonly typeChanges: number,
  ) {}

  /** The merge with further, newer schemas. */
  with(newer: readonly RecordType[]): MergedSchema {
    if (newer.length === 0) return this;
    const sources = [...this.sources];
    let { columns, typeChanges } = this;
    const clashes = [...this.clashes];
    for (const source of newer) {
      const hasTombstones = [...sources, source].some(isTombstoneRecord);
      const merged = sources.length === 0 ? undefined : withinStack(() => mergeRecords(columns, source, hasTombstones));
      columns = merged?.record ?? source;
      clashes.push(...(merged?.clashes ?? []));
      if (merged?.hasChangedType) typeChanges++;
      sources.push(source);
    }
    return new MergedSchema(sources, columns, clashes, typeChanges);
  }

  sourceAt(index: number): RecordType {
    return this.sources[index] as RecordType;
  }

  /** The schema that reads them all, as plain Avro. */
  get schema(): RecordType {
    if (this.shown) return this.shown;
    const [first = NO_COLUMNS] = this.sources;
    const plain = withinStack(() => withUniqueNames(this.columns, withoutIdentity));
    // The same object lets the codec use again what it has compiled.
    const isFirst = withoutIdentity(first) === first && !first.fields.some(hasIdentity) && isSameType(first, plain);
    this.shown = isFirst ? first : plain;
    return this.shown;
  }

  /** A source with the names of the columns, so that resolution by name puts each value in its own. */
  namedAsColumns(source: RecordType): RecordType {
    return this.copy(source, { field: named, value: (type) => type });
  }

  /** The same, with the types marked that cannot be read as their columns'. */
  viewOf(source: RecordType): RecordType {
    if (source === this.schema && this.sources.length === 1) return source;
    const view =
      this.views.get(source) ??
      this.copy(source, { field: named, value: (type, merged, fits) => (fits ? type : this.marked(type, merged)) });
    this.views.set(source, view);
    return view;
  }

  /**
   * A source as it is to be stored: its inferred and Protobuf fields have their columns' identities, and unless
   * `keepsNames` their names too. Its columns then do not depend on which other files are read with it.
   */
  placed(source: RecordType, { keepsNames = false } = {}): RecordType {
    function place(field: Field, column: Field, siblings: Field[]): Field {
      if (!hasIdentity(field)) return field;
      const own = protobufIdentityOf(field);
      const renamed = keepsNames ? field : named(field, column);
      if (!own) return withKey(renamed, columnKey(column));
      const hadNumber = (other: Field): boolean =>
        protobufIdentityOf(other)?.fields.some((one) => numberOf({ fields: [one] }) === numberOf(own)) === true;
      const isReused = own.isReused || siblings.some((other) => other !== column && hadNumber(other)) || undefined;
      const { fields } = protobufIdentityOf(column) ?? own;
      return withProtobufIdentity(renamed, { ...own, fields, isReused });
    }
    return this.copy(source, { field: place, value: (type) => type });
  }

  /** Absent when the columns hold every value that a source can have. */
  checkOf(source: RecordType): ValueCheck | undefined {
    if (!this.checks.has(source)) this.checks.set(source, this.planCheck(source));
    return this.checks.get(source);
  }

  private planCheck(source: RecordType): ValueCheck | undefined {
    const checked = this.copy(source, {
      field: (field) => field,
      value: (type, merged, fits) => {
        // A column that has no type yet takes no value, so that its first one can give it a type.
        if (!fits || isUntyped(merged)) return this.marked(type, merged);
        return mayNotFit(type, merged) ? merged : type;
      },
    });
    const indexes = [...source.fields.keys()].filter(
      (index) => !isSameType((source.fields[index] as Field).type, (checked.fields[index] as Field).type),
    );
    const columns = indexes.map((index) => columnOf(source.fields[index] as Field, this.columns));
    return indexes.length > 0 ? { type: checked, indexes, columns } : undefined;
  }

  private marked(type: Type, merged: Type): Type {
    const isEmpty = isUntyped(type) || this.sources.some((source) => stampOf(source)?.retypes);
    const cure = 'leave the column out, or read it by an avroSchema that takes both';
    const conflict = isEmpty
      ? { isEmpty, detail: `the column ${isUntyped(merged) ? 'has no type yet' : `is ${describeType(merged)}`}` }
      : { isEmpty, detail: `${describeClash(merged, type)}, so ${cure}` };
    return { ...type, conflict } as Type;
  }

  private copy(source: RecordType, copying: Copying): RecordType {
    const records = new PairMap<RecordType>();

    function copyRecord(record: RecordType, merged: RecordType): RecordType {
      const known = records.get(record, merged);
      if (known) return known;
      const copy = records.set(record, merged, { ...record });
      copy.fields = record.fields.map((field) => {
        const column = columnOf(field, merged);
        return copying.field({ ...field, type: copyType(field.type, column.type) }, column, merged.fields);
      });
      return copy;
    }

    function copyType(type: Type, column: Type): Type {
      if (type.kind === 'null') return type;
      if (type.kind === 'union') return { ...type, branches: type.branches.map((branch) => copyType(branch, column)) };
      const merged = branchFor(type, column) ?? column;
      if (!fitsIn(type, merged)) return copying.value(type, merged, false);
      if (type.kind === 'record' && merged.kind === 'record') return copyRecord(type, merged);
      if (type.kind === 'array' && merged.kind === 'array')
        return { ...type, items: copyType(type.items, merged.items) };
      if (type.kind === 'map' && merged.kind === 'map')
        return { ...type, values: copyType(type.values, merged.values) };
      return copying.value(type, merged, true);
    }

    return withinStack(() => copyRecord(source, this.columns));
  }
}
