import { parsePartitionFolderName } from '../../base/folder-names.js';
import { branchesOf, isNullable, nullable, type Type, withoutNull } from '../../schema/model.js';

export interface FolderValue {
  column: string;
  value: string | null;
}

const INTEGER = /^(?:0|-?[1-9]\d*)$/;
const DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.(\d+))?$/;
/** A number in any spelling, such as `007`, `+1.50` or `1e3`. The groups leave out what JSON does not allow. */
const NUMERAL = /^(?:\+|(-))?0*(\d+(?:\.\d+)?(?:e[-+]?\d{1,3})?)$/i;
const MAX_DECIMAL_DIGITS = 38;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?$/i;

/** The `column=value` folders on the way to a file, by column in lower case. */
export function folderValuesOf(path: string): Map<string, FolderValue> {
  const found = path
    .split('/')
    .slice(0, -1)
    .flatMap((name) => parsePartitionFolderName(name) ?? []);
  return new Map(found.map((folder) => [folder.column.toLowerCase(), folder]));
}

/** Unlike Spark, it never picks a type that would respell a value: `007` and `1e3` stay text, and `1.50` is a decimal. */
export function inferFolderType(values: readonly (string | null)[]): Type {
  const texts = values.filter((value) => value !== null);
  const fits = (bits: number) => (text: string) =>
    INTEGER.test(text) && BigInt.asIntN(bits, BigInt(text)) === BigInt(text);
  const scale = DECIMAL.exec(texts[0] ?? '')?.[1]?.length ?? 0;
  const candidates: [Type, (text: string) => boolean][] = [
    [{ kind: 'int' }, fits(32)],
    [{ kind: 'long' }, fits(64)],
    [{ kind: 'double' }, isDouble],
    [
      { kind: 'bytes', logical: { name: 'decimal', precision: MAX_DECIMAL_DIGITS, scale } },
      (text) => isDecimal(text, scale),
    ],
    [{ kind: 'int', logical: { name: 'date' } }, isDate],
  ];
  const [type] = (texts.length > 0 && candidates.find(([, holds]) => texts.every(holds))) || [{ kind: 'string' }];
  return texts.length < values.length ? nullable(type) : type;
}

/** Whether a double prints so, here or in Java, which spells large and small ones as `1.0E-4`. */
function isDouble(text: string): boolean {
  const value = Number(text);
  const inJava = value
    .toExponential()
    .replace(/^(-?\d)e/, '$1.0e')
    .replace(/e\+?/, 'E');
  return DECIMAL.test(text) ? String(value) === text.replace(/\.0$/, '') : text.includes('E') && text === inJava;
}

function isDecimal(text: string, scale: number): boolean {
  const match = DECIMAL.exec(text);
  const isMinusZero = /^-[0.]+$/.test(text);
  return (
    !!match && (match[1]?.length ?? 0) === scale && !isMinusZero && text.replace(/\D/g, '').length <= MAX_DECIMAL_DIGITS
  );
}

function isDate(text: string): boolean {
  return /^(?!0000)\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** A folder's value as plain JSON of a column's type. Whether it is one is for the codec to say. */
export function folderValueJson(value: string | null, type: Type): string {
  const { kind } = withoutNull(type);
  // The null folder also stands for the empty string.
  if (value === null) return kind === 'string' && !isNullable(type) ? '""' : 'null';
  if (branchesOf(type).every(isNumberOrNull) && NUMERAL.test(value)) return value.replace(NUMERAL, '$1$2');
  const isBare = kind === 'boolean' ? /^(?:true|false)$/.test(value) : kind !== 'string' && JSON_NUMBER.test(value);
  return isBare ? value : JSON.stringify(value);
}

function isNumberOrNull(type: Type): boolean {
  const logical = 'logical' in type ? type.logical : undefined;
  return logical ? logical.name === 'decimal' : ['null', 'int', 'long', 'float', 'double'].includes(type.kind);
}

/** The values of each undeclared folder column that holds only numbers, by its name. It may still print as text. */
export function numeralsOf({
  files,
  inferred,
  partitionBy,
}: {
  files: { folders: Map<string, FolderValue> }[];
  inferred: string[];
  partitionBy: { column: string }[];
}): Map<string, string[]> {
  const declared = new Set(partitionBy.map(({ column }) => column));
  const numerals = new Map<string, string[]>();
  for (const name of inferred.filter((column) => !declared.has(column))) {
    const values = [...new Set(files.flatMap(({ folders }) => folders.get(name.toLowerCase())?.value ?? []))];
    if (values.every((value) => NUMERAL.test(value))) numerals.set(name, values);
  }
  return numerals;
}

/** Sorts files by their paths, in which folder values that are numbers count as numbers: `month=9` precedes `month=10`. */
export function inPathOrder<File extends { path: string }>(files: readonly File[]): File[] {
  const keyed = files.map((file) => ({ file, key: file.path.split('/').flatMap(sortKeyOf) }));
  keyed.sort(({ key: a }, { key: b }) => {
    const index = a.findIndex((part, at) => part !== b[at]);
    return index < 0 ? 0 : (a[index] as string | number) < (b[index] as string | number) ? -1 : 1;
  });
  return keyed.map(({ file }) => file);
}

/** A name's column, its value as a number, and the name itself. Values that are no numbers come last. */
function sortKeyOf(name: string): [string, number, string] {
  const separator = name.indexOf('=') + 1;
  const value = name.slice(separator);
  return [name.slice(0, separator || undefined), NUMERAL.test(value) ? Number(value) : Number.POSITIVE_INFINITY, name];
}
