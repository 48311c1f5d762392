// Parses the parameters that a route declares, and refuses all others before its handler runs.
import { GatewayError } from '../base/errors.js';
import { rememberedOptions } from '../gateway/convert/presets.js';
import { invalidOption, type OptionDeclarations, type OptionsOf, optionParser } from '../gateway/options.js';
import type { HttpCall } from './call.js';
import { optionsInBody } from './json-body.js';
import { type Route, templateOf } from './route.js';

/** A client that sends one of these counts on it to hold a write back, or to confine it. */
const WRITE_CONDITIONS = [
  'If',
  'If-Match',
  'If-None-Match',
  'If-Modified-Since',
  'If-Unmodified-Since',
  'If-Range',
  'Content-Range',
  'Idempotency-Key',
  'X-Idempotency-Key',
];
const INLINE_SCHEMA_OPTIONS = ['schema', 'avroSchema', 'toSchema'];
const MAX_INLINE_SCHEMA_BYTES = 64 * 1024;

type Options = OptionsOf<OptionDeclarations>;

/** Returns a promise only when it has to read the body. */
export type ParameterReader = (call: HttpCall) => Options | Promise<Options>;

export function parameterReader(route: Route): ParameterReader {
  if (route.lenient) return () => ({});
  const name = `${route.method} ${templateOf(route.url)}`;
  const parse = route.parseQuery ?? optionParser(route.query ?? {});
  const remembered = rememberedOptions<Options>();
  const unhonoured = WRITE_CONDITIONS.filter((header) => route.method !== 'GET' && !route.headers?.[header]);
  const refusedHeaders = unhonoured.map((header) => header.toLowerCase());

  function parseQuery(call: HttpCall, url: string): Options {
    const options = Object.freeze(parse(call.query));
    checkQueryText(url, options);
    remembered.set(url, options);
    return options;
  }

  async function refuseBody(call: HttpCall, options: Options): Promise<Options> {
    // Some clients and proxies send an empty body in chunks.
    if (call.headers['transfer-encoding'] && (await call.bytes()).length === 0) return options;
    throw invalidOption(`${name} takes no body; nothing was done`);
  }

  return (call) => {
    const { headers, url = '' } = call.request;
    const options = remembered.get(url) ?? parseQuery(call, url);
    for (const header of refusedHeaders) {
      if (headers[header] === undefined) continue;
      throw invalidOption(`${name} does not honour the header ${header}; nothing was done, so send it without`);
    }
    if (route.hasOptionsInBody) return call.bytes().then((bytes) => parse(call.query, optionsInBody(bytes)));
    const hasStrayBody = !route.body && (headers['transfer-encoding'] || Number(headers['content-length']) > 0);
    return hasStrayBody ? refuseBody(call, options) : options;
  };
}

function checkQueryText(url: string, options: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(options)) {
    // Node decodes bytes that are not UTF-8 as the replacement character.
    if (String(value).includes('\uFFFD') && !/%EF%BF%BD/i.test(url)) {
      throw invalidOption(`${name} is not percent-encoded UTF-8; write a % as %25`);
    }
    if (INLINE_SCHEMA_OPTIONS.includes(name) && Buffer.byteLength(String(value)) > MAX_INLINE_SCHEMA_BYTES) {
      const detail = `a schema in the URL may have ${MAX_INLINE_SCHEMA_BYTES} bytes; register it and name its subject`;
      throw new GatewayError('limit_exceeded', detail);
    }
  }
}
