import { GatewayError } from '../../base/errors.js';
import { CONFLUENT_PREFIX_BYTES } from '../../pipeline/framing.js';
import { guessInput, guessText } from '../../pipeline/guess.js';
import { firstMessage } from './detect.js';
import type { OpenInput } from './open.js';
import type { ConvertOptions } from './options.js';

/** When the very first record fails, the likeliest cause is a body of another kind than the options say. */
export function withLikelyCure(
  error: GatewayError,
  { kind, head, many }: OpenInput,
  options: ConvertOptions,
): GatewayError {
  const { category, record = 0 } = error;
  if (record > 0 || (category !== 'malformed' && category !== 'too-large' && category !== 'invalid')) return error;
  let cure = '';
  if (kind === 'json' && category !== 'invalid') cure = guessText(head, many);
  if (kind === 'messages' && error.record === 0) cure = guessMessages(head, options, category === 'invalid');
  return cure === '' ? error : new GatewayError(error.code, error.detail + cure, error);
}

/** `isWellFormed`: the bytes did read, as far as they were read, so only a sure guess is worth telling. */
function guessMessages(head: Buffer, { batch, framing, schema }: ConvertOptions, isWellFormed: boolean): string {
  const guess = guessInput(head);
  if (guess !== '' && !guess.includes(`batch=${batch}`)) return isWellFormed && guess.includes('batch=') ? '' : guess;
  const first = firstMessage(head, batch);
  const isReadAsRaw = framing === 'raw' || (framing === undefined && schema !== undefined);
  return isReadAsRaw && first[0] === 0 && first.length > CONFLUENT_PREFIX_BYTES
    ? "; the message starts with 00, so if it has Confluent's framing, use framing=confluent"
    : '';
}
