import { LRUCache } from 'lru-cache';
import { invalidOption } from '../options.js';
import { type ConvertOptions, parseConvertOptions } from './options.js';

const MAX_REMEMBERED_CHARACTERS = 1024 * 1024;
const ENTRY_CHARACTERS = 1024;

/** Parses the options of a named conversion. They may repeat what its name says, but not contradict it. */
export function parseWithPreset(given: object, preset: ConvertOptions): ConvertOptions {
  const options: ConvertOptions = parseConvertOptions(given);
  for (const side of ['from', 'to'] as const) {
    if (preset[side] && options[side] && preset[side] !== options[side]) {
      throw invalidOption(`this call is for ${side}=${preset[side]}; use convert for ${side}=${options[side]}`);
    }
  }
  return Object.freeze({ ...options, ...preset });
}

/** Parsed options by the text that they came as. Clients repeat a few, and parsing costs as much as a small record. */
export function rememberedOptions<Options extends object = ConvertOptions>(): LRUCache<string, Options> {
  return new LRUCache({
    maxSize: MAX_REMEMBERED_CHARACTERS,
    sizeCalculation: (_options, text) => ENTRY_CHARACTERS + text.length,
  });
}
