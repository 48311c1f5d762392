import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { RegistryError, unlessNotFound } from '../errors.js';
import { type Config, FIRST_FILE_ID, type Mode, type StoredVersion, type SubjectVersion } from '../protocol.js';
import { contextOf, DEFAULT_CONTEXT, qualify } from '../subjects.js';
import { path, type UpstreamClient } from './client.js';
import type { UpstreamRegistry } from './upstream.js';

/** A temporary subject that takes the source's highest id, so that the target counts on from there. */
const PLACEHOLDER_SUBJECT = 'serdegate-import-placeholder';

export interface ImportReport {
  subjects: number;
  /** Versions that this run added. */
  copied: number;
  /** Versions that were there already. */
  present: number;
  /** The versions that the target refused, each with its reason. */
  failures: string[];
}

const placeOf = ({ subject, version }: SubjectVersion): string => `version ${version} of ${quote(subject)}`;
const settingPath = (kind: 'config' | 'mode', scope: string): string =>
  scope === '' ? `/${kind}` : path`/${kind}/${scope}`;

/** Copies a registry with its ids, versions, deletions and settings. Running it again adds what is new. */
export async function importRegistry(source: UpstreamRegistry, target: UpstreamRegistry): Promise<ImportReport> {
  if (source.client.address === target.client.address) {
    throw new GatewayError('invalid_option', '--from and --registry-url are the same registry');
  }
  const subjects = await source.client.list<string>('/subjects', { deleted: true });
  const copier = new Copier(source, target);
  try {
    for (const subject of subjects) {
      for (const version of await versionNumbers(source, subject, true)) await copier.copy({ subject, version });
    }
    await copier.repeatDeletions();
    const contexts = new Set([DEFAULT_CONTEXT, ...subjects.map(contextOf)]);
    for (const context of contexts) await copier.reserveIds(context);
    for (const scope of [...subjects, ...[...contexts].map((context) => qualify('', context)).reverse()]) {
      await copier.copySettings(scope);
    }
  } finally {
    await copier.restoreModes();
  }
  return { subjects: subjects.length, ...copier.report };
}

async function versionNumbers({ client }: UpstreamRegistry, subject: string, deleted: boolean): Promise<number[]> {
  return (await client.list<number>(path`/subjects/${subject}/versions`, { deleted }).catch(unlessNotFound)) ?? [];
}

async function ownMode(client: UpstreamClient, scope: string): Promise<Mode | undefined> {
  return (await client.json<{ mode: Mode }>('GET', settingPath('mode', scope)).catch(unlessUnset))?.mode;
}

async function setMode(client: UpstreamClient, scope: string, mode: Mode | undefined): Promise<void> {
  if (mode) await client.json('PUT', settingPath('mode', scope), { force: true }, { mode });
  else await client.send('DELETE', settingPath('mode', scope)).catch(unlessUnset);
}

/** Releases differ in which 404 they give for a setting that is not there. */
function unlessUnset(error: unknown): undefined {
  if (error instanceof RegistryError && String(error.errorCode).startsWith('404')) return undefined;
  throw error;
}

class Copier {
  readonly report = { copied: 0, present: 0, failures: [] as string[] };
  readonly #source: UpstreamRegistry;
  readonly #target: UpstreamRegistry;
  readonly #outcomes = new Map<string, boolean>();
  /** What the target now holds as live versions, each after those that it refers to. */
  readonly #live: StoredVersion[] = [];
  readonly #highestIds = new Map<string, number>();
  /** The modes that the target had before the import changed them. */
  readonly #earlierModes = new Map<string, Mode | undefined>();

  constructor(source: UpstreamRegistry, target: UpstreamRegistry) {
    this.#source = source;
    this.#target = target;
  }

  /** Resolves with whether the target now holds the version. */
  async copy(wanted: SubjectVersion): Promise<boolean> {
    const place = `${wanted.version} ${wanted.subject}`;
    if (!this.#outcomes.has(place)) {
      // It counts as failed while it is being copied, so that a cycle of references ends.
      this.#outcomes.set(place, false);
      this.#outcomes.set(place, await this.#recordingRefusal(wanted, () => this.#copyVersion(wanted)));
    }
    return this.#outcomes.get(place) === true;
  }

