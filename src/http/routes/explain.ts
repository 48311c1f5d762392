import { ANY_READER } from '../../base/access.js';
import { INFER_OPTIONS } from '../../gateway/datasets/options.js';
import { EXPLAIN_OPTIONS, explain } from '../../gateway/explain/explain.js';
import { inferBodySchema } from '../../gateway/explain/infer.js';
import { SAMPLE_OPTIONS, sampleRecord } from '../../gateway/explain/sample.js';
import { ANY_RECORDS } from '../openapi/convert.js';
import { EXPLANATION, EXPLANATION_EXAMPLE } from '../openapi/explain.js';
import { SCHEMA_ERRORS } from '../openapi/problem.js';
import { okJson } from '../openapi/shapes.js';
import { jsonReply, type Route, routeGroup } from '../route.js';

const SAMPLE = { review_id: 'review_id', rating: 3, comment: 'comment' };

const route = routeGroup({ tag: 'Convert', errors: SCHEMA_ERRORS });

export const EXPLAIN_ROUTES: Route[] = [
  route('POST', '/v1/explain', ANY_READER, {
    operationId: 'explain',
    summary: 'Explain a message byte by byte',
    description:
      'Takes any input of a conversion, and says what each byte of its first records means. Bad data is no error here: its section has the parts that were read, and the problem.',
    query: EXPLAIN_OPTIONS,
    body: ANY_RECORDS,
    replies: okJson('A section for each record.', EXPLANATION, EXPLANATION_EXAMPLE),
    async handle(call, gateway, options) {
      const body = await call.body();
      const { sections, hasMore } = await explain(gateway.datasetContextFor(call.caller), options, body, call);
      const encoded = sections.map((section) => ({ ...section, bytes: section.bytes.toString('base64') }));
      return jsonReply({ sections: encoded, hasMore });
    },
  }),
  route('POST', '/v1/infer', ANY_READER, {
    operationId: 'inferSchema',
    summary: 'Infer a schema from JSON or CSV',
    description: 'Reads all of the body for an Avro schema that holds its values exactly. Nothing is registered.',
    query: INFER_OPTIONS,
    body: ANY_RECORDS,
    replies: okJson('The schema.', { type: 'object', description: 'An Avro record.' }),
    async handle(call, gateway, options) {
      const schema = await inferBodySchema(gateway.datasetContextFor(call.caller), options, await call.body(), call);
      return { type: 'application/json', body: schema };
    },
  }),
  route('GET', '/v1/sample', ANY_READER, {
    operationId: 'sampleRecord',
    summary: 'Make up a record for a schema',
    description: 'It converts under that schema. Optional fields are filled in, and recursion is cut short.',
    query: SAMPLE_OPTIONS,
    replies: okJson('The record.', { description: 'One record.' }, SAMPLE),
    async handle({ caller }, gateway, options) {
      return { type: 'application/json', body: await sampleRecord(gateway.datasetContextFor(caller), options) };
    },
  }),
];
