import { hasMark } from '../../pipeline/framing.js';
import type { TargetSchema } from '../convert/contract.js';
import { APICURIO } from './apicurio.js';
import { APICURIO_HEADER } from './apicurio-header.js';
import { CONFLUENT } from './confluent.js';
import { CONFLUENT_GUID } from './confluent-guid.js';
import { CONFLUENT_HEADER } from './confluent-header.js';
import type { Framing } from './framing.js';
import { GLUE } from './glue.js';
import { GRPC } from './grpc.js';
import { RAW } from './raw.js';
import { SINGLE_OBJECT } from './single-object.js';

/** Every framing of a message, by its name in `framing`. Bytes that resemble several are taken for the last. */
export const FRAMINGS = {
  confluent: CONFLUENT,
  raw: RAW,
  'single-object': SINGLE_OBJECT,
  'confluent-guid': CONFLUENT_GUID,
  'confluent-header': CONFLUENT_HEADER,
  glue: GLUE,
  apicurio: APICURIO,
  'apicurio-header': APICURIO_HEADER,
  grpc: GRPC,
};

export type FramingName = keyof typeof FRAMINGS;

export const FRAMING_NAMES = Object.keys(FRAMINGS) as FramingName[];

/** The framings that a message shows by its first bytes. */
export const MARKED_FRAMINGS = FRAMING_NAMES.filter((name) => FRAMINGS[name].isEvident && !FRAMINGS[name].headers);

const familyOf = (name: FramingName): string => FRAMINGS[name].variantOf ?? name;

const FAMILIES = Object.fromEntries(
  FRAMING_NAMES.map((name) => [name, FRAMING_NAMES.filter((other) => familyOf(other) === familyOf(name))]),
) as Record<FramingName, FramingName[]>;

/** The framings that are read when one is named: a variant is written as it is named, but all are read alike. */
export function framingsReadAs(name: FramingName): FramingName[] {
  return FAMILIES[name];
}

/** The row of what the option `framing` names, unless that is a container or nothing. */
export function framingNamed(name: FramingName | 'container' | undefined): Framing | undefined {
  return name === undefined || name === 'container' ? undefined : FRAMINGS[name];
}

const marksOf = (names: readonly FramingName[]): { name: FramingName; mark: Framing }[] =>
  names.map((name) => ({ name, mark: FRAMINGS[name] })).filter(({ mark }) => !mark.headers);

const EVIDENT_MARKS = marksOf(MARKED_FRAMINGS);

export function framingShownBy(message: Uint8Array, among?: readonly FramingName[]): FramingName | undefined {
  for (const { name, mark } of among ? marksOf(among) : EVIDENT_MARKS) {
    if (hasMark(mark, message, 0, message.length)) return name;
  }
  return undefined;
}

/** What is written when no framing is named: that of the schema's own registry. */
export function defaultFraming({ registered }: TargetSchema): FramingName {
  if (registered === undefined) return 'raw';
  const { foreignId } = registered;
  return foreignId === undefined ? 'confluent' : (FRAMING_NAMES.find((name) => name === foreignId.kind) ?? 'raw');
}

/** A clause for the error of a message that looks like a framing other than those it was read by. Otherwise empty. */
export function likelyFraming(message: Buffer, tried: readonly Framing[]): string {
  const likely = FRAMING_NAMES.findLast((name) => FRAMINGS[name].resembles?.(message));
  if (likely === undefined || tried.includes(FRAMINGS[likely])) return '';
  return `; the message starts like ${FRAMINGS[likely].title}, so if it is framed, use framing=${familyOf(likely)}`;
}
