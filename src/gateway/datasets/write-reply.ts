import { GatewayError } from '../../base/errors.js';
import type { SaveMode } from '../../dataset/write-contract.js';
import type { Counts, ResolvedInput } from '../convert/contract.js';

const KEPT = 'an overwrite with it would only empty the dataset, so nothing was changed';

/**
 * A download that failed leaves an empty file or a line of text, and curl sends an empty body for a file that it cannot
 * find. So only an input that cannot come about that way may replace all records with none: `[]`, or an Avro file.
 */
export function refuseEmptyOverwrite({ layout, head }: ResolvedInput, counts: Counts, mode: SaveMode): void {
  if (mode !== 'overwrite' || counts.records > 0) return;
  const [first] = counts.problems;
  if (first) throw new GatewayError(first.code, `${first.detail}; no record of the input is good, and ${KEPT}`, first);
  if (layout === 'container' || /^\s*\[\s*\]/.test(head.toString('utf8', 0, 64))) return;
  const detail = `the input has no records, and ${KEPT}; to empty it on purpose, write the JSON []`;
  throw new GatewayError('truncated_input', detail);
}
