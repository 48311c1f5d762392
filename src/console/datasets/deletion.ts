import type { Schemas } from '../../client/index.js';
import type { ConfirmStep } from '../confirm.js';
import { counted } from '../format.js';

type Deleted = Schemas['DeleteResult'];

/** What a deletion took, or would take. `noun` is what was asked for. */
export function deletedText(result: Deleted, noun: string, verb: 'Deleted' | 'This will delete'): string {
  const { deleted, deletedDeadLetters, deletedSetAside, unreadableDeadLetters, unreadableFiles } = result;
  const some = (count: number | undefined, what: string): string[] => (count ? [counted(count, what)] : []);
  const gone = [
    counted(deleted, noun),
    some(deletedDeadLetters, 'dead letter'),
    some(deletedSetAside, 'set-aside record'),
  ];
  const left = [...some(unreadableDeadLetters, 'dead letter'), ...some(unreadableFiles, 'damaged file')];
  const rest = left.length > 0 ? ` The filter could not be tested against ${left.join(' and ')}, which will stay.` : '';
  return `${verb} ${gone.flat().join(' and ')}.${rest}`;
}

/** A dry run, whose count the user agrees to before anything is deleted. */
export async function proposeDeletion(
  noun: string,
  remove: (dryRun: boolean) => Promise<Deleted>,
): Promise<ConfirmStep> {
  const found = await remove(true);
  const text = deletedText(found, noun, 'This will delete');
  if (!(found.deleted || found.deletedDeadLetters || found.deletedSetAside)) return { text };
  const run = async (): Promise<ConfirmStep> => ({ text: deletedText(await remove(false), noun, 'Deleted') });
  return { text: `${text} It cannot be undone.`, next: { label: 'Delete', run } };
}
