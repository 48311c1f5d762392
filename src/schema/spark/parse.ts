import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { DEFAULT_LIMITS, limitExceeded } from '../../base/limits.js';
import { claimName, isLegalName, qualify, toPortableName } from '../avro/names.js';
import { type Field, nullable, type PrimitiveType, type RecordType, type Type } from '../model.js';
import type { Tokens } from '../tokens.js';
import { MAX_SPARK_PRECISION } from './print.js';
import { readString, tokensOf } from './tokens.js';

const NAME = /^(`.+`|[\p{L}\p{N}_]+)$/su;

const SPELLINGS: [string, PrimitiveType][] = [
  ['void', { kind: 'null' }],
  ['boolean', { kind: 'boolean' }],
  ['int integer tinyint byte smallint short', { kind: 'int' }],
  ['bigint long', { kind: 'long' }],
  ['float real', { kind: 'float' }],
  ['double', { kind: 'double' }],
  ['string char character varchar', { kind: 'string' }],
  ['binary', { kind: 'bytes' }],
  ['date', { kind: 'int', logical: { name: 'date' } }],
  ['time', { kind: 'long', logical: { name: 'time-micros' } }],
  ['timestamp timestamp_ltz', { kind: 'long', logical: { name: 'timestamp-micros' } }],
  ['timestamp_ntz', { kind: 'long', logical: { name: 'local-timestamp-micros' } }],
];
const SCALARS = new Map(SPELLINGS.flatMap(([names, type]) => names.split(' ').map((name) => [name, type] as const)));
const NARROWER_THAN_AVRO = /^(tinyint|byte|smallint|short|char|character|varchar)$/;

/** `name` is the full name that a STRUCT here gets: as in Spark, its field's name under that of the record around it. */
interface Place {
  name: string;
  depth: number;
}

/** The columns of a record so far, and the Avro names that they got. */
class Taken {
  readonly columns = new Set<string>();
  readonly names = new Set<string>();
}

class DdlParser {
  readonly losses: string[] = [];

  constructor(private readonly tokens: Tokens) {}

  readRoot(place: Place): RecordType {
    const { tokens } = this;
    if (/^create\s+(or\s+replace\s+|external\s+)?table\b/i.test(tokens.rest())) {
      return this.readTable(place);
    }
    if (!/^struct\s*</i.test(tokens.rest())) return this.readColumns('', place);
    tokens.next();
    tokens.next();
    const record = this.readColumns('>', place);
    tokens.expect('');
    return record;
  }

  /** In Hive's syntax, PARTITIONED BY declares further columns. In Spark's it names some of the table's own. */
  private readTable(place: Place): RecordType {
    const { tokens } = this;
    while (!tokens.accept('(')) tokens.takeMatching(/./, 'a list of columns');
    const taken = new Taken();
    const record = this.readColumns(')', place, taken);
    while (!tokens.is('') && !tokens.is(';')) {
      if (!tokens.accept('partitioned')) tokens.next();
      else if (tokens.accept('by') && tokens.accept('(')) {
        record.fields.push(...tokens.list(')', () => this.readPartition(place, taken)).flat());
      }
    }
    return record;
  }

  private readPartition(place: Place, taken: Taken): Field[] {
    const { tokens } = this;
    const ahead = tokensOf(tokens.rest());
    ahead.next();
    if (NAME.test(ahead.text)) return [this.readNamedColumn(place, taken)];
    for (let depth = 0; depth > 0 || !(tokens.is(',') || tokens.is(')')); ) {
      const token = tokens.takeMatching(/./, '")"');
      depth += Number(token === '(') - Number(token === ')');
    }
    return [];
  }

  private readColumns(close: string, place: Place, taken = new Taken()): RecordType {
    const fields = this.tokens.list(close, () => this.readNamedColumn(place, taken));
    return { kind: 'record', name: place.name, fields };
  }

  private readNamedColumn(place: Place, { columns, names }: Taken): Field {
    const column = this.tokens.text.replace(/^`|`$/g, '').replaceAll('``', '`');
    if (columns.has(column)) this.tokens.expected('a new column', ', which appears twice');
    columns.add(column);
    this.tokens.takeMatching(NAME, 'a column name');
    const name = claimName(isLegalName(column) ? column : toPortableName(column), names);
    if (name === column) return this.readColumn(name, place);
    this.losses.push(`the column ${quote(column)} becomes ${name}, with the old name as an alias`);
    return { ...this.readColumn(name, place), aliases: [column] };
  }

  private readColumn(name: string, record: Place): Field {
    const { tokens } = this;
    tokens.accept(':');
    const type = this.readType({ ...record, name: qualify(name, record.name) });
    let isRequired = false;
    let doc: string | undefined;
    while (tokens.is('not') || tokens.is('comment')) {
      if (tokens.accept('comment')) doc = readString(tokens);
      else {
        tokens.next();
        tokens.expect('null');
        isRequired = true;
      }
    }
    return { name, ...(isRequired ? { type } : { type: orNull(type), defaultJson: 'null' }), ...(doc && { doc }) };
  }

