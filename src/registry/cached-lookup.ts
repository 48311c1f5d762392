import { LRUCache } from 'lru-cache';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import type { Limits } from '../base/limits.js';
import { cachedSize } from '../base/memory-bounds.js';
import type { Schema, SchemaSource } from '../schema/schema.js';
import type { Backend, Freshness } from './backend.js';
import { isNotFound, schemaNotFound, unlessNotFound } from './errors.js';
import { type ForeignRegistry, type FoundSchema, NO_ID } from './foreign.js';
import { fingerprintKey, logicalTypesOf, messageKey } from './formats.js';
import type { ForeignId, RegisteredSchema, SchemaLookup, SubjectSchema, VersionSelector } from './lookup.js';
import { RULE_PHASES, type StoredSchema } from './protocol.js';
import { digestOf, parseAccepted, parseStored, resolveSource, sizeOf } from './sources.js';
import { contextOf, DEFAULT_CONTEXT, qualify } from './subjects.js';

const MIB = 1024 * 1024;
/** Codec plans are cached with their parsed schemas, so this bounds them too. */
export const PARSED_BOUND = { max: 1000, maxSize: 32 * MIB };
/** A JSON Schema takes about this many times the memory of another with as much text. */
const JSON_SCHEMA_WEIGHT = 4;
/**
 * Answers hold only text, so more of them can be kept for an outage. Each takes about 1 kB, and V8's heap grows to four
 * times what is live.
 */
const ANSWER_BOUND = { max: 10_000, maxSize: 64 * MIB };
/** How long a request waits for a newer answer when it has an old one. */
const REFRESH_WAIT_MS = 2000;
/** How long the old answer is then served without asking again. */
const OUTAGE_PAUSE_MS = 5000;

interface Answer {
  epoch: number;
  /** During an outage, the answer is served until this time without asking again. */
  trustedUntil?: number;
  found: Omit<SubjectSchema, 'schema'>;
}

interface Parsed {
  schema: Promise<Schema>;
  source: SchemaSource;
  /** An answer gives the same promise each time, by which a plan sees without waiting that it still holds. */
  views: WeakMap<Answer, Promise<SubjectSchema>>;
}

const idQuestion = (id: number, subject?: string): string | number =>
  subject === undefined ? id : `id ${id} ${subject}`;
/** Building and hashing a text takes as long as converting a small record. Every other question in text has a space. */
const versionQuestion = (subject: string, version: VersionSelector): string =>
  version === 'latest' && !subject.includes(' ') ? subject : `version ${version} ${subject}`;
const memberQuestion = (id: number, subject: string): string => `member ${id} ${subject}`;

