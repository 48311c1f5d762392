/**
 * Bounds the work of validating one record. Reading each value once is free. Unions, conditions and patterns can read
 * it again any number of times, so that is counted in steps, each about as long as scanning a byte.
 */
import { state } from '../arena.js';
import { Fault, limitFault } from '../fault.js';

const BASE_STEPS = 200_000;
const STEPS_PER_BYTE = 1024;
/** Keeps validation within the call stack, and ends a schema that applies itself to the same value for ever. */
const MAX_NESTING = 1000;

/** A record that has taken this many is worth a look at the clock. */
const COSTLY_STEPS = 2000;

const budget = { recordStart: 0, furthest: 0, steps: 0, nesting: 0 };

export function resetBudget(recordStart: number): void {
  'use inline';
  budget.recordStart = budget.furthest = recordStart;
  budget.steps = budget.nesting = 0;
}

/** `reached` is how far the work has read, since the size of a record in a batch is not known before its end. */
export function spend(steps: number, reached: number): void {
  if (reached > budget.furthest) budget.furthest = reached;
  budget.steps += Math.min(steps, 2 ** 30);
  if (budget.steps > BASE_STEPS + STEPS_PER_BYTE * (budget.furthest - budget.recordStart)) {
    const allowed = `${BASE_STEPS} steps and ${STEPS_PER_BYTE} for each byte`;
    const detail = `validating the record takes more than ${allowed}; simplify the schema's unions or patterns`;
    throw new Fault('limit_exceeded', detail, budget.furthest);
  }
  if (budget.steps > state.lookaheadLeft) throw limitFault('the work of validating this record', 'maxRecordBytes');
}

/** Whether the record that was validated last took much work. It answers true once for each such record. */
export function wasValidationCostly(): boolean {
  'use inline';
  if (budget.steps < COSTLY_STEPS) return false;
  budget.steps = 0;
  return true;
}

export function enterSubschema(position: number): void {
  if (++budget.nesting <= MAX_NESTING) return;
  const detail = `more than ${MAX_NESTING} subschemas apply within each other; look for a \`$ref\` that leads to itself`;
  throw new Fault('limit_exceeded', detail, position);
}

export function leaveSubschema(): void {
  budget.nesting--;
}
