/**
 * Takes from a WHERE what a table's folders can answer. DuckDB still tests every row that is read, so whatever is in
 * doubt is left out: the filter may pass too much, but never too little.
 */
import { GatewayError } from '../../base/errors.js';
import { clashingName } from '../../codec/columns/sql-type.js';
import { EQUAL, GREATER, LESS } from '../../codec/dataset/row-filter.js';
import type { CodecOptions } from '../../codec/plan.js';
import { bindFilter } from '../../dataset/scan/filter.js';
import type { Comparison, FilterLiteral, ParsedFilter } from '../../dataset/scan/filter-syntax.js';
import type { Table } from '../../dataset/scan/table.js';
import type { ResultShape, SqlType } from '../../pipeline/duckdb/protocol.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { type Type, withoutNull } from '../../schema/model.js';
import { periodOf } from './periods.js';
import type { FromItem, References, SelectScope } from './references.js';
import { folded, type SyntaxNode } from './syntax.js';

/** Each is compiled, and run for each file. */
const MAX_TESTS = 1000;
const ANY_ORDER = LESS | EQUAL | GREATER;
const ORDERS: Record<string, number> = {
  COMPARE_EQUAL: EQUAL,
  COMPARE_NOTEQUAL: LESS | GREATER,
  COMPARE_LESSTHAN: LESS,
  COMPARE_LESSTHANOREQUALTO: LESS | EQUAL,
  COMPARE_GREATERTHAN: GREATER,
  COMPARE_GREATERTHANOREQUALTO: GREATER | EQUAL,
};

const DAY = String.raw`[1-9]\d{3}-\d\d-\d\d`;
const LOCAL = String.raw`${DAY}(?:[ T](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?)?`;
const LOCAL_TIME = `(?:STRING|TIMESTAMP) ${LOCAL}|DATE ${DAY}`;
const INSTANT = String.raw`${LOCAL_TIME}|(?:STRING|TIMESTAMPTZ) ${LOCAL}(?:Z|[-+]\d\d:\d\d)?`;
const WHOLE = String.raw`(?:INTEGER|STRING) -?\d{1,19}|NUMERIC -?\d{1,18}\.\d{1,9}`;
/** By a column's SQL type: the constants, each after its kind, that DuckDB and a filter compare with it alike. */
const CONSTANTS: Partial<Record<SqlType['id'], RegExp>> = Object.fromEntries(
  Object.entries({
    BOOLEAN: 'BOOLEAN (?:true|false)',
    INTEGER: WHOLE,
    BIGINT: WHOLE,
    DECIMAL: String.raw`(?:INTEGER|NUMERIC) -?\d{1,18}(?:\.\d{1,9})?`,
    DOUBLE: String.raw`(?:INTEGER|NUMERIC) -?\d{1,9}(?:\.\d{1,6})?`,
    VARCHAR: 'STRING .*',
    DATE: `(?:STRING|DATE) ${DAY}`,
    TIMESTAMP: LOCAL_TIME,
    TIMESTAMP_NS: LOCAL_TIME,
    TIMESTAMP_TZ: INSTANT,
    TIMESTAMP_TZ_NS: INSTANT,
  }).map(([id, pattern]) => [id, new RegExp(`^(?:${pattern})$`, 's')]),
);

/** Without nanoseconds, which DuckDB may round into the next day. */
const HAS_DATE = new Set<SqlType['id'] | undefined>(['DATE', 'TIMESTAMP', 'TIMESTAMP_TZ']);

interface Column {
  path: string[];
  type: Type;
  sqlType: SqlType;
}

