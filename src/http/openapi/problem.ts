import { ERROR_CATEGORIES, type ErrorCode } from '../../base/errors.js';
import { PROBLEM_TYPE } from '../problem.js';
import type { MediaContent, OpenApiSchema } from '../route.js';
import { count, object, text } from './shapes.js';

/** An error as a part of a reply. `members` are added to the usual ones, or replace them. */
export function problem(title: string, members: Record<string, OpenApiSchema> = {}): OpenApiSchema {
  const usual = {
    code: { enum: Object.keys(ERROR_CATEGORIES), description: 'A stable name for the kind of error.' },
    detail: text('What was expected, what came, and the likely cure.'),
    'record?': count('Index of the record in its batch, from 0.'),
    'path?': { ...text('Path of the field.'), examples: ['guests[2].age'] },
    'offset?': count('Byte offset in the body.'),
  };
  return object(title, { ...usual, ...members });
}

export const PROBLEM_CONTENT: MediaContent = {
  [PROBLEM_TYPE]: {
    schema: {
      ...problem('Problem', { title: text('The name of the HTTP status.'), status: count('The HTTP status.') }),
      description: 'An error, as RFC 9457 lays it out.',
    },
  },
};

/** The errors of every route whose options name a schema. */
export const SCHEMA_ERRORS: ErrorCode[] = [
  'subject_not_found',
  'version_not_found',
  'schema_not_found',
  'message_not_found',
  'limit_exceeded',
  'invalid_schema',
  'schema_mismatch',
  'registry_unavailable',
];
