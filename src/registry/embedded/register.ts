import { quote } from '../../base/hints.js';
import { CODES, RegistryError } from '../errors.js';
import { FIRST_FILE_ID, MAX_NUMBER, type SchemaRequest, type StoredVersion } from '../protocol.js';
import { clashesOf, matchingVersions, type Proposal, validate } from './proposal.js';
import { requireWritable } from './settings.js';
import { identityKey, idsWithKey, insertSchema, insertVersion } from './writer.js';

/** A serialized descriptor, or text that PostgreSQL cannot hold. */
const NOT_STORABLE_AS_SENT = /^[\w\s+/=-]+$|\0/;

const notPermitted = (detail: string): RegistryError => new RegistryError(CODES.notPermitted, detail);

/** Clients send 0 or -1 to mean that they give no number. */
const given = (number: number | undefined): number | undefined =>
  number !== undefined && number > 0 ? number : undefined;

/** The live version that a registration would only repeat. */
export async function repeatedVersion(proposal: Proposal, request: SchemaRequest): Promise<StoredVersion | undefined> {
  return (await matchingVersions(proposal)).find(
    ({ deleted, id, version }) =>
      !deleted && id === (given(request.id) ?? id) && version === (given(request.version) ?? version),
  );
}

/** Adds a version. The caller holds the registry's lock from before the proposal was read. */
export async function addVersion(proposal: Proposal, request: SchemaRequest): Promise<StoredVersion> {
  const { reader, subject, context } = proposal;
  await requireWritable(reader.db, subject);
  const version = given(request.version) ?? nextVersion(proposal);
  const id = await (proposal.mode === 'IMPORT' ? importSchema : acceptSchema)(proposal, request, version);
  await insertVersion(reader.db, { subject, version, context, id });
  return reader.version(subject, version);
}

export function nextVersion({ subject, history }: Proposal): number {
  const last = history.at(-1)?.version ?? 0;
  if (last === MAX_NUMBER) throw notPermitted(`The subject ${quote(subject)} has run out of version numbers`);
  return last + 1;
}

export function incompatible(subject: string, clashes: string[]): RegistryError {
  return new RegistryError(
    CODES.incompatible,
    `Schema being registered is incompatible with an earlier schema for subject ${quote(subject)}, details: [${clashes.join(', ')}]`,
  );
}

async function acceptSchema(proposal: Proposal, request: SchemaRequest, version: number): Promise<number> {
  const { reader, subject, context, content } = proposal;
  if (given(request.id)) throw notPermitted(`The subject ${quote(subject)} is not in mode IMPORT, so leave out the id`);
  if (version !== nextVersion(proposal)) {
    throw new RegistryError(
      CODES.invalidSchema,
      `The next version is ${nextVersion(proposal)}, not ${version}; leave it out`,
    );
  }
  validate(proposal);
  const clashes = await clashesOf(proposal);
  if (clashes.length > 0) throw incompatible(subject, clashes);

  const [known] = await idsWithKey(reader.db, identityKey(content), context);
  if (known !== undefined) return known;
  const id = (await reader.lastId(context)) + 1;
  if (id >= FIRST_FILE_ID) throw notPermitted(`The context ${quote(context)} has run out of ids; use another`);
  await insertSchema(reader.db, { ...content, context, id }, [identityKey(content), ...proposal.analysis.keys]);
  return id;
}

async function importSchema(proposal: Proposal, request: SchemaRequest, version: number): Promise<number> {
  const { reader, subject, context, content } = proposal;
  const id = given(request.id);
  if (id === undefined)
    throw notPermitted(`The subject ${quote(subject)} is in mode IMPORT, so a new schema needs its id`);
  if (proposal.history.some((row) => row.version === version)) {
    throw notPermitted(
      `Version ${version} of the subject ${quote(subject)} already holds another schema or is soft-deleted`,
    );
  }
  if ((await idsWithKey(reader.db, identityKey(content), context)).includes(id)) return id;
  if (await reader.schema({ context, id }))
    throw notPermitted(`Overwrite new schema with id ${id} is not permitted: it holds another schema`);
  // The other registry's own text is kept, since its guid derives from that.
  const schema = !request.schema?.trim() || NOT_STORABLE_AS_SENT.test(request.schema) ? content.schema : request.schema;
  const stored = { ...content, schema, context, id, guid: request.guid?.toLowerCase() };
  await insertSchema(reader.db, stored, [identityKey(content), ...proposal.analysis.keys]);
  return id;
}
