import { FORMATS } from '../formats/table.js';
import { invalidOption } from '../options.js';
import type { InputForm } from './contract.js';
import { inputFraming, isLinesOfText, type Purpose } from './form.js';
import type { ConvertOptions } from './options.js';

const OPTION_OWNERS = Object.values(FORMATS).flatMap((format) =>
  Object.keys(format.options ?? {}).map((name) => [name as keyof ConvertOptions, format] as const),
);

/** An option that describes another kind of input shows a misunderstanding, which must not pass in silence. */
export function refuseUnused(options: ConvertOptions, { format, layout }: InputForm, purpose: Purpose): void {
  // A stream's options are for all of its files, which may be of several formats.
  if (options.unrelatedPayloads) return;
  const what =
    layout === 'container' ? 'an Avro container file' : layout === 'text' ? format?.title : 'binary messages';
  const refuse = (name: string, meantFor: string): never => {
    throw invalidOption(`${name} describes ${meantFor}, but the input is read as ${what}; leave it out, or set from`);
  };
  for (const [name, owner] of OPTION_OWNERS) {
    if (options[name] !== undefined && owner !== format) refuse(name, `${owner.title} input`);
  }
  if (options.encoding !== undefined && layout !== 'text' && !isLinesOfText(options)) refuse('encoding', 'text');
  if (layout === 'text' && (inputFraming(options, purpose) ?? 'raw') !== 'raw') refuse('framing', 'binary records');
  if (layout === 'text' && options.batch === 'concatenated' && purpose !== 'encode') refuse('batch', 'raw Avro');
  const isOwnBatch = layout === 'container' || format?.hasMessages === false;
  if (options.batch !== undefined && isOwnBatch && purpose !== 'encode') refuse('batch', 'binary messages');
}