  async #copyVersion({ subject, version }: SubjectVersion): Promise<void> {
    const original = await this.#source.version(subject, version, true);
    const { context, id, guid, schemaType, schema, references, metadata, ruleSet } = original;
    this.#highestIds.set(context, Math.max(this.#highestIds.get(context) ?? 0, id < FIRST_FILE_ID ? id : 0));
    for (const reference of references) {
      // A reference must be copied first, or it would name whatever the target has under that subject and version.
      if (await this.copy({ ...reference, subject: qualify(reference.subject, context) })) continue;
      throw new GatewayError('registry_refused', `it refers to ${placeOf(reference)}, which was not copied`);
    }
    const there = await this.#target.version(subject, version, true).catch(unlessNotFound);
    // A live version is sent again, since only the target can tell whether its id holds the same schema.
    if (!(there?.deleted && there.id === id && there.schema === schema)) {
      await this.#open(subject, 'IMPORT');
      await this.#target.register(subject, { id, version, guid, schemaType, schema, references, metadata, ruleSet });
      this.#live.push(original);
    }
    this.report[there ? 'present' : 'copied']++;
  }

  async repeatDeletions(): Promise<void> {
    const liveAtSource = new Map<string, number[]>();
    for (const { subject, version } of this.#live.toReversed()) {
      if (!liveAtSource.has(subject)) liveAtSource.set(subject, await versionNumbers(this.#source, subject, false));
      if (liveAtSource.get(subject)?.includes(version)) continue;
      await this.#recordingRefusal({ subject, version }, () =>
        this.#target.client.send('DELETE', path`/subjects/${subject}/versions/${version}`),
      );
    }
  }

  /** Ids that the source has deleted for good may still be in messages, so the target must not give them out again. */
  async reserveIds(context: string): Promise<void> {
    const highest = this.#highestIds.get(context);
    if (!highest) return;
    const parameters = { fetchMaxId: true, subject: qualify('', context) || undefined };
    const maxIdAt = async ({ client }: UpstreamRegistry): Promise<number | undefined> =>
      (await client.json<{ maxId?: number }>('GET', path`/schemas/ids/${highest}`, parameters).catch(unlessNotFound))
        ?.maxId;
    const id = await maxIdAt(this.#source);
    if (id === undefined || id <= Math.max(highest, (await maxIdAt(this.#target)) ?? 0)) return;
    const subject = qualify(PLACEHOLDER_SUBJECT, context);
    await this.#open(subject, 'IMPORT');
    await this.#target.register(subject, { id, schema: '"null"' });
    for (const permanent of [false, true])
      await this.#target.client.send('DELETE', path`/subjects/${subject}`, { permanent });
  }

  async copySettings(scope: string): Promise<void> {
    const config = await this.#source.client.json<Config>('GET', settingPath('config', scope)).catch(unlessUnset);
    if (config && Object.keys(config).length > 0) {
      const { compatibilityLevel: compatibility, ...rest } = config;
      await this.#open(scope, 'READWRITE');
      await this.#target.client.json('PUT', settingPath('config', scope), {}, { compatibility, ...rest });
    }
    const mode = await ownMode(this.#source.client, scope);
    if (mode || this.#earlierModes.has(scope)) await setMode(this.#target.client, scope, mode);
    this.#earlierModes.delete(scope);
  }

  /** Restores the earlier modes after a failure, since a subject left in mode IMPORT would refuse its producers. */
  async restoreModes(): Promise<void> {
    for (const [scope, mode] of this.#earlierModes) await setMode(this.#target.client, scope, mode);
  }

  async #open(scope: string, mode: Mode): Promise<void> {
    if (this.#earlierModes.has(scope)) return;
    const earlier = await ownMode(this.#target.client, scope);
    await setMode(this.#target.client, scope, mode);
    this.#earlierModes.set(scope, earlier);
  }

  async #recordingRefusal(place: SubjectVersion, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!(error instanceof GatewayError) || error.category === 'unavailable') throw error;
      this.report.failures.push(`${placeOf(place)}: ${error.detail}`);
      return false;
    }
  }
}
