import type { Cancellation } from '../../base/cancellation.js';
import type { Body, InputContext } from '../convert/contract.js';
import { resolveBody } from '../convert/resolve.js';
import type { INFER_OPTIONS } from '../datasets/options.js';
import { withRereading } from '../datasets/reread.js';
import type { OptionsOf } from '../options.js';

/** The text of an Avro schema that holds the values of a JSON or CSV body exactly. */
export async function inferBodySchema(
  { limits, spoolDir }: InputContext & { spoolDir?: string },
  options: OptionsOf<typeof INFER_OPTIONS>,
  body: Body,
  signal?: Cancellation,
): Promise<string> {
  const { inferSchema } = await import('../datasets/infer-schema.js');
  const input = await resolveBody(body, options, 'infer', limits);
  const { schema } = await withRereading(input, { spoolDir, signal }, (read) => inferSchema(read(), options, limits));
  return schema;
}
