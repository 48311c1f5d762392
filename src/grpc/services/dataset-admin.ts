import type { Access } from '../../base/access.js';
import type { DeleteReply } from '../../dataset/write-contract.js';
import { changeDeclaration, parseChanges } from '../../gateway/datasets/change-declaration.js';
import { deleteDeadLetters, deleteRecords } from '../../gateway/datasets/delete-records.js';
import { type ReplayReply, replayDeadLetters } from '../../gateway/datasets/replay-dead-letters.js';
import type { Rpc, Service } from '../rpc.js';

interface AdminRequest {
  dataset?: string;
  filter?: string;
  dryRun?: boolean;
  timeZone?: string;
}

/** Well under the 4 MiB that clients take by default. */
const BACKUP_PART_BYTES = 1024 * 1024;

const access: Access<AdminRequest> = { scope: 'admin', resource: (request) => request.dataset };

const change: Rpc<{ dataset?: string; ifMatch?: string }, object> = {
  access,
  async handle({ dataset = '', ifMatch, ...fields }, { caller }, gateway) {
    // Each optional field comes with a oneof of its own, whose name starts with an underscore.
    const members = Object.fromEntries(Object.entries(fields).filter(([name]) => !name.startsWith('_')));
    await changeDeclaration(gateway.datasetContextFor(caller), dataset, parseChanges(members), ifMatch || undefined);
    return {};
  },
};

const removeRecords: Rpc<AdminRequest, DeleteReply> = {
  access,
  handle: ({ dataset = '', filter, dryRun, timeZone }, { caller, signal }, gateway) =>
    deleteRecords(
      gateway.datasetContextFor(caller),
      dataset,
      { filter, dryRun, timeZone: timeZone || undefined },
      signal,
    ),
};

const expire: Rpc<AdminRequest, DeleteReply> = {
  access,
  handle: ({ dataset = '' }, { signal }, { datasets }) => datasets.expiry.expire(dataset, signal),
};

const removeDeadLetters: Rpc<AdminRequest, DeleteReply> = {
  access,
  handle: ({ dataset = '', filter, dryRun }, { caller, signal }, gateway) =>
    deleteDeadLetters(gateway.datasetContextFor(caller), dataset, { filter, dryRun }, signal),
};

const replay: Rpc<AdminRequest, ReplayReply> = {
  access,
  async handle({ dataset = '', filter }, { caller, signal, tally }, gateway) {
    const reply = await replayDeadLetters(gateway.datasetContextFor(caller), dataset, { filter }, signal);
    tally.records += reply.written;
    return reply;
  },
};

const backup: Rpc<object, { data: Uint8Array }> = {
  access: { scope: 'admin', resource: 'all' },
  async *handle(_request, _call, { datasets }) {
    const { backUp } = await import('../../dataset/backup.js');
    for await (const chunk of backUp(datasets)) {
      for (let at = 0; at < chunk.length; at += BACKUP_PART_BYTES)
        yield { data: chunk.subarray(at, at + BACKUP_PART_BYTES) };
    }
  },
};

/** The calls of `DatasetService` that need the admin scope. */
export const ADMIN_RPCS: Service['rpcs'] = {
  Change: change,
  DeleteRecords: removeRecords,
  Expire: expire,
  DeleteDeadLetters: removeDeadLetters,
  ReplayDeadLetters: replay,
  Backup: backup,
};
