import { buffer } from 'node:stream/consumers';
import { DEFAULT_LIMITS, LIMIT_CEILINGS, type Limits } from './base/limits.js';
import type { Body, Converter } from './gateway/convert/contract.js';
import { createConverter as createUseCase } from './gateway/convert/converter.js';
import { type GivenSchema, type SchemaOptionName, setGivenSchema } from './gateway/convert/given-schemas.js';
import { type ConvertOptions, parseConvertOptions } from './gateway/convert/options.js';
import { prepareConversion } from './gateway/convert/prepare.js';
import { invalidOption } from './gateway/options.js';
import type { Payloads } from './pipeline/split/payloads.js';
import type { SchemaLookup } from './registry/lookup.js';
import { remoteLookup } from './registry/remote.js';
import type { UpstreamOptions } from './registry/upstream/client.js';

export { type ErrorCode, GatewayError, type Problem } from './base/errors.js';
export type { Body, Converted, ConvertedPayloads } from './gateway/convert/contract.js';
export { type Payloads, packPayloads, unpackPayloads } from './pipeline/split/payloads.js';
export { parseSchema, type Schema, type SchemaSource } from './schema/schema.js';
export type { LibraryConverter as Converter, LibraryOptions as ConvertOptions, Limits };

type LibraryOptions = Omit<ConvertOptions, SchemaOptionName> & { [Name in SchemaOptionName]?: GivenSchema };
type LibraryConverter = Converter<LibraryOptions>;

export interface ConverterSettings {
  /** A gateway or another schema registry. Without one, schemas are given inline. */
  registry?: UpstreamOptions;
  limits?: Partial<Limits>;
  /** Where large outputs wait. Default: the system's folder for temporary files. */
  spoolDir?: string;
}

function refuseLookup(): never {
  throw invalidOption('there is no registry; give the schema, or use createConverter({ registry })');
}

const NO_REGISTRY: SchemaLookup = {
  byId: refuseLookup,
  byGuid: refuseLookup,
  byForeignId: refuseLookup,
  bySubject: refuseLookup,
  isVersionOf: refuseLookup,
  byFingerprint: refuseLookup,
  byMessageName: refuseLookup,
};

/** Programs in plain JavaScript get the same refusal of a misspelt option as a request does. */
function parsed({ schema, avroSchema, toSchema, ...rest }: LibraryOptions): ConvertOptions {
  const options: ConvertOptions = parseConvertOptions(rest);
  setGivenSchema(options, 'schema', schema);
  setGivenSchema(options, 'avroSchema', avroSchema);
  setGivenSchema(options, 'toSchema', toSchema);
  return Object.freeze(options);
}

/** The last few options, each beside a copy of what was given, since the caller may change that. The newest is first. */
const remembered: { names: string[]; values: unknown[]; options: ConvertOptions }[] = [];
const MAX_REMEMBERED = 16;

/** Equal options give one object, and so find the plan that was made for them. */
function checked(given: LibraryOptions): ConvertOptions {
  for (const { names, values, options } of remembered) if (hasEntries(given, names, values)) return options;
  const options = parsed(given);
  const values = Object.values(given);
  // A list may change and yet stay the same object.
  if (!values.some(Array.isArray)) remembered.unshift({ names: Object.keys(given), values, options });
  remembered.splice(MAX_REMEMBERED);
  return options;
}

function hasEntries(given: LibraryOptions, names: string[], values: unknown[]): boolean {
  let index = 0;
  for (const name in given) {
    if (name !== names[index] || given[name as keyof LibraryOptions] !== values[index++]) return false;
  }
  return index === names.length;
}

function checkedBody(body: Body): Body {
  if (body?.bytes instanceof Uint8Array || Symbol.asyncIterator in Object(body?.bytes)) return body;
  throw invalidOption('expected the input as a Buffer or a stream; pass a record through JSON.stringify');
}

function bodyOf(input: string | Uint8Array): Body {
  if (input instanceof Uint8Array) return { bytes: input };
  if (typeof input !== 'string') {
    throw invalidOption('expected the input as a Buffer or a string; pass a record through JSON.stringify');
  }
  // Buffer.from would put U+FFFD in its place.
  if (!input.isWellFormed()) throw invalidOption('the input has half of a surrogate pair, which is no character');
  return { bytes: Buffer.from(input), wasString: true };
}

function checkedPayloads(payloads: Payloads): Payloads {
  if (payloads?.bounds !== undefined) return payloads;
  throw invalidOption('pass the list of payloads through packPayloads');
}

/** As an async function would, but with no second promise to wait for. */
function rejecting<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return work();
  } catch (error) {
    return Promise.reject(error);
  }
}

/** A converter for streams, lists of payloads and registered schemas. Keep it: it caches what it looks up. */
export function createConverter({ registry, limits: given, spoolDir }: ConverterSettings = {}): LibraryConverter {
  const limits = { ...DEFAULT_LIMITS, ...given };
  for (const [name, ceiling] of Object.entries(LIMIT_CEILINGS)) {
    if (!(limits[name as keyof Limits] <= ceiling)) throw invalidOption(`${name} may be at most ${ceiling}`);
  }
  const lookup = registry ? remoteLookup(registry, limits) : NO_REGISTRY;
  const useCase = createUseCase({ registry: lookup, limits, spoolDir });
  return {
    convert: (options, body, signal) => rejecting(() => useCase.convert(checked(options), checkedBody(body), signal)),
    convertPayloads: (options, payloads, signal) =>
      rejecting(() => useCase.convertPayloads(checked(options), checkedPayloads(payloads), signal)),
  };
}

const standalone = createConverter();

/** Converts what is in memory, with inline schemas or from a container file. */
export async function convert(options: LibraryOptions, input: string | Uint8Array): Promise<Buffer> {
  const { body } = await standalone.convert(options, bodyOf(input));
  return Buffer.isBuffer(body) ? body : buffer(body);
}

export interface Prepared {
  /** Converts one record or a batch. It gives what `convert` would, and throws what that would reject with. */
  convert(input: string | Uint8Array): Buffer;
}

/** Resolves the options once, for a program that converts many small inputs. Its schemas are given inline. */
export async function prepare(options: LibraryOptions): Promise<Prepared> {
  const convertBody = await prepareConversion({ registry: NO_REGISTRY, limits: DEFAULT_LIMITS }, parsed(options));
  return { convert: (input) => convertBody(bodyOf(input)).body as Buffer };
}
