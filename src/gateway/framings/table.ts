import { hasMark } from '../../pipeline/framing.js';
import { CONFLUENT } from './confluent.js';
import { RAW } from './raw.js';
import { SINGLE_OBJECT } from './single-object.js';

/** Every framing of a message, by its name in `framing`. */
export const FRAMINGS = { confluent: CONFLUENT, raw: RAW, 'single-object': SINGLE_OBJECT };

export type FramingName = keyof typeof FRAMINGS;

export const FRAMING_NAMES = Object.keys(FRAMINGS) as FramingName[];

/** The framings that a message shows by its first bytes. */
export const MARKED_FRAMINGS = FRAMING_NAMES.filter((name) => FRAMINGS[name].magic.length > 0);

export function framingShownBy(message: Uint8Array): FramingName | undefined {
  return MARKED_FRAMINGS.find((name) => hasMark(FRAMINGS[name], message, 0, message.length));
}
