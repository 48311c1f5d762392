import { GatewayError } from '../../base/errors.js';
import type { Converted } from '../../gateway/convert/contract.js';
import { CONVERT_PRESETS, type ConvertOptions } from '../../gateway/convert/options.js';
import { parseWithPreset, rememberedOptions } from '../../gateway/convert/presets.js';
import { KeyedRequest } from '../../gateway/datasets/keyed-request.js';
import { MIN_SHARED_BYTES } from '../../pipeline/threads/placement.js';
import type { HttpCall } from '../call.js';
import { CONVERT_DOCS } from '../openapi/convert.js';
import type { Reply, Route } from '../route.js';

const MAX_INLINE_SCHEMA_BYTES = 64 * 1024;

export const CONVERT_ROUTES: Route[] = Object.entries({ ...CONVERT_PRESETS, convert: {} }).map(([name, preset]) => {
  const remembered = rememberedOptions();

  function parseOptions(call: HttpCall, url: string): ConvertOptions {
    const options = parseWithPreset(call.query, preset);
    checkInlineSchemas(options);
    remembered.set(url, options);
    return options;
  }

  return {
    method: 'POST',
    url: `/v1/${name}`,
    access: { scope: 'read', resource: 'checked-by-handler' },
    doc: CONVERT_DOCS[name as keyof typeof CONVERT_DOCS],
    async handle(call, gateway) {
      const { url = '', headers } = call.request;
      const options = remembered.get(url) ?? parseOptions(call, url);
      const bytes = await call.body();
      const isDisposable = Buffer.isBuffer(bytes) && bytes.length >= MIN_SHARED_BYTES;
      const body = {
        bytes,
        contentType: headers['content-type'],
        contentEncoding: headers['content-encoding'],
        isDisposable,
      };
      const key = options.dataset === undefined ? undefined : headers['idempotency-key']?.toString();
      const keyed = key === undefined ? undefined : new KeyedRequest(key, options, body);
      const converter = gateway.converterFor(call.caller);
      const converted = await converter.convert(keyed ? { ...options, keyed } : options, keyed?.input ?? body, call);
      call.tally.records += converted.records;
      call.tally.rejected += converted.rejected;
      return { type: converted.contentType, headers: replyHeaders(converted, options), body: converted.body };
    },
  };
});

export function checkInlineSchemas({ schema, avroSchema, toSchema }: ConvertOptions): void {
  for (const text of [schema, avroSchema, toSchema]) {
    if (typeof text !== 'string' || Buffer.byteLength(text) <= MAX_INLINE_SCHEMA_BYTES) continue;
    const detail = `a schema in the URL may have ${MAX_INLINE_SCHEMA_BYTES} bytes; register it and name its subject`;
    throw new GatewayError('limit_exceeded', detail);
  }
}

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
