import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { timeZoneOf } from '../codec/text/time-zone.js';
import type { Compression } from '../pipeline/container/format.js';
import { isLegalName } from '../schema/avro/names.js';
import type { Schema } from '../schema/schema.js';
import { parsePartitionBy, printExpression } from './partition-by.js';
import { type Protection, type ProtectionOptions, protectionOf } from './protect/members.js';
import { type Retention, retentionOf } from './retention.js';

/** It names a folder on any disk, and one that Spark does not skip. */
const DATASET_NAME = /^[a-z\d](?:[\w.-]{0,126}[a-z\d_])?$/i;

/** What a dataset holds and how its files are laid out. The layout does not change while the dataset exists. */
export interface Declaration extends Retention, Protection {
  /** With neither this nor `schema`, records come with schemas of their own. */
  subject?: string;
  schema?: string;
  message?: string;
  /** `schema` was declared before any write, so all records are read into it. */
  isSchemaFixed?: true;
  partitionBy: string[];
  compression: Compression;
  recordName?: string;
  recordNamespace?: string;
  keepPartitionColumns: boolean;
  /** The zone of partition dates. Without one, each write's own applies. */
  timeZone?: string;
}

export type DeclarationOptions = Partial<Omit<Declaration, 'partitionBy' | 'schema' | keyof Protection>> &
  ProtectionOptions & {
    partitionBy?: string | readonly string[];
    /** One that is parsed already may have come from several files, so a declaration keeps only text. */
    schema?: string | Schema;
  };

export function checkDatasetName(name: string): void {
  if (DATASET_NAME.test(name)) return;
  throw new GatewayError(
    'invalid_option',
    `a dataset's name has up to 128 letters, digits, \`_\`, \`-\` and \`.\`, and starts with a letter or digit; got ${quote(name)}`,
  );
}

/** Applies defaults and one spelling, so that equal declarations have equal JSON. */
export function declarationOf(options: DeclarationOptions): Declaration {
  const { subject, schema, message, recordName, recordNamespace, timeZone } = options;
  if (subject !== undefined && schema !== undefined) {
    throw new GatewayError('invalid_option', 'give either subject or schema, not both');
  }
  if (recordName !== undefined && (!isLegalName(recordName) || recordName.includes('.'))) {
    throw new GatewayError('invalid_option', `recordName must be an Avro name, not ${quote(recordName)}`);
  }
  if (recordNamespace && !recordNamespace.split('.').every(isLegalName)) {
    throw new GatewayError(
      'invalid_option',
      `recordNamespace must be an Avro namespace, not ${quote(recordNamespace)}`,
    );
  }
  if (timeZone !== undefined) timeZoneOf(timeZone);
  return {
    subject,
    schema: typeof schema === 'string' ? schema : undefined,
    message,
    isSchemaFixed: options.isSchemaFixed,
    ...protectionOf(options),
    partitionBy: parsePartitionBy(options.partitionBy ?? []).map(printExpression),
    compression: options.compression ?? 'snappy',
    recordName,
    recordNamespace,
    keepPartitionColumns: options.keepPartitionColumns ?? true,
    timeZone,
    ...retentionOf(options),
  };
}

export function parseDeclaration(json: string): Declaration {
  return JSON.parse(json) as Declaration;
}

/** Whether records that were laid out by one declaration may be stored under the other. Both are JSON. */
export function writesAlike(a: string, b: string): boolean {
  const withoutRetention = (json: string): string =>
    JSON.stringify({ ...parseDeclaration(json), retain: undefined, retainBy: undefined });
  return a === b || withoutRetention(a) === withoutRetention(b);
}

/** Throws if `wanted` differs from a dataset's declaration in one of `keys`. */
export function requireSame(
  name: string,
  declared: Declaration,
  wanted: Declaration,
  keys: readonly (keyof Declaration)[],
  cure = 'use another name, or delete the dataset first',
): void {
  const key = keys.find((candidate) => String(declared[candidate]) !== String(wanted[candidate]));
  if (key === undefined) return;
  const [has, given] = [declared, wanted].map((declaration) => {
    const value = String(declaration[key] ?? '');
    return value === '' ? 'none' : quote(value);
  });
  throw new GatewayError('dataset_conflict', `the dataset ${quote(name)} has ${key} ${has}, not ${given}; ${cure}`);
}
