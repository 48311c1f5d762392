/** The schema that an input is read by, when its records are to be stored beside others. */

import { columnKey, isUntyped, keyOf, UNTYPED_TEXT, withKey } from '../../schema/avro/identity.js';
import { matchFields } from '../../schema/avro/match-columns.js';
import { madeOptional } from '../../schema/avro/merge.js';
import { claimName } from '../../schema/avro/names.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { digitsOf, familyOf, MAX_DECIMAL_PRECISION, widerType } from '../../schema/avro/widen.js';
import type { PathState } from '../../schema/field-paths.js';
import { branchesOf, type Field, isNullable, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { mergeShapes, type ObjectShape, type Shape } from './shape.js';
import { numberType, recordOfShape } from './shape-type.js';

/** Every whole number of this many digits is an `int`. */
const INT_DIGITS = 9;

export interface Joining {
  /** The columns that are there, with their identities. */
  columns?: RecordType;
  /** Whether the input may bring new columns, and new kinds of value. Otherwise the reader refuses those. */
  isOpen: boolean;
  /** Whether a column of text that has no key may have been inferred from nulls alone, and so take another type. */
  mayRetype?: boolean;
  /** Where `drop` and `hash` stand. A dropped key has no column, yet is taken, and a hashed one is read as text. */
  paths?: PathState;
}

const NO_SHAPE: Shape = { count: 0 };

const isText = ({ kind }: Type): boolean => kind === 'string';
const valuesOf = (type: Type): Type[] => branchesOf(type).filter((one) => one.kind !== 'null' && !isUntyped(one));

/**
 * Each field has its column's key, and a type that holds both the column's values and the input's. Where there is no
 * such type it has the column's, so that the reader refuses just the records that do not fit. Every column is among
 * the fields, in order, so that inputs whose keys come and go settle on one schema.
 */
export function joinedRecordOf(object: ObjectShape, name: string, joining: Joining): RecordType {
  function joinRecord(own: RecordType, shape: ObjectShape, held: RecordType | undefined, place: Joining): RecordType {
    const keys = [...shape.fields.keys()];
    const shapes = new Map(
      own.fields.map((field, index) => [withKey(field, keys[index]), shape.fields.get(keys[index]!)!]),
    );
    const columns = held?.fields ?? [];
    const { partners, added } = matchFields({ ...own, fields: columns }, { ...own, fields: [...shapes.keys()] }, true);
    if (held && place === joining && !place.isOpen && partners.size === 0) return held;
    const names = new Set(keys);
    /** A name that is one of the input's keys would catch that key's values. */
    const nameFor = (wanted: string, key?: string): string => (wanted === key ? wanted : claimName(wanted, names));

    function joinField(field: Field, column?: Field): Field {
      const key = keyOf(field)!;
      const mayRetype = joining.mayRetype && column !== undefined && mayHaveNoValues(column);
      const paths = place.paths?.inField([key, field.name]);
      const inner = { isOpen: place.isOpen || column === undefined, mayRetype, paths };
      const type = joinType(field.type, shapes.get(field)!, column?.type, inner);
      const name = nameFor((column ?? field).name, key);
      const aliases = name === key ? undefined : [key];
      const defaultJson = isNullable(type) ? 'null' : undefined;
      return withKey({ name, type, aliases, defaultJson }, column ? columnKey(column) : key);
    }

    function absent(column: Field): Field {
      const aliases = column.aliases?.filter((alias) => !shape.fields.has(alias));
      return madeOptional({ ...column, name: nameFor(column.name), aliases });
    }

    // A dotted CSV header reaches into a column that has fields.
    const nested = columns.filter(({ type }) => ['record', 'map'].includes(withoutNull(type).kind)).map(columnKey);
    const isNew = (key = ''): boolean =>
      held === undefined ||
      place.paths?.atKey(key).action === 'drop' ||
      (place.isOpen && !nested.some((head) => key.startsWith(`${head}.`) && !shape.fields.has(head)));
    // Records that share no key with the columns do not get them, so that a dataset can tell them from its own.
    const isUnrelated = place === joining && place.isOpen && partners.size === 0;
    const fields = [
      ...(isUnrelated ? [] : columns).map((column) =>
        partners.has(column) ? joinField(partners.get(column)!, column) : absent(column),
      ),
      ...added.filter((field) => isNew(keyOf(field))).map((field) => joinField(field)),
    ];
    return { kind: 'record', name: held?.name ?? own.name, fields };
  }

  function joinType(own: Type, shape: Shape, held: Type | undefined, place: Joining): Type {
    const hasValue = shape.hasBoolean || shape.numbers || shape.text || shape.items || shape.object;
    const found = hasValue ? valuesOf(own) : [];
    let branches = held ? valuesOf(held) : [];
    const isPlaceholder = place.mayRetype && branches.length === 1 && branches[0]!.kind === 'string' && !shape.text;
    if (isPlaceholder && found.length > 0) branches = [];
    const isFirst = branches.length === 0;
    const unmatched = new Set(found);
    branches = branches.map((branch) => {
      const partner = found.find((one) => kindOfValue(one) === kindOfValue(branch));
      return partner && unmatched.delete(partner) ? joinValue(partner, shape, branch, place) : branch;
    });
    // One kind of value in place of another is a mistake, but several in one input are a union.
    if (isFirst || (place.isOpen && Math.max(found.length, branches.length) > 1)) {
      const free = [...unmatched].filter(({ kind }) => !branches.some((branch) => branch.kind === kind));
      branches.push(...free.map((branch) => joinValue(branch, shape, undefined, place)));
    }
    if (branches.length === 0) branches.push(UNTYPED_TEXT);
    if (isNullable(own) || (held && isNullable(held))) branches.unshift({ kind: 'null' });
    branches = branches.filter((one, index) => one.kind !== 'string' || branches.findIndex(isText) === index);
    return branches.length === 1 ? branches[0]! : { kind: 'union', branches };
  }

  function joinValue(own: Type, shape: Shape, held: Type | undefined, place: Joining): Type {
    if (own.kind === 'array') {
      const items = held?.kind === 'array' ? held.items : undefined;
      return { kind: 'array', items: joinType(own.items, shape.items ?? NO_SHAPE, items, place) };
    }
    if (own.kind === 'record' || own.kind === 'map') return joinObject(own, shape.object!, held, place);
    if (place.paths?.action === 'hash') return { kind: 'string' };
    return held ? joinScalar(own, shape, held) : own;
  }

  function joinObject(own: Type, shape: ObjectShape, held: Type | undefined, place: Joining): Type {
    if (held?.kind === 'record' || (own.kind === 'record' && held === undefined)) {
      const record: RecordType = own.kind === 'record' ? own : { kind: 'record', name, fields: [] };
      return joinRecord(record, shape, held, place);
    }
    const values = shape.values ?? mergeShapes(shape.fields.values());
    const [{ type }] = recordOfShape({ count: values.count, fields: new Map([['value', values]]) }, name).fields as [
      Field,
    ];
    const ownValues = values.count === 0 ? withoutNull(type) : type;
    const heldValues = held?.kind === 'map' ? held.values : undefined;
    return { kind: 'map', values: joinType(ownValues, values, heldValues, { ...place, isOpen: true }) };
  }

  return withUniqueNames(joinRecord(recordOfShape(object, name), object, joining.columns, joining));
}

/** Release 0.1.0 recorded no keys, and took nulls and empty lists for text. */
function mayHaveNoValues(column: Field): boolean {
  const { type } = column;
  return keyOf(column) === undefined && (isNullable(type) || type.kind === 'array' || type.kind === 'map');
}

/** What JSON tells apart. A date and any other text are one kind. */
function kindOfValue(type: Type): string {
  if (type.kind === 'record' || type.kind === 'map') return 'object';
  const family = familyOf(type);
  return ['number', 'array', 'boolean'].includes(family) ? family : 'text';
}

function joinScalar(own: Type, { numbers }: Shape, held: Type): Type {
  if (familyOf(held) === 'text') return held;
  if (numbers && familyOf(held) === 'number') {
    if (held.kind === 'float' || (held.kind === 'int' && numbers.allLong && numbers.wholeDigits <= INT_DIGITS))
      return held;
    if (held.kind === 'bytes' || held.kind === 'fixed') return joinDecimal(numbers, held);
  }
  return widerType(held, own, MAX_DECIMAL_PRECISION) ?? held;
}

function joinDecimal(numbers: NonNullable<Shape['numbers']>, held: Type): Type {
  const digits = digitsOf(held);
  if (!digits || (numbers.wholeDigits <= digits.whole && numbers.scale <= digits.scale)) return held;
  const needed = { ...numbers, allLong: false, allDouble: false, scale: Math.max(numbers.scale, digits.scale) };
  return numberType(needed);
}
