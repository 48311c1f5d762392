import { GatewayError } from '../../base/errors.js';
import { guessInput } from '../../pipeline/guess.js';
import { FRAMINGS, framingShownBy } from '../framings/table.js';
import type { ResolvedInput } from './contract.js';
import type { ConvertOptions } from './options.js';
import { firstMessage } from './resolve.js';

/** When the very first record fails, the likeliest cause is a body of another kind than was stated. */
export function withLikelyCure(error: GatewayError, input: ResolvedInput, options: ConvertOptions): GatewayError {
  const { category, record = 0 } = error;
  if (record > 0 || (category !== 'malformed' && category !== 'too-large' && category !== 'invalid')) return error;
  const isWellFormed = category === 'invalid';
  let cure = '';
  if (input.layout === 'messages' && error.record === 0) cure = guessMessages(input.head, options, isWellFormed);
  if (input.layout === 'text' && input.format?.hasMessages && !isWellFormed) cure = guessJson(input);
  return cure === '' ? error : new GatewayError(error.code, error.detail + cure, error);
}

function guessJson(input: ResolvedInput): string {
  const text = input.head.toString('latin1', 0, 64 * 1024);
  if (!/^(\xef\xbb\xbf)?\s*[[{]/.test(text)) return guessInput(input.head);
  const isLines = 'many' in input && !input.many && /\}[ \t]*[\r\n]\s*\{/.test(text);
  return isLines ? '; for one record a line, send Content-Type: application/x-ndjson' : '';
}

/** `isWellFormed`: the bytes did read, as far as they were read, so only a sure guess is worth telling. */
function guessMessages(head: Buffer, { batch, framing, schema }: ConvertOptions, isWellFormed: boolean): string {
  const guess = guessInput(head) || (isDelimited(head) ? DELIMITED : '');
  if (guess !== '' && !guess.includes(`batch=${batch}`)) return isWellFormed && guess.includes('batch=') ? '' : guess;
  const first = firstMessage(head, batch);
  const shown = framingShownBy(first);
  const isReadAsRaw = framing === 'raw' || (framing === undefined && schema !== undefined);
  if (!isReadAsRaw || shown === undefined || first.length <= FRAMINGS[shown].fixedBytes) return '';
  return `; the message starts like ${FRAMINGS[shown].title}, so if it is framed, use framing=${shown}`;
}

const DELIMITED = '; this looks like a batch of messages, each after its length: use batch=delimited';

function isDelimited(head: Buffer): boolean {
  const [length = 0] = head;
  const shown = framingShownBy(firstMessage(head, 'delimited'));
  return shown !== undefined && length >= FRAMINGS[shown].fixedBytes && length < head.length;
}
