import { GatewayError } from '../../base/errors.js';

/** Far more than a real schema needs, and well under a second of work. */
const MAX_STEPS = 2_000_000;

/** Bounds work that can grow with the product of two sizes, such as every branch of a union against every other. */
export class WorkBudget {
  private steps = 0;

  constructor(private readonly job: string) {}

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps <= MAX_STEPS) return;
    throw new GatewayError(
      'limit_exceeded',
      `${this.job} takes more than ${MAX_STEPS} steps; use smaller unions or records`,
    );
  }
}
