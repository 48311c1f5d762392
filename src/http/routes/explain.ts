import { EXPLAIN_OPTIONS, explain } from '../../gateway/explain/explain.js';
import { SAMPLE_OPTIONS, sampleRecord } from '../../gateway/explain/sample.js';
import { optionParser } from '../../gateway/options.js';
import { EXPLAIN_DOC, SAMPLE_DOC } from '../openapi/explain.js';
import { jsonReply, type Route } from '../route.js';
import { checkInlineSchemas } from './convert.js';

const parseExplainOptions = optionParser(EXPLAIN_OPTIONS);
const parseSampleOptions = optionParser(SAMPLE_OPTIONS);

export const EXPLAIN_ROUTES: Route[] = [
  {
    method: 'POST',
    url: '/v1/explain',
    access: { scope: 'read', resource: 'checked-by-handler' },
    doc: EXPLAIN_DOC,
    async handle(call, gateway) {
      const options = parseExplainOptions(call.query);
      checkInlineSchemas(options);
      const { 'content-type': contentType, 'content-encoding': contentEncoding } = call.headers;
      const body = { bytes: await call.body(), contentType, contentEncoding };
      const { sections, hasMore } = await explain(gateway.datasetContextFor(call.caller), options, body, call);
      return jsonReply({
        sections: sections.map((section) => ({ ...section, bytes: section.bytes.toString('base64') })),
        hasMore,
      });
    },
  },
  {
    method: 'GET',
    url: '/v1/sample',
    access: { scope: 'read', resource: 'checked-by-handler' },
    doc: SAMPLE_DOC,
    async handle(call, gateway) {
      const options = parseSampleOptions(call.query);
      checkInlineSchemas(options);
      return { type: 'application/json', body: await sampleRecord(gateway.datasetContextFor(call.caller), options) };
    },
  },
];
