/** The members of a declaration that keep data out. */
import { GatewayError } from '../../base/errors.js';
import { type PathState, parseFieldPaths, rootState, stateAt } from '../../schema/field-paths.js';
import { parsePartitionBy, printExpression } from '../partition-by.js';
import { parseFilter } from '../scan/filter-syntax.js';

export interface Protection {
  /** Paths of fields that are never stored. */
  drop?: string[];
  /** Paths of text or bytes that are stored as their HMAC. */
  hash?: string[];
  /** A filter that records must pass. It holds hashes in place of the values of its `hash('…')`. */
  where?: string;
  deadLetterPayloads?: boolean;
}

export type ProtectionOptions = Omit<Protection, 'drop' | 'hash'> & {
  drop?: string | readonly string[];
  hash?: string | readonly string[];
};

export function isProtected({ drop, hash }: Protection): boolean {
  return drop !== undefined || hash !== undefined;
}

export function pathsOf(protection: Protection): PathState | undefined {
  const { drop = [], hash = [] } = protection;
  return isProtected(protection) ? rootState({ drop, hash }) : undefined;
}

export function keepsPayloads(protection: Protection): boolean {
  return protection.deadLetterPayloads ?? !isProtected(protection);
}

/** Refuses what is wrong whatever the schema is. */
export function protectionOf(
  options: ProtectionOptions & { partitionBy?: string | readonly string[]; retainBy?: string },
): Protection {
  const [drop, hash] = [parseFieldPaths('drop', options.drop), parseFieldPaths('hash', options.hash)];
  const where = options.where?.trim() || undefined;
  if (where !== undefined) parseFilter(where);
  const isDropped = (path: string[]): boolean => path.length > 0 && stateAt({ drop, hash: [] }, path).action === 'drop';
  const partition = drop.length > 0 && parsePartitionBy(options.partitionBy ?? []).find(({ path }) => isDropped(path));
  if (partition) {
    const detail = `cannot partition by ${printExpression(partition)}, since drop leaves it out; hash it instead`;
    throw new GatewayError('invalid_option', detail);
  }
  if (options.retainBy !== undefined && isDropped(options.retainBy.split('.'))) {
    throw new GatewayError('invalid_option', 'retainBy names a column that drop leaves out, so nothing would expire');
  }
  return {
    drop: drop.length > 0 ? drop : undefined,
    hash: hash.length > 0 ? hash : undefined,
    where,
    deadLetterPayloads: options.deadLetterPayloads,
  };
}