  private readType(outer: Place): Type {
    const { tokens } = this;
    if (outer.depth >= DEFAULT_LIMITS.maxDepth) throw limitExceeded("the DDL's nesting", 'maxDepth', DEFAULT_LIMITS);
    const place = { ...outer, depth: outer.depth + 1 };
    if (tokens.accept('struct')) {
      tokens.expect('<');
      return this.readColumns('>', place);
    }
    if (tokens.is('array') || tokens.is('map')) return this.readCollection(place);
    if (tokens.accept('decimal') || tokens.accept('dec') || tokens.accept('numeric')) return this.readDecimal(place);
    if (tokens.accept('interval')) return this.readInterval(place);
    const word = tokens.text.toLowerCase();
    const hint = didYouMean(word, [...SCALARS.keys(), 'decimal', 'array', 'map', 'struct']);
    const scalar = SCALARS.get(word) ?? tokens.expected('a Spark SQL type that Avro can hold', hint);
    tokens.next();
    this.readSizes();
    if (NARROWER_THAN_AVRO.test(word))
      this.losses.push(`${place.name}: ${word.toUpperCase()} widens to ${scalar.kind}`);
    return scalar;
  }

  /** DDL cannot say that an element is never null. */
  private readCollection(place: Place): Type {
    const { tokens } = this;
    const isMap = tokens.next().toLowerCase() === 'map';
    tokens.expect('<');
    if (isMap) {
      if (this.readType(place).kind !== 'string') this.losses.push(`${place.name}: map keys become text`);
      tokens.expect(',');
    }
    const inner = orNull(this.readType(place));
    tokens.expect('>');
    return isMap ? { kind: 'map', values: inner } : { kind: 'array', items: inner };
  }

  private readSizes(): number[] {
    const { tokens } = this;
    return tokens.accept('(') ? tokens.list(')', () => Number(tokens.takeMatching(/^\d+$/, 'a number'))) : [];
  }

  private readDecimal({ name }: Place): Type {
    const [precision = 10, scale = 0] = this.readSizes();
    if (precision < 1 || precision > MAX_SPARK_PRECISION || scale > precision) {
      const rule = `a precision from 1 to ${MAX_SPARK_PRECISION} and a scale within it`;
      throw new GatewayError('invalid_schema', `at ${quote(name)}: expected ${rule}, found ${precision} and ${scale}`);
    }
    return { kind: 'bytes', logical: { name: 'decimal', precision, scale } };
  }

  /** Months or microseconds, tagged as Spark tags them. */
  private readInterval({ name }: Place): Type {
    const readUnit = (): string => this.tokens.takeMatching(/^(year|month|day|hour|minute|second)$/i, 'a unit of time');
    const units = (readUnit() + (this.tokens.accept('to') ? ` to ${readUnit()}` : '')).toLowerCase();
    const isMonths = /^(year|month)/.test(units);
    this.losses.push(`${name}: the interval becomes a count of ${isMonths ? 'months' : 'microseconds'}`);
    return {
      kind: isMonths ? 'int' : 'long',
      properties: new Map([['spark.sql.catalyst.type', `"interval ${units}"`]]),
    };
  }
}

function orNull(type: Type): Type {
  return type.kind === 'null' ? type : nullable(type);
}

/** Tells DDL from JSON, IDL, a `.proto` text and a path, all of which have other punctuation by their third token. */
export function isSparkDdl(text: string): boolean {
  const tokens = tokensOf(text);
  const [first, second, third] = [tokens.next(), tokens.next(), tokens.next()];
  return (
    NAME.test(first) && (NAME.test(second) || /^[:<]$/.test(second)) && (NAME.test(third) || /^[<>(,]?$/.test(third))
  );
}

/** The Avro record for a list of columns, a `STRUCT<…>`, or the columns of a `CREATE TABLE`. */
export function parseSparkDdl(
  text: string,
  { recordName = 'topLevelRecord', recordNamespace = '' }: { recordName?: string; recordNamespace?: string } = {},
): { type: RecordType; losses: string[] } {
  const name = qualify(recordName, recordNamespace);
  if (!name.split('.').every(isLegalName)) {
    throw new GatewayError(
      'invalid_option',
      `recordName and recordNamespace give ${quote(name)}, which is no Avro name`,
    );
  }
  const tokens = tokensOf(text);
  if (tokens.is('')) tokens.expected('a column name');
  const parser = new DdlParser(tokens);
  return { type: parser.readRoot({ name, depth: 0 }), losses: parser.losses };
}
