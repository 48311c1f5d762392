/** The drafts, and their meta-schemas, which a schema may refer to. Ajv's package supplies those from draft 6 on. */

import applicator2019 from 'ajv/dist/refs/json-schema-2019-09/meta/applicator.json' with { type: 'json' };
import content2019 from 'ajv/dist/refs/json-schema-2019-09/meta/content.json' with { type: 'json' };
import core2019 from 'ajv/dist/refs/json-schema-2019-09/meta/core.json' with { type: 'json' };
import format2019 from 'ajv/dist/refs/json-schema-2019-09/meta/format.json' with { type: 'json' };
import metaData2019 from 'ajv/dist/refs/json-schema-2019-09/meta/meta-data.json' with { type: 'json' };
import validation2019 from 'ajv/dist/refs/json-schema-2019-09/meta/validation.json' with { type: 'json' };
import schema2019 from 'ajv/dist/refs/json-schema-2019-09/schema.json' with { type: 'json' };
import applicator2020 from 'ajv/dist/refs/json-schema-2020-12/meta/applicator.json' with { type: 'json' };
import content2020 from 'ajv/dist/refs/json-schema-2020-12/meta/content.json' with { type: 'json' };
import core2020 from 'ajv/dist/refs/json-schema-2020-12/meta/core.json' with { type: 'json' };
import formatAnnotation2020 from 'ajv/dist/refs/json-schema-2020-12/meta/format-annotation.json' with { type: 'json' };
import metaData2020 from 'ajv/dist/refs/json-schema-2020-12/meta/meta-data.json' with { type: 'json' };
import unevaluated2020 from 'ajv/dist/refs/json-schema-2020-12/meta/unevaluated.json' with { type: 'json' };
import validation2020 from 'ajv/dist/refs/json-schema-2020-12/meta/validation.json' with { type: 'json' };
import schema2020 from 'ajv/dist/refs/json-schema-2020-12/schema.json' with { type: 'json' };
import draft6 from 'ajv/dist/refs/json-schema-draft-06.json' with { type: 'json' };
import draft7 from 'ajv/dist/refs/json-schema-draft-07.json' with { type: 'json' };
import type { Draft } from './model.js';

const LATER_META_SCHEMAS = [
  draft6,
  draft7,
  schema2019,
  applicator2019,
  content2019,
  core2019,
  format2019,
  metaData2019,
  validation2019,
  schema2020,
  applicator2020,
  content2020,
  core2020,
  formatAnnotation2020,
  metaData2020,
  unevaluated2020,
  validation2020,
];

const DRAFTS = new Map<string, Draft>([
  ['json-schema.org/schema', 4],
  ['json-schema.org/draft-04/schema', 4],
  ['json-schema.org/draft-06/schema', 6],
  ['json-schema.org/draft-07/schema', 7],
  ['json-schema.org/draft/2019-09/schema', 2019],
  ['json-schema.org/draft/2020-12/schema', 2020],
]);

/** `http` or `https`, and an empty fragment, make no difference. */
function keyOf(uri: string): string {
  return uri.replace(/^https?:\/\/|#$/g, '');
}

export function draftNamed(uri: string): Draft | undefined {
  return DRAFTS.get(keyOf(uri));
}

/** Draft 4's meta-schema, by how it differs from that of draft 6. */
function draft4(): object {
  const { $id: id, $ref, examples, contains, propertyNames, const: _const, ...shared } = draft6.properties;
  const { definitions } = draft6;
  const flag = { type: 'boolean' };
  const flagOrSchema = { anyOf: [flag, { $ref: '#' }] };
  return {
    $schema: 'http://json-schema.org/draft-04/schema#',
    type: 'object',
    definitions: {
      ...definitions,
      positiveInteger: definitions.nonNegativeInteger,
      positiveIntegerDefault0: definitions.nonNegativeIntegerDefault0,
      stringArray: { ...definitions.stringArray, minItems: 1 },
    },
    properties: {
      ...shared,
      id,
      multipleOf: { type: 'number', minimum: 0, exclusiveMinimum: true },
      exclusiveMinimum: flag,
      exclusiveMaximum: flag,
      additionalItems: flagOrSchema,
      additionalProperties: flagOrSchema,
    },
    dependencies: { exclusiveMinimum: ['minimum'], exclusiveMaximum: ['maximum'] },
  };
}

/** The text of the meta-schema with this URI, if it is one of the drafts' own. */
export function metaSchemaText(uri: string): string | undefined {
  const found = draftNamed(uri) === 4 ? draft4() : LATER_META_SCHEMAS.find(({ $id }) => keyOf($id) === keyOf(uri));
  return found && JSON.stringify(found);
}
