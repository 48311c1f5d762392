import { LRUCache } from 'lru-cache';
import type { Caller } from '../base/access.js';
import { GatewayError } from '../base/errors.js';
import { memoized } from '../base/memoized.js';
import { unlessNotFound } from './errors.js';
import type { RegisteredSchema, SchemaLookup } from './lookup.js';
import type { Registry } from './open.js';
import { contextOf } from './subjects.js';

const REMEMBERED = { maxSize: 10_000, sizeCalculation: (): number => 1, ttl: 60_000 };

const narrowed = memoized((registry: Registry) => memoized((caller: Caller) => narrow(caller, registry)));

/** The registry as one caller may see it: a schema is theirs when it is a version of a subject that they may read. */
export function lookupFor(caller: Caller, registry: Registry): SchemaLookup {
  return caller.may('read') ? registry.lookup : narrowed(registry)(caller);
}

function narrow(caller: Caller, { lookup, backend }: Registry): SchemaLookup {
  const permitted = new LRUCache<string, true>(REMEMBERED);

  async function permit(finding: Promise<RegisteredSchema>, within = ''): Promise<RegisteredSchema> {
    const found = await finding;
    const identity = `${found.id} ${found.key}`;
    if (permitted.has(identity)) return found;
    const versions = await backend.versionsOf({ context: contextOf(within), id: found.id }).catch(unlessNotFound);
    const own = versions?.find(({ subject }) => caller.may('read', subject));
    // Ids are counted in each context, so the same id may stand for another schema there.
    if (!own || (await lookup.byId(found.id, own.subject)).key !== found.key) {
      throw new GatewayError('forbidden', `schema ${found.id} is in no subject that the credentials may read`);
    }
    permitted.set(identity, true);
    return found;
  }

  return {
    byId: (id, subject) => permit(lookup.byId(id, subject), subject),
    byGuid: (guid) => permit(lookup.byGuid(guid)),
    async byForeignId(id, subject) {
      const found = await lookup.byForeignId(id, subject);
      if (found === undefined || (found.subject !== '' && caller.may('read', found.subject))) return found;
      throw new GatewayError('forbidden', `schema ${id.value} is in no subject that the credentials may read`);
    },
    byFingerprint: (fingerprint, subject) => permit(lookup.byFingerprint(fingerprint, subject), subject),
    byMessageName: (name) => permit(lookup.byMessageName(name)),
    async bySubject(subject, version) {
      caller.require('read', subject);
      return lookup.bySubject(subject, version);
    },
    async isVersionOf(id, subject) {
      caller.require('read', subject);
      return lookup.isVersionOf(id, subject);
    },
  };
}
