/** Errors quote the input that they are about. Under `drop` or `hash` they say what went wrong, and quote nothing. */
import { type ErrorCode, GatewayError, isInputFault, type Problem } from '../../base/errors.js';
import { childrenOf } from '../../schema/avro/equality.js';
import type { Type } from '../../schema/model.js';

/** The errors of these codes speak only of schemas, limits and files. */
const QUOTES_NO_VALUE: readonly ErrorCode[] = [
  'schema_mismatch',
  'schema_not_found',
  'message_not_found',
  'dataset_conflict',
  'limit_exceeded',
  'file_changed',
];

const CAUSES: Partial<Record<ErrorCode, string>> = {
  malformed_json: 'the text is not valid JSON',
  malformed_csv: 'the text is not valid CSV for this schema',
  malformed_binary: 'the bytes are not a record of this schema',
  truncated_input: 'the input ends inside a record',
  trailing_bytes: 'bytes are left after the record',
  bad_framing: 'the message does not have the framing that was expected',
  type_mismatch: "the value is not of its field's type",
  invalid_value: 'the value is not one that its field can hold',
  ambiguous_value: 'the value can be read in two ways',
  missing_field: 'a required field is missing',
  unknown_field: 'the record has a field that the schema lacks',
  duplicate_field: 'a field is given twice',
  invalid_schema: "the input's own schema is invalid",
};
const WITHHELD = 'no value is shown under drop or hash, so convert the input to see it';

/** `types` are those that the input was read as. A path keeps only their names, since a key can be a value too. */
export function withoutValues(problem: Problem, types: Iterable<Type>): Problem {
  const { code, record, offset } = problem;
  const detail = QUOTES_NO_VALUE.includes(code) ? problem.detail : `${CAUSES[code] ?? 'the input is bad'}; ${WITHHELD}`;
  return { code, detail, record, offset, path: problem.path && knownPart(problem.path, types) };
}

/** The same for whatever a write has thrown. */
export function errorWithoutValues(error: unknown, types: Iterable<Type>): unknown {
  if (!isInputFault(error)) return error;
  const problem = withoutValues(error, types);
  return problem.detail === error.detail && problem.path === error.path ? error : GatewayError.from(problem);
}

const namesByType = new WeakMap<Type, Set<string>>();

function fieldNamesIn(root: Type): Set<string> {
  const known = namesByType.get(root);
  if (known) return known;
  const types = new Set([root]);
  for (const type of types) for (const child of childrenOf(type)) types.add(child);
  const fields = [...types].flatMap((type) => (type.kind === 'record' ? type.fields : []));
  const names = new Set(fields.flatMap(({ name, protobuf }) => [name, protobuf?.jsonName ?? name]));
  namesByType.set(root, names);
  return names;
}

/** The path as far as it consists of fields and indexes. */
function knownPart(path: string, types: Iterable<Type>): string | undefined {
  const names = [...types].map(fieldNamesIn);
  let length = 0;
  for (const [segment, name] of path.matchAll(/\[\d+\]|(?:^|\.)([^.[]+)/gy)) {
    if (name !== undefined && !names.some((known) => known.has(name))) break;
    length += segment.length;
  }
  return path.slice(0, length) || undefined;
}
