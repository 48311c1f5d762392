/** Dates, times and timestamps as DuckDB counts them: in days, in microseconds, or in nanoseconds where they have those. */
import { copyWords, setWords, TEMP_SLOT, tape } from '../arena.js';
import { approximate, storeProduct } from '../int64.js';
import { Kind, type Node } from '../node.js';
import { infinitySign } from '../semantic/infinity.js';
import { loadMoment, Moment, namesZone } from '../semantic/value.js';
import { SECONDS_PER_DAY } from '../text/calendar.js';
import { parsedTime } from '../text/iso-time.js';

const MAX_WORD = 2 ** 31 - 1;
const MICROS_PER_DAY = SECONDS_PER_DAY * 1e6;

/** Leaves the value in `TEMP_SLOT`, and says whether DuckDB's type holds it. */
export function loadTime(node: Node, slot: number): boolean {
  if (node.semantic !== undefined) return loadSemantic(node, slot);
  const { form, scale } = node;
  if (form === Kind.Date) {
    copyWords(slot, TEMP_SLOT);
    return Math.abs(tape[slot]!) < MAX_WORD;
  }
  if (form === Kind.Time) {
    const count = approximate(slot, false);
    const micros = scale === 9 ? count / 1000 : scale === 3 ? count * 1000 : count;
    storeProduct(TEMP_SLOT, Kind.Long, micros, 1, 0);
    return micros >= 0 && micros < MICROS_PER_DAY && Number.isInteger(micros);
  }
  if (node.hasInfinities && infinitySign(node, slot) !== 0) return loadInfinity(tape[slot + 1]! > 0);
  if (scale === 3) {
    const millis = approximate(slot, false);
    return Number.isSafeInteger(millis) && storeProduct(TEMP_SLOT, Kind.Long, millis, 1000, 0);
  }
  copyWords(slot, TEMP_SLOT);
  // DuckDB keeps the outermost numbers for the infinities.
  const low = tape[slot]!;
  const high = tape[slot + 1]!;
  return high === MAX_WORD ? low !== -1 : high !== ~MAX_WORD || low >>> 0 > 1;
}

function loadInfinity(isPositive: boolean): boolean {
  setWords(TEMP_SLOT, isPositive ? -1 : 1, isPositive ? MAX_WORD : ~MAX_WORD);
  return true;
}

function loadSemantic(node: Node, slot: number): boolean {
  const { form } = node.semantic!;
  const moment = loadMoment(node, slot);
  if (moment === Moment.Other || namesZone(node, slot)) return false;
  // Avro has no infinite date, so a result could not hold one.
  if (moment !== Moment.Whole) return form > Kind.Time && loadInfinity(moment === Moment.Infinite);
  const { days, secondOfDay, nanos, offsetSeconds } = parsedTime;
  if (form === Kind.Date) return storeProduct(TEMP_SLOT, Kind.Int, days, 1, 0) && secondOfDay + nanos === 0;
  const seconds = days * SECONDS_PER_DAY + secondOfDay - offsetSeconds;
  return nanos % 1000 === 0 && storeProduct(TEMP_SLOT, Kind.Long, seconds, 1e6, nanos / 1000);
}
