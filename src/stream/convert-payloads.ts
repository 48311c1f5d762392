import type { Problem } from '../base/errors.js';
import type { InputContext } from '../gateway/convert/contract.js';
import { feed, type Sink } from '../gateway/convert/input.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { resolvePayloads } from '../gateway/convert/resolve.js';
import { joinPayloads, type Payloads } from '../pipeline/split/payloads.js';

/** Converts what comes with a stream's messages. Each payload keeps its index, even one that is rejected. */
export async function convertPayloads(
  context: InputContext,
  payloads: Payloads,
  options: ConvertOptions,
  format: 'avro' | 'json',
  target: Sink<'output'>['target'],
): Promise<{ payloads: Payloads; problems: Problem[] }> {
  if (payloads.bounds.length === 0) return { payloads, problems: [] };
  const parts: Payloads[] = [];
  const sink: Sink<'output'> = {
    consumer: 'output',
    settings: { format, layout: 'payloads' },
    target,
    receive: (output) => void parts.push(output),
  };
  const { problems } = await feed(context, options, resolvePayloads(payloads, options, 'decode'), [sink]);
  return { payloads: joinPayloads(parts), problems };
}
