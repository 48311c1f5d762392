import { type ErrorCode, GatewayError } from '../base/errors.js';
import { clip } from '../base/hints.js';

const MAX_SHOWN_SUBJECT = 1024;

/** Confluent's error codes. The first three digits are the HTTP status. */
export const CODES = {
  subjectNotFound: 40401,
  versionNotFound: 40402,
  schemaNotFound: 40403,
  subjectSoftDeleted: 40404,
  subjectNotSoftDeleted: 40405,
  versionSoftDeleted: 40406,
  versionNotSoftDeleted: 40407,
  noConfig: 40408,
  noMode: 40409,
  incompatible: 40901,
  invalidSchema: 42201,
  invalidVersion: 42202,
  invalidLevel: 42203,
  invalidMode: 42204,
  notPermitted: 42205,
  stillReferenced: 42206,
  idMismatch: 42207,
  invalidSubject: 42208,
  schemaTooLarge: 42209,
  invalidRuleSet: 42210,
  contextNotEmpty: 42211,
} as const;

/** Ours, each with the Confluent codes that mean it. The first is the one that we send. */
const EQUIVALENTS: [ErrorCode, number[]][] = [
  ['subject_not_found', [CODES.subjectNotFound]],
  ['version_not_found', [CODES.versionNotFound]],
  ['schema_not_found', [CODES.schemaNotFound]],
  ['incompatible_schema', [CODES.incompatible, 409]],
  ['invalid_schema', [CODES.invalidSchema, CODES.invalidRuleSet]],
  ['limit_exceeded', [CODES.schemaTooLarge]],
  ['invalid_option', [422, CODES.invalidVersion, CODES.invalidLevel, CODES.invalidMode, CODES.invalidSubject]],
];

export class RegistryError extends GatewayError {
  readonly errorCode: number;

  constructor(errorCode: number, detail: string) {
    super(EQUIVALENTS.find(([, codes]) => codes.includes(errorCode))?.[0] ?? 'registry_refused', detail);
    this.errorCode = errorCode;
  }
}

export function confluentCodeOf(error: GatewayError): number | undefined {
  return error instanceof RegistryError ? error.errorCode : EQUIVALENTS.find(([code]) => code === error.code)?.[1][0];
}

// Clients match on Confluent's wording, and on the whole of it where a subject or a looked-up schema is not found.

export function subjectNotFound(subject: string): RegistryError {
  return new RegistryError(CODES.subjectNotFound, `Subject '${clip(subject, MAX_SHOWN_SUBJECT)}' not found.`);
}

export function versionNotFound(version: string | number, hint = ''): RegistryError {
  return new RegistryError(CODES.versionNotFound, `Version ${version} not found.${hint && ` ${hint}`}`);
}

export function schemaNotFound(what?: string | number): RegistryError {
  return new RegistryError(CODES.schemaNotFound, what === undefined ? 'Schema not found' : `Schema ${what} not found`);
}

export function isNotFound(error: unknown): error is GatewayError {
  return error instanceof GatewayError && error.category === 'not-found';
}

/** For `.catch`: a miss becomes undefined. */
export function unlessNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
  return undefined;
}