/** What any row passes that one of these uses of a table needs. `shape` has the table's columns as DuckDB has them. */
export function folderFilterOf(
  uses: References['tables'],
  table: Table,
  shape: ResultShape,
  codec: CodecOptions,
): ParsedFilter | undefined {
  if (clashingName(table.schema.fields.map(({ name }) => name)) !== undefined) return undefined;
  const { numerals } = table;
  const inFolders = new Set(table.files.flatMap(({ folders }) => [...folders.keys()]));
  for (const { path } of table.partitionBy)
    inFolders.add(fieldNamed(table.schema, path[0] ?? '')?.name.toLowerCase() ?? '');
  let testsLeft = MAX_TESTS;

  function columnOf({ column_names: given = [] }: SyntaxNode, scope: SelectScope, item: FromItem): Column | undefined {
    const named = scope.items.filter(({ binding }) => binding === folded(given[0] ?? ''));
    const isQualified = given.length > 1 && named.length > 0;
    if (isQualified ? named.some((other) => other !== item) : scope.mergesColumns) return undefined;
    const path = given.slice(isQualified ? 1 : 0);
    let type: Type | undefined = table.schema;
    let sqlType: SqlType | undefined = { id: 'STRUCT', entryNames: shape.names, entryTypes: shape.types };
    for (const name of path) {
      sqlType = sqlType?.entryTypes?.[sqlType.entryNames?.map(folded).indexOf(folded(name)) ?? -1];
      const declared: Type | undefined = type?.kind === 'record' ? fieldNamed(type, name)?.type : undefined;
      type = declared && withoutNull(declared);
    }
    return type && sqlType && inFolders.has(path[0]?.toLowerCase() ?? '-') ? { path, type, sqlType } : undefined;
  }

  function checked(test: Comparison): Comparison | undefined {
    if (--testsLeft < 0) return undefined;
    try {
      bindFilter(test, table.schema, codec, numerals);
      return test;
    } catch (error) {
      if (error instanceof GatewayError) return undefined;
      throw error;
    }
  }

  function filterOf(
    scope: SelectScope,
    item: FromItem,
    node: SyntaxNode,
    isNegated: boolean,
  ): ParsedFilter | undefined {
    function compared(left: SyntaxNode | undefined, orders: number, right?: SyntaxNode): ParsedFilter | undefined {
      const accepts = isNegated ? ANY_ORDER ^ orders : orders;
      const period = left && right && periodOf(left, right);
      if (period === undefined) return tested(left, accepts, right);
      const { source, start, end } = period;
      if (!HAS_DATE.has(columnOf(source, scope, item)?.sqlType.id)) return undefined;
      const bound = (order: number, text: string): Comparison | undefined =>
        tested(source, order, { ...source, literal: { kind: 'STRING', text } });
      return anyOf([
        ...(accepts & LESS ? [bound(LESS, start)] : []),
        ...(accepts & EQUAL ? [allOf([bound(GREATER | EQUAL, start), bound(LESS, end)])] : []),
        ...(accepts & GREATER ? [bound(GREATER | EQUAL, end)] : []),
      ]);
    }
    function tested(left: SyntaxNode | undefined, accepts: number, right?: SyntaxNode): Comparison | undefined {
      const column = left && columnOf(left, scope, item);
      const values = column && numerals.get(fieldNamed(table.schema, column.path[0] as string)?.name ?? '');
      const literal = column && right && literalOf(right, column, accepts, values);
      return literal && checked({ column: column.path, op: 'compare', accepts, literal });
    }
    const [all, any] = isNegated ? [anyOf, allOf] : [allOf, anyOf];
    const { type = '', children = [], left, right, input } = node;
    const [first, ...others] = children;
    const terms = (): (ParsedFilter | undefined)[] => children.map((term) => filterOf(scope, item, term, isNegated));
    switch (type) {
      case 'CONJUNCTION_AND':
        return all(terms());
      case 'CONJUNCTION_OR':
        return any(terms());
      case 'OPERATOR_NOT':
        return first && filterOf(scope, item, first, !isNegated);
      case 'COMPARE_IN':
        return any(others.map((value) => compared(first, EQUAL, value)));
      case 'COMPARE_BETWEEN':
        return all([compared(input, GREATER | EQUAL, node.lower), compared(input, LESS | EQUAL, node.upper)]);
      case 'OPERATOR_IS_NULL':
      case 'OPERATOR_IS_NOT_NULL': {
        const op = (type === 'OPERATOR_IS_NULL') === isNegated ? 'not-null' : 'null';
        // An outer join would put nulls where rows were skipped, and those would pass.
        const column = first && (op === 'not-null' || scope.items.length === 1) && columnOf(first, scope, item);
        return column ? checked({ column: column.path, op }) : undefined;
      }
    }
    const orders = node.class === 'COMPARISON' ? ORDERS[type] : undefined;
    if (orders === undefined) return undefined;
    const mirrored = (orders & EQUAL) | (orders & LESS && GREATER) | (orders & GREATER && LESS);
    return compared(left, orders, right) ?? compared(right, mirrored, left);
  }

  return anyOf(
    uses.map(({ node, scope, item }) => {
      const where = scope?.select.where_clause;
      return where && item?.isJoinedPlainly && !node.column_name_alias
        ? filterOf(scope, item, where, false)
        : undefined;
    }),
  );
}

/** Here and below, undefined is a filter that passes everything. */
function allOf(given: (ParsedFilter | undefined)[]): ParsedFilter | undefined {
  const terms = given.filter((term) => term !== undefined);
  return terms.length > 0 ? { op: 'and', terms } : undefined;
}

function anyOf(terms: (ParsedFilter | undefined)[]): ParsedFilter | undefined {
  return terms.length > 0 && terms.every((term) => term !== undefined) ? { op: 'or', terms } : undefined;
}

/** `numerals` are the column's values, where it is text in folders' names that counts as numbers. */
function literalOf(
  node: SyntaxNode,
  { type, sqlType }: Column,
  accepts: number,
  numerals: readonly string[] | undefined,
): FilterLiteral | undefined {
  const cast = node.class === 'CAST' && !node.type_expr?.children ? node.type_expr?.type_name : undefined;
  const { literal } = (cast === undefined ? node : node.child) ?? {};
  if (literal === undefined || (cast !== undefined && (literal.kind !== 'STRING' || !/^(?:date|time)/i.test(cast))))
    return undefined;
  const { kind, text = '' } = literal;
  const isEquality = accepts === EQUAL || accepts === (LESS | GREATER);
  if (sqlType.id === 'VARCHAR' && numerals) {
    const isWhole = kind === 'INTEGER' && [text, ...numerals].every((value) => /^\d{1,9}$/.test(value));
    if (isWhole) return { kind: 'number', text };
  }
  if (!CONSTANTS[sqlType.id]?.test(`${cast?.toUpperCase() ?? kind} ${text}`)) return undefined;
  const isPlainText = (type.kind === 'string' && Object.keys(type).length === 1) || type.kind === 'enum';
  if (sqlType.id === 'VARCHAR' && (!isPlainText || (numerals && !isEquality))) return undefined;
  // To DuckDB, NaN is the greatest number.
  if (sqlType.id === 'DOUBLE' && accepts !== EQUAL) return undefined;
  if (sqlType.id === 'DECIMAL' && (text.split('.')[1]?.length ?? 0) > (sqlType.scale ?? 0)) return undefined;
  return { kind: kind === 'STRING' ? 'text' : kind === 'BOOLEAN' ? 'boolean' : 'number', text };
}
