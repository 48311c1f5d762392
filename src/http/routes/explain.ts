import { ANY_READER } from '../../base/access.js';
import { EXPLAIN_OPTIONS, explain } from '../../gateway/explain/explain.js';
import { SAMPLE_OPTIONS, sampleRecord } from '../../gateway/explain/sample.js';
import { optionParser } from '../../gateway/options.js';
import { EXPLAIN_DOC, SAMPLE_DOC } from '../openapi/explain.js';
import { jsonReply, type Route } from '../route.js';

const parseExplainOptions = optionParser(EXPLAIN_OPTIONS);
const parseSampleOptions = optionParser(SAMPLE_OPTIONS);

export const EXPLAIN_ROUTES: Route[] = [
  {
    method: 'POST',
    url: '/v1/explain',
    access: ANY_READER,
    doc: EXPLAIN_DOC,
    async handle(call, gateway) {
      const options = call.options(parseExplainOptions);
      const body = await call.body();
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
    access: ANY_READER,
    doc: SAMPLE_DOC,
    async handle(call, gateway) {
      const options = call.options(parseSampleOptions);
      return { type: 'application/json', body: await sampleRecord(gateway.datasetContextFor(call.caller), options) };
    },
  },
];
