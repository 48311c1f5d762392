import { GatewayError, type Problem } from '../../base/errors.js';
import { asBuffer } from '../../pipeline/bytes.js';
import { guessInput } from '../../pipeline/guess.js';
import type { Rejection } from '../../pipeline/job.js';
import { FRAMINGS, framingShownBy, framingsReadAs, likelyFraming, MARKED_FRAMINGS } from '../framings/table.js';
import type { ResolvedInput } from './contract.js';
import { firstMessage, messageFraming } from './form.js';
import type { ConvertOptions } from './options.js';

/** When the very first record fails, the likeliest cause is a body of another kind than was stated. */
export function withLikelyCure(error: GatewayError, input: ResolvedInput, options: ConvertOptions): GatewayError {
  const { category, record = 0 } = error;
  if (record > 0) return error;
  const isData = category === 'malformed' || category === 'too-large' || category === 'invalid';
  const isWellFormed = category === 'invalid';
  let cure = '';
  if (input.layout === 'messages') {
    if (isData && error.record === 0) cure = guessMessages(input.head, options, isWellFormed);
    // Another framing's bytes may be taken for an id, and so fail in whatever way a registry can.
    cure ||= guessFraming(error, firstMessage(input.head, options.batch), options);
    cure ||= guessConcatenated(error, options);
  }
  if (input.layout === 'text' && input.format?.hasMessages && isData && !isWellFormed) cure = guessJson(input);
  return cure === '' ? error : new GatewayError(error.code, error.detail + cure, error);
}

/** A dead letter is read by itself, so each says what framing its message seems to have. */
export function addLikelyFraming({ problem, payload }: Rejection, options: ConvertOptions): void {
  if (payload !== undefined) problem.detail += guessFraming(problem, asBuffer(payload), options);
}

function guessFraming({ detail }: Problem, message: Buffer, options: ConvertOptions): string {
  const framing = messageFraming(options);
  if (framing === 'container') return '';
  const isReadAsRaw = framing === undefined && options.schema !== undefined;
  const tried = framing === undefined ? (isReadAsRaw ? [] : MARKED_FRAMINGS) : framingsReadAs(framing);
  const guess = likelyFraming(
    message,
    tried.map((name) => FRAMINGS[name]),
  );
  return detail.includes(guess) ? '' : guess;
}

function guessConcatenated({ code }: Problem, { batch, framing, schema }: ConvertOptions): string {
  const isReadAsRaw = framing === undefined ? schema !== undefined : framing === 'raw';
  const mayBe = code === 'trailing_bytes' && batch === undefined && isReadAsRaw;
  return mayBe ? '; for raw Avro records back to back, use batch=concatenated' : '';
}

function guessJson(input: ResolvedInput): string {
  const text = input.head.toString('latin1', 0, 64 * 1024);
  if (!/^(\xef\xbb\xbf)?\s*[[{]/.test(text)) return guessInput(input.head);
  const isLines = 'many' in input && !input.many && /\}[ \t]*[\r\n]\s*\{/.test(text);
  return isLines ? '; for one record a line, send Content-Type: application/x-ndjson' : '';
}

/** `isWellFormed`: the bytes did read, as far as they were read, so only a sure guess is worth telling. */
function guessMessages(head: Buffer, { batch }: ConvertOptions, isWellFormed: boolean): string {
  const guess = guessInput(head) || (isDelimited(head) ? DELIMITED : '');
  return guess.includes(`batch=${batch}`) || (isWellFormed && guess.includes('batch=')) ? '' : guess;
}

const DELIMITED = '; this looks like a batch of messages, each after its length: use batch=delimited';

function isDelimited(head: Buffer): boolean {
  const [length = 0] = head;
  const shown = framingShownBy(firstMessage(head, 'delimited'));
  return shown !== undefined && length >= FRAMINGS[shown].fixedBytes && length < head.length;
}