export class CachedLookup implements SchemaLookup {
  readonly #backend: Backend;
  readonly #limits: Limits;
  readonly #foreign: readonly ForeignRegistry[];
  readonly #answers = new LRUCache<string | number, Answer>({
    maxSize: ANSWER_BOUND.maxSize,
    sizeCalculation: ({ found }) => weigh(cachedSize(sizeOf(found.source)), ANSWER_BOUND),
  });
  readonly #parsed = new LRUCache<string, Parsed>({
    maxSize: PARSED_BOUND.maxSize,
    sizeCalculation: ({ source }) => weigh(parsedSize(source), PARSED_BOUND),
  });
  readonly #inFlight = new Map<string, Promise<Answer>>();

  constructor(backend: Backend, limits: Limits, foreign: readonly ForeignRegistry[] = []) {
    this.#backend = backend;
    this.#foreign = foreign;
    this.#limits = limits;
  }

  get parsedCount(): number {
    return this.#parsed.size;
  }

  byId(id: number, subject?: string): Promise<RegisteredSchema> {
    return this.#ask(idQuestion(id, subject), 'lasting', () => this.#backend.schemaById(id, subject));
  }

  byGuid(guid: string): Promise<RegisteredSchema> {
    return this.#ask(`guid ${guid}`, 'lasting', () => this.#backend.schemaByGuid(guid));
  }

  async byForeignId(id: ForeignId, subject?: string): Promise<SubjectSchema | undefined> {
    const registry = this.#foreign.find(({ kinds }) => kinds.includes(id.kind));
    const question = `${id.kind} ${id.value} ${subject ?? ''}`;
    return registry && this.#ask(question, 'lasting', () => registry.schemaOf(id, subject), registry);
  }

  bySubject(subject: string, version: VersionSelector = 'latest'): Promise<SubjectSchema> {
    const foreign = this.#foreignHolder(subject);
    const reader = foreign?.subjects ?? this.#backend;
    return this.#ask(versionQuestion(subject, version), 'current', () => reader.version(subject, version), foreign);
  }

  #foreignHolder(subject: string): ForeignRegistry | undefined {
    return this.#foreign.find(({ subjects }) => subjects !== undefined && subject.startsWith(subjects.prefix));
  }

  async isVersionOf(id: number, subject: string): Promise<boolean> {
    if (id === NO_ID || this.#foreignHolder(subject)) return false;
    const found = await this.#ask(memberQuestion(id, subject), 'lasting', async () => {
      const versions = await this.#backend.versionsOf({ context: contextOf(subject), id });
      const holds = (name: string): boolean => versions.some((version) => version.subject === qualify(name));
      // The second name differs when the subject is an alias.
      if (!holds(subject) && !holds((await this.#backend.version(subject, 'latest')).subject)) throw schemaNotFound(id);
      return this.#backend.schemaById(id, subject);
    }).catch(unlessNotFound);
    return found !== undefined;
  }

  byFingerprint(fingerprint: string, subject?: string): Promise<RegisteredSchema> {
    return this.#ask(`fingerprint ${fingerprint} ${subject ?? ''}`, 'lasting', async () => {
      const [newest, ...older] = await this.#backend.search(fingerprintKey(fingerprint), subject);
      if (!newest) throw schemaNotFound(`with the fingerprint ${fingerprint}${subject ? ` in ${quote(subject)}` : ''}`);
      // A fingerprint leaves logical types out, so it cannot tell milliseconds from microseconds.
      const meaning = logicalTypesOf(await parseStored(newest, this.#backend, this.#limits));
      for (const other of older) {
        if (logicalTypesOf(await parseStored(other, this.#backend, this.#limits)) === meaning) continue;
        throw new GatewayError(
          'ambiguous_value',
          `the schemas ${other.id} and ${newest.id} share the fingerprint ${fingerprint} but differ in their logical types; name the subject, or use Confluent framing`,
        );
      }
      return newest;
    });
  }

  byMessageName(name: string): Promise<RegisteredSchema> {
    return this.#ask(`message ${name}`, 'current', async () => {
      const [newest] = await this.#backend.search(messageKey(name));
      if (newest) return newest;
      throw new GatewayError(
        'message_not_found',
        `no registered schema defines the message ${quote(name)}; give its full name with the package, or its subject`,
      );
    });
  }

  #ask(
    question: string | number,
    freshness: Freshness,
    fetch: () => Promise<FoundSchema>,
    registry: Pick<Backend, 'epoch'> = this.#backend,
  ): Promise<SubjectSchema> {
    const known = this.#answers.get(question);
    if (known?.trustedUntil !== undefined && Date.now() < known.trustedUntil) return this.#parse(known);
    const epoch = registry.epoch(freshness);
    if (known?.epoch === epoch) return this.#parse(known);
    const fresh = this.#refresh(question, epoch, fetch);
    return (known ? freshOrKnown(fresh, known) : fresh).then((answer) => this.#parse(answer));
  }

  async #refresh(
    question: string | number,
    now: number | Promise<number>,
    fetch: () => Promise<FoundSchema>,
  ): Promise<Answer> {
    const epoch = await now;
    const known = this.#answers.get(question);
    if (known?.epoch === epoch) return known;
    const flight = `${epoch} ${typeof question} ${question}`;
    let pending = this.#inFlight.get(flight);
    if (!pending) {
      pending = this.#fetch(question, epoch, fetch).finally(() => this.#inFlight.delete(flight));
      this.#inFlight.set(flight, pending);
    }
    return pending;
  }

  async #fetch(question: string | number, epoch: number, fetch: () => Promise<FoundSchema>): Promise<Answer> {
    try {
      const stored = await fetch();
      refuseRules(stored);
      const source = await resolveSource(stored, this.#backend, this.#limits);
      const { id, guid, foreignId, subject = '', version = 0 } = stored;
      const answer = { epoch, found: { id, guid, foreignId, subject, version, source, key: digestOf(source) } };
      this.#answers.set(question, answer);
      if (subject !== '' && foreignId === undefined) this.#keepForOutage(answer);
      return answer;
    } catch (error) {
      if (isNotFound(error)) this.#answers.delete(question);
      throw error;
    }
  }

  /** Also caches the schema under the keys that decoding uses. Those entries are used only during an outage. */
  #keepForOutage({ found }: Answer): void {
    const { id, subject } = found;
    const questions = [idQuestion(id, subject), memberQuestion(id, subject)];
    if (contextOf(subject) === DEFAULT_CONTEXT) questions.push(idQuestion(id));
    for (const question of questions)
      if (!this.#answers.has(question)) this.#answers.set(question, { epoch: -1, found });
  }

  #parse(answer: Answer): Promise<SubjectSchema> {
    const { key, source } = answer.found;
    let parsed = this.#parsed.get(key);
    if (!parsed) {
      parsed = { schema: parseAccepted(source, this.#limits), source, views: new WeakMap() };
      this.#parsed.set(key, parsed);
      parsed.schema.catch(() => this.#parsed.delete(key));
    }
    let view = parsed.views.get(answer);
    if (!view) {
      const shared = parsed.source;
      view = parsed.schema.then((schema) => ({ ...answer.found, schema, source: shared }));
      parsed.views.set(answer, view);
    }
    return view;
  }
}

/**
 * The minimum weight bounds the number of entries without a table allocated up front. The maximum lets any one schema
 * fit.
 */
function weigh(size: number, { max, maxSize }: typeof PARSED_BOUND): number {
  return Math.min(Math.max(size, Math.floor(maxSize / max)), maxSize);
}

/** Two fit whatever their size, since a conversion may need both. The largest JSON Schemas leave room only for small ones. */
function parsedSize(source: SchemaSource): number {
  const { maxSize } = PARSED_BOUND;
  if (source.format === 'json') return cachedSize(JSON_SCHEMA_WEIGHT * sizeOf(source), maxSize * 0.75);
  return cachedSize(sizeOf(source), maxSize / 2);
}

/** Cached schemas go on working while the registry is down or does not answer. */
function freshOrKnown(fresh: Promise<Answer>, known: Answer): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const useKnown = (): void => {
      known.trustedUntil = Date.now() + OUTAGE_PAUSE_MS;
      resolve(known);
    };
    const timer = setTimeout(useKnown, REFRESH_WAIT_MS);
    fresh
      .then(resolve, (error) =>
        error instanceof GatewayError && error.category === 'unavailable' ? useKnown() : reject(error),
      )
      .finally(() => clearTimeout(timer));
  });
}

function refuseRules({ id, ruleSet }: StoredSchema): void {
  const rule = RULE_PHASES.flatMap((phase) => ruleSet?.[phase] ?? []).find(({ disabled }) => !disabled);
  if (!rule) return;
  throw new GatewayError(
    'unsupported_rules',
    `schema ${id} has the rule ${quote(String(rule.name))}, and serdegate runs no rules; use a client that does, or a version without them`,
  );
}
