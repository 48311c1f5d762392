import { setImmediate } from 'node:timers/promises';
import type { Incompatibility } from '../schema/incompatibility.js';
import type { Schema } from '../schema/schema.js';
import { incompatibilities } from './formats.js';
import { type Config, DEFAULT_LEVEL } from './protocol.js';

const MAX_FINDINGS = 20;

/**
 * Checks a schema against the earlier versions that the level selects, newest first. The result is in Confluent's
 * notation, and is about the first version that clashes. It is empty when there is none.
 */
export async function findClashes(
  schema: Schema,
  config: Config,
  versions: number[],
  load: (version: number) => Promise<Schema>,
): Promise<string[]> {
  const level = config.compatibilityLevel ?? DEFAULT_LEVEL;
  if (level === 'NONE') return [];
  const newestFirst = versions.toSorted((a, b) => b - a);
  for (const version of level.endsWith('_TRANSITIVE') ? newestFirst : newestFirst.slice(0, 1)) {
    // A subject may have hundreds of versions, and other requests should not wait for them all.
    await setImmediate();
    const { backward, forward } = clashesBetween(schema, await load(version), config);
    const findings = [
      ...backward.map((finding) => describe(finding, `The new schema cannot read version ${version}`)),
      ...forward.map((finding) => describe(finding, `Version ${version} cannot read the new schema`)),
    ];
    if (findings.length > 0) {
      return [...findings.slice(0, MAX_FINDINGS), `{oldSchemaVersion: ${version}}`, `{compatibility: '${level}'}`];
    }
  }
  return [];
}

/** Why a schema cannot read an earlier one, and why that cannot read it, as far as the level asks. */
export function clashesBetween(
  schema: Schema,
  earlier: Schema,
  { compatibilityLevel: level = DEFAULT_LEVEL, compatibilityPolicy: policy }: Config,
): { backward: Incompatibility[]; forward: Incompatibility[] } {
  return {
    backward: /^(BACKWARD|FULL)/.test(level) ? incompatibilities(schema, earlier, policy) : [],
    forward: /^(FORWARD|FULL)/.test(level) ? incompatibilities(earlier, schema, policy) : [],
  };
}

function describe({ errorType, path, description, cure }: Incompatibility, direction: string): string {
  const place = path === '' ? '' : ` at ${path}`;
  return clashText(errorType, `${direction}${place}: ${description}`, cure);
}

/** Confluent's notation. */
export function clashText(errorType: string, description: string, cure: string): string {
  return `{errorType:'${errorType}', description:'${description}', additionalInfo:'${cure}'}`;
}
