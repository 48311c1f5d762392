import { Loss, noteLoss } from '../arena.js';
import { Fault } from '../fault.js';
import { type TimeZone, UTC } from '../text/time-zone.js';

export const enum Dialect {
  Plain,
  Proto,
  /** The JSON encoding of Avro's specification: no logical types, a code point for each byte, every union wrapped. */
  Avro,
  /** Avro's notation for defaults: the same, but with unions bare. */
  Default,
}

export interface JsonStyle {
  readonly dialect: Dialect;
  readonly quotesLongs: boolean;
  readonly ignoresUnknown: boolean;
  readonly isExact: boolean;
  readonly usesDeclaredNames: boolean;
  readonly emitsDefaults: boolean;
  readonly timeZone: TimeZone;
}

export const PLAIN_STYLE: JsonStyle = {
  dialect: Dialect.Plain,
  quotesLongs: false,
  ignoresUnknown: false,
  isExact: false,
  usesDeclaredNames: false,
  emitsDefaults: false,
  timeZone: UTC,
};

/** How the JSON at hand is read or written. */
export const json = {
  style: PLAIN_STYLE,
  /** False when all of the input is known to be UTF-8, so that its strings need no check of their own. */
  mayHoldBadText: true,
};

/** Sets the style only when it changes, since storing an object here costs a call into V8's garbage collector. */
export function useStyle(style: JsonStyle): void {
  'use inline';
  if (json.style !== style) json.style = style;
}

/** The text that is being read has more digits than its type keeps. */
export function noteRounding(): void {
  if (json.style.isExact) throw changedValue('the value has more digits than the type keeps');
  noteLoss(Loss.Value);
}

export function changedValue(cause: string): Fault {
  const cure =
    "the column's type was inferred from earlier records, so declare a dataset with a schema that holds both";
  return new Fault('invalid_value', `${cause}; ${cure}`);
}

/** Whether values take their logical or well-known form. */
export function usesForms(): boolean {
  'use inline';
  return json.style.dialect <= Dialect.Proto;
}
