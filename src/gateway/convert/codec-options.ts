import type { Limits } from '../../base/limits.js';
import type { CodecOptions } from '../../codec/plan.js';
import type { ConvertOptions } from './options.js';

export function codecOptions(options: ConvertOptions, limits: Limits): CodecOptions {
  const { json = 'plain', int64, unknownFields = 'reject', timeZone = 'UTC' } = options;
  const { protoNames = false, emitDefaults = false, exact } = options;
  return { json, int64, unknownFields, timeZone, protoNames, emitDefaults, exact, limits };
}
