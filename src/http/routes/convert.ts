import { ANY_READER } from '../../base/access.js';
import type { Converted } from '../../gateway/convert/contract.js';
import { CONVERT_PRESETS, type ConvertOptions } from '../../gateway/convert/options.js';
import { parseWithPreset, rememberedOptions } from '../../gateway/convert/presets.js';
import { keyedConversion } from '../../gateway/datasets/keyed-request.js';
import type { HttpCall } from '../call.js';
import { CONVERT_DOCS } from '../openapi/convert.js';
import type { Reply, Route } from '../route.js';

export const CONVERT_ROUTES: Route[] = Object.entries({ ...CONVERT_PRESETS, convert: {} }).map(([name, preset]) => {
  const remembered = rememberedOptions();

  function parseOptions(call: HttpCall, url: string): ConvertOptions {
    const options = call.options((query) => parseWithPreset(query, preset));
    remembered.set(url, options);
    return options;
  }

  return {
    method: 'POST',
    url: `/v1/${name}`,
    access: ANY_READER,
    doc: CONVERT_DOCS[name as keyof typeof CONVERT_DOCS],
    async handle(call, gateway) {
      const { url = '' } = call.request;
      const given = remembered.get(url) ?? parseOptions(call, url);
      const { options, input } = keyedConversion(given, await call.body(true), call.idempotencyKey);
      const converted = await gateway.converterFor(call.caller).convert(options, input, call);
      call.tally.records += converted.records;
      call.tally.rejected += converted.rejected;
      return {
        type: converted.contentType,
        headers: replyHeaders(converted, options),
        body: converted.body,
        isDisposable: true,
      };
    },
  };
});

function replyHeaders(
  { body, byteLength, records, rejected, lossy }: Converted,
  { mode }: ConvertOptions,
): Reply['headers'] {
  const headers: Reply['headers'] = { 'Serdegate-Records': records };
  if (!Buffer.isBuffer(body)) headers['content-length'] = byteLength;

  if (mode === 'PERMISSIVE') headers['Serdegate-Rejected'] = rejected;
  if (lossy > 0) headers['Serdegate-Lossy'] = lossy;
  return headers;
}
