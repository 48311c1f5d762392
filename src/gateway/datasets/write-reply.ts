import { GatewayError } from '../../base/errors.js';
import type { SaveMode, WriteReply } from '../../dataset/write-contract.js';
import { bomLength, skipSpace } from '../../pipeline/bytes.js';
import type { Counts, ResolvedInput } from '../convert/contract.js';

const KEPT = 'an overwrite with it would only empty the dataset, so nothing was changed';

/** A download that failed leaves an empty file, and curl sends an empty body for a file that it cannot find. */
export function refuseBlankOverwrite(input: ResolvedInput, mode: SaveMode): void {
  const { head } = input;
  const isBlank =
    'payloads' in input
      ? input.payloads.bounds.length === 0
      : input.bytes.ended && input.layout === 'text' && skipSpace(head, bomLength(head), head.length) === head.length;
  if (mode !== 'overwrite' || !isBlank) return;
  throw new GatewayError('truncated_input', `the input is empty; ${KEPT}. To empty it on purpose, write the JSON []`);
}

/** The reply of a write that is about to be committed. It refuses to replace all records with none but rejected ones. */
export function replyFor({ records, rejected, lossy, problems: [first] }: Counts, mode: SaveMode): WriteReply {
  if (mode === 'overwrite' && records === 0 && first !== undefined) {
    const detail = `${first.detail}; all ${rejected} records of the input are bad, and ${KEPT}`;
    throw new GatewayError(first.code, detail, first);
  }
  return lossy > 0 ? { written: records, rejected, lossy } : { written: records, rejected };
}
