import type { FixedType, LogicalType, PrimitiveType, Type } from '../model.js';
import { describeJson, integerOf, type JsonObject } from './json.js';
import { isPrimitiveName } from './names.js';

type DeclaredName = Exclude<LogicalType['name'], 'time-nanos'>;

/** What each logical type annotates: a primitive, or a fixed of that size. */
const UNDERLYING: Record<DeclaredName, (string | number)[]> = {
  decimal: ['bytes', 'fixed'],
  'big-decimal': ['bytes'],
  uuid: ['string', 16],
  duration: [12],
  date: ['int'],
  'time-millis': ['int'],
  'time-micros': ['long'],
  'timestamp-millis': ['long'],
  'timestamp-micros': ['long'],
  'timestamp-nanos': ['long'],
  'local-timestamp-millis': ['long'],
  'local-timestamp-micros': ['long'],
  'local-timestamp-nanos': ['long'],
};

const MAX_INT = 2 ** 31 - 1;

function knownName({ logicalType }: JsonObject): DeclaredName | undefined {
  const isKnown = typeof logicalType === 'string' && Object.hasOwn(UNDERLYING, logicalType);
  return isKnown ? (logicalType as DeclaredName) : undefined;
}

function ignored(name: string, cause: string): string {
  return `the schema's logical type ${name} is malformed, and so ignored: ${cause}`;
}

/** The decimal, or what is wrong with it. */
function decimalOf(json: JsonObject, type: PrimitiveType | FixedType): LogicalType | string {
  const precision = Number(integerOf(json.precision));
  const scale = json.scale === undefined ? 0 : Number(integerOf(json.scale));
  const needs = (key: string, range: string): string =>
    `its ${key} must be an integer from ${range}, with no point or quotes, but is ${describeJson(json[key])}`;
  if (!(precision >= 1 && precision <= MAX_INT)) return needs('precision', `1 to ${MAX_INT}`);
  if (!(scale >= 0 && scale <= precision)) return needs('scale', `0 to its precision, ${precision}`);
  if (type.kind === 'fixed') {
    const room = Math.max(Math.floor((8 * type.size - 1) * Math.log10(2)), 0);
    if (precision > room) return `its precision is ${precision}, but ${type.size} bytes hold only ${room} digits`;
  }
  return { name: 'decimal', precision, scale };
}

/** The logical type, or what is wrong with it. */
function logicalTypeOf(name: DeclaredName, json: JsonObject, type: PrimitiveType | FixedType): LogicalType | string {
  const underlying = UNDERLYING[name];
  if (underlying.includes(type.kind) || (type.kind === 'fixed' && underlying.includes(type.size)))
    return name === 'decimal' ? decimalOf(json, type) : { name };
  const show = (base: string | number): string => (typeof base === 'number' ? `a fixed of ${base} bytes` : base);
  return `it needs ${underlying.map(show).join(' or ')}, not ${show(type.kind === 'fixed' ? type.size : type.kind)}`;
}

/** Gives the type the logical type that `json` declares. The specification has readers ignore one that is unknown or invalid. */
export function addLogicalType(type: PrimitiveType | FixedType, json: JsonObject): void {
  const name = knownName(json);
  if (name === undefined) return;
  const logical = logicalTypeOf(name, json, type);
  if (typeof logical === 'string') type.logicalFault = ignored(name, logical);
  else type.logical = logical;
}

/** The type that `outer` holds as its "type". A logical type that `outer` declares is one level too far out. */
export function withMisplacedLogicalType(type: Type, outer: JsonObject): Type {
  const name = knownName(outer);
  if (name === undefined) return type;
  if (type.kind === 'union')
    return { ...type, branches: type.branches.map((branch) => withMisplacedLogicalType(branch, outer)) };
  if (!isPrimitiveName(type.kind) || type.kind === 'null' || 'logical' in type) return type;
  const cause = `it belongs inside the type, as in "type": {"type": …, "logicalType": "${name}"}`;
  return { ...(type as PrimitiveType), logicalFault: ignored(name, cause) };
}

/** The attributes that spell a logical type, each as JSON text. */
export function logicalAttributes(logical: LogicalType | undefined): [string, string][] {
  if (logical === undefined) return [];
  const { name, ...parameters } = logical;
  return Object.entries({ logicalType: name, ...parameters }).map(([key, value]) => [key, JSON.stringify(value)]);
}
