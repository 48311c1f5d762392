import { ANY_READER } from '../../base/access.js';
import { MAX_GATHERED_BYTES } from '../../gateway/access/end-of-turn.js';
import { CONVERT_OPTIONS, CONVERT_PRESETS, type ConvertOptions } from '../../gateway/convert/options.js';
import { parseWithPreset } from '../../gateway/convert/presets.js';
import { keyedConversion } from '../../gateway/datasets/keyed-request.js';
import { bufferPool } from '../../pipeline/buffer-pool.js';
import { countHeaders } from '../count-headers.js';
import { CONVERSIONS, COUNT_HEADERS, RECORD_ERRORS } from '../openapi/convert.js';
import { text } from '../openapi/shapes.js';
import { type Route, routeGroup } from '../route.js';

const route = routeGroup({ tag: 'Convert', errors: RECORD_ERRORS });

export const CONVERT_ROUTES: Route[] = Object.entries({ ...CONVERT_PRESETS, convert: {} }).map(([name, preset]) => {
  const { description, reply, ...conversion } = CONVERSIONS[name as keyof typeof CONVERSIONS];
  return route('POST', `/v1/${name}`, ANY_READER, {
    ...conversion,
    description: `${description} The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. \`dataset\` also needs the \`write\` scope.`,
    query: Object.fromEntries(Object.entries(CONVERT_OPTIONS).filter(([option]) => !(option in preset))),
    parseQuery: (query) => parseWithPreset(query, preset) as never,
    headers: {
      'Idempotency-Key': text('With `dataset`: a repeat of the request stores nothing. Up to 255 characters.'),
    },
    replies: { 200: { description: 'The converted records.', content: reply, headers: COUNT_HEADERS } },
    async handle(call, gateway, given: ConvertOptions) {
      const { options, input } = keyedConversion(given, await call.body(true), call.idempotencyKey);
      const converted = await gateway.converterFor(call.caller).convert(options, input, call);
      call.tally.records += converted.records;
      call.tally.rejected += converted.rejected;
      const headers = countHeaders(converted, options);
      headers['Serdegate-Records'] = converted.records;
      if (!Buffer.isBuffer(converted.body)) headers['content-length'] = converted.byteLength;
      // For a small reply, the callback would cost more than its memory does.
      const onWritten = converted.byteLength > MAX_GATHERED_BYTES ? bufferPool.giveBack : undefined;
      return { type: converted.contentType, headers, body: converted.body, onWritten };
    },
  });
});
