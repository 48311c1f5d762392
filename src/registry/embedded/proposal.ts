import { isDeepStrictEqual } from 'node:util';
import type { Limits } from '../../base/limits.js';
import { findClashes } from '../compatibility.js';
import { CODES, RegistryError } from '../errors.js';
import { equivalenceKeyOf, printEquivalent } from '../formats.js';
import type { Config, Mode, Reference, SchemaContent, SchemaRequest, StoredVersion } from '../protocol.js';
import { digestOf, parseStored, referenced, resolveSource } from '../sources.js';
import { contextOf } from '../subjects.js';
import { type Analysis, analyze } from './analysis.js';
import { type Contract, checkRuleSet, inheritContract, satisfies } from './contracts.js';
import type { RegistryReader, VersionRow } from './reader.js';
import { reservedFieldClashes } from './reserved-fields.js';
import { effectiveConfig, effectiveMode } from './settings.js';
import { identityKey, idsWithKey } from './writer.js';

/** A schema that is offered to a subject, with everything needed to accept or refuse it. */
export interface Proposal {
  reader: RegistryReader;
  limits: Limits;
  subject: string;
  context: string;
  config: Config;
  mode: Mode;
  /** The subject's versions so far, soft-deleted ones too. */
  history: VersionRow[];
  /** As it would be stored: printed, with references pinned and the contract inherited. */
  content: SchemaContent;
  /** The contract before inheritance. */
  ownContract: Contract;
  latest: StoredVersion | undefined;
  analysis: Analysis;
}

export interface ProposalOptions {
  normalize?: boolean;
  /** Neither normalize nor inherit a contract, whatever the config says. Mode IMPORT implies it. */
  asSent?: boolean;
  /** An earlier analysis of the same request. It is reused unless the references or the config have changed. */
  earlier?: Analysis;
}

export async function propose(
  reader: RegistryReader,
  limits: Limits,
  subject: string,
  request: SchemaRequest,
  options: ProposalOptions,
): Promise<Proposal> {
  const context = contextOf(subject);
  const config = await effectiveConfig(reader.db, subject);
  const mode = await effectiveMode(reader.db, subject);
  const asSent = options.asSent === true || mode === 'IMPORT';
  const normalize = !asSent && (options.normalize === true || config.normalize === true);
  const history = await reader.versionRows(subject);
  const latest = history.some((row) => !row.deleted) ? await reader.version(subject, 'latest') : undefined;

  // A request with metadata or rules alone applies them to the latest schema.
  const base = request.schema?.trim() ? request : (request.metadata || request.ruleSet) && latest;
  if (!base?.schema)
    throw new RegistryError(CODES.invalidSchema, 'The schema is empty; send its text as a string in "schema"');
  const references: Reference[] = [];
  for (const reference of base.references ?? []) {
    const { version } = await referenced(reader, reference, context, asSent);
    references.push({ name: reference.name, subject: reference.subject, version });
  }
  const schemaType = base.schemaType ?? 'AVRO';
  const source = await resolveSource({ context, schemaType, schema: base.schema, references }, reader, limits);
  const { earlier } = options;
  const isAnalyzed = earlier?.normalize === normalize && digestOf(earlier.source) === digestOf(source);
  const analysis = isAnalyzed ? earlier : await analyze(source, normalize, limits);
  checkRuleSet(request.ruleSet);
  const ownContract = inheritContract(request, undefined, {});
  const content = {
    schemaType,
    schema: analysis.text,
    references: normalize ? sortReferences(references) : references,
    ...(asSent ? ownContract : inheritContract(request, latest, config)),
  };
  return { reader, limits, subject, context, config, mode, history, content, ownContract, latest, analysis };
}

/** Throws unless the schema meets the rules for new ones. */
export function validate({ analysis: { fault }, config }: Proposal): void {
  if (fault && config.validateNewSchemas !== false) throw fault;
}

function sortReferences(references: Reference[]): Reference[] {
  return references.toSorted((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
}

/** The versions of the subject that already are this schema: live ones first, then newest first. */
export async function matchingVersions(proposal: Proposal): Promise<StoredVersion[]> {
  const { reader, content } = proposal;
  const matches: StoredVersion[] = [];
  for (const version of await versionsWithKey(proposal, proposal.analysis.equivalenceKey)) {
    const contract = { metadata: version.metadata, ruleSet: version.ruleSet };
    const isInlined = content.schemaType === 'AVRO' && content.references.length === 0 && version.references.length > 0;
    const isNormalized = proposal.analysis.normalize && hasSameReferences(proposal, version);
    const identical = await idsWithKey(reader.db, identityKey({ ...content, ...contract }), proposal.context);
    if (isInlined || isNormalized || identical.includes(version.id)) matches.push(version);
  }
  return matches.some(({ deleted }) => !deleted) ? matches : [...(await versionsWithIgnoredKeys(proposal)), ...matches];
}

/** Catalogs of release 0.1.0 hold Avro schemas with the keys that Java drops, and their producers must find them. */
async function versionsWithIgnoredKeys(proposal: Proposal): Promise<StoredVersion[]> {
  const { schema, equivalenceKey } = proposal.analysis;
  if (schema.format !== 'avro' || proposal.history.length === 0) return [];
  const key = equivalenceKeyOf(schema, printEquivalent(schema, false));
  const versions = key === equivalenceKey ? [] : await versionsWithKey(proposal, key);
  return versions.filter((version) => proposal.content.references.length === 0 || hasSameReferences(proposal, version));
}

/**
 * The versions that differ only in the position of their map fields, which Confluent's registry and its Go client lose
 * in printing. Only a lookup may match these: message indexes depend on the position, so a registration must keep it.
 */
export async function reprintedVersions(proposal: Proposal): Promise<StoredVersion[]> {
  const key = proposal.analysis.mapOrderKey;
  const versions = key === undefined ? [] : await versionsWithKey(proposal, key);
  return versions.filter((version) => hasSameReferences(proposal, version));
}

async function versionsWithKey(proposal: Proposal, key: string): Promise<StoredVersion[]> {
  const { reader, subject, content, ownContract } = proposal;
  const versions = await reader.search(key, subject);
  return versions.filter((version) => satisfies(version, content) || satisfies(version, ownContract));
}

function hasSameReferences({ content }: Proposal, { references }: StoredVersion): boolean {
  return isDeepStrictEqual(sortReferences(content.references), sortReferences(references));
}

/** Why the level refuses the schema, against the live versions or against one alone. */
export async function clashesOf(proposal: Proposal, only?: number): Promise<string[]> {
  const { reader, limits, subject, config, content, latest } = proposal;
  const { schema } = proposal.analysis;
  const reserved = config.validateFields ? reservedFieldClashes(schema, content.metadata, latest?.metadata) : [];
  if (reserved.length > 0) return reserved;
  const versions = only === undefined ? await comparableVersions(proposal) : [only];
  return findClashes(schema, config, versions, async (version) =>
    parseStored(await reader.version(subject, version), reader, limits),
  );
}

async function comparableVersions({ reader, subject, config, content, history }: Proposal): Promise<number[]> {
  const group = config.compatibilityGroup;
  const value = group === undefined ? undefined : content.metadata?.properties?.[group];
  const peers =
    group === undefined || value === undefined
      ? history
      : (await reader.versions(subject)).filter(({ metadata }) => metadata?.properties?.[group] === value);
  return peers.filter(({ deleted }) => !deleted).map(({ version }) => version);
}
