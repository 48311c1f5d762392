import { counted } from '../../base/hints.js';
import type { WriteReply } from '../../dataset/write-contract.js';

/** The line that tells what a write to a folder came to. */
export function describeWrite(reply: WriteReply | undefined, location: string): string {
  if (reply === undefined) return `serdegate: ${location} exists; wrote nothing\n`;
  const rejected = reply.rejected
    ? `; ${counted(reply.rejected, 'was rejected, and is', 'were rejected, and are')} in its folder _dead_letters`
    : '';
  const skipped = reply.skipped ? `; ${counted(reply.skipped, 'was', 'were')} skipped by --where` : '';
  const rescued = reply.rescued
    ? `; ${counted(reply.rescued, 'has its', 'have their')} whole payload in _rescued_data`
    : '';
  return `serdegate: wrote ${counted(reply.written, 'record')} to ${location}${skipped}${rescued}${rejected}\n${describeLoss(reply.lossy)}`;
}

export function describeLoss(lossy = 0): string {
  const examples = "digits finer than a type's unit or precision, or fields that the schema lacks";
  return lossy > 0 ? `serdegate: ${counted(lossy, 'record')} lost something, such as ${examples}\n` : '';
}
