import { FORMATS } from '../formats/table.js';
import { invalidOption } from '../options.js';
import type { InputForm } from './contract.js';
import { inputFraming, isLinesOfText, type Purpose } from './form.js';
import type { ConvertOptions } from './options.js';

const OPTION_OWNERS = new Map(
  Object.values(FORMATS).flatMap((format) => Object.keys(format.options ?? {}).map((name) => [name, format] as const)),
);

/** An option that describes another kind of input shows a misunderstanding, which must not pass in silence. */
export function refuseUnused(options: ConvertOptions, form: InputForm, purpose: Purpose): void {
  const { format, layout } = form;
  // A stream's options are for all of its files, which may be of several formats.
  if (options.unrelatedPayloads) return;
  for (const name in options) {
    const owner = OPTION_OWNERS.get(name);
    if (owner === undefined || owner === format || options[name as keyof ConvertOptions] === undefined) continue;
    refuse(name, `${owner.title} input`, form);
  }
  if (options.encoding !== undefined && layout !== 'text' && !isLinesOfText(options)) refuse('encoding', 'text', form);
  if (layout === 'text' && (inputFraming(options, purpose) ?? 'raw') !== 'raw')
    refuse('framing', 'binary records', form);
  if (layout === 'text' && options.batch === 'concatenated' && purpose !== 'encode') refuse('batch', 'raw Avro', form);
  const isOwnBatch = layout === 'container' || format?.hasMessages === false;
  if (options.batch !== undefined && isOwnBatch && purpose !== 'encode') refuse('batch', 'binary messages', form);
}

function refuse(name: string, meantFor: string, { format, layout }: InputForm): never {
  const file = layout === 'container' && format?.hasMessages ? 'an Avro container file' : format?.title;
  const what = layout === 'messages' ? 'binary messages' : file;
  throw invalidOption(`${name} describes ${meantFor}, but the input is read as ${what}; leave it out, or set from`);
}
