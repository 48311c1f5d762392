import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { parseSchema, type SchemaSource } from '../../schema/schema.js';
import { inFile, type SchemaFile } from '../folder.js';
import { FIRST_FILE_ID, type Reference } from '../protocol.js';
import { digestOf, TYPE_OF_FORMAT } from '../sources.js';
import { checkSubject, qualify } from '../subjects.js';
import { clashesOf, type Proposal, propose, validate } from './proposal.js';
import type { RegistryReader } from './reader.js';
import { incompatible, nextVersion } from './register.js';
import { readSetting, requireWritable, writeSetting } from './settings.js';
import { identityKey, idsWithKey, insertSchema, insertVersion } from './writer.js';

export interface LoadOptions {
  context: string;
  limits: Limits;
  warn(message: string): void;
}

/** Registers a folder's files, which come dependencies first, under ids that derive from their content. */
export async function loadFiles(reader: RegistryReader, files: SchemaFile[], options: LoadOptions): Promise<void> {
  const loaded = new Map<SchemaFile, { version: number; printed: SchemaSource }>();
  for (const file of files) {
    const references: Reference[] = [];
    const printedReferences: SchemaSource['references'] = [];
    for (const [name, dependency] of file.dependencies) {
      const earlier = loaded.get(dependency);
      if (!earlier) throw new Error(`${dependency.path} must be loaded before ${file.path}`);
      references.push({ name, subject: dependency.subject, version: earlier.version });
      printedReferences.push({ name, source: earlier.printed });
    }
    await inFile(file.path, async () => {
      const subject = qualify(file.subject, options.context);
      checkSubject(subject);
      const request = { schemaType: TYPE_OF_FORMAT[file.format], schema: file.text, references };
      // The id must depend on the files alone, so neither normalizing nor a contract applies.
      const proposal = await propose(reader, options.limits, subject, request, { asSent: true });
      const printed = { format: file.format, text: proposal.content.schema, references: printedReferences };
      loaded.set(file, { version: await loadFile(proposal, digestOf(printed), options), printed });
    });
  }
}

async function loadFile(proposal: Proposal, digest: string, { warn }: LoadOptions): Promise<number> {
  const { reader, subject, context, content } = proposal;
  const { db } = reader;
  const id = FIRST_FILE_ID + (Number.parseInt(digest.slice(0, 8), 16) % FIRST_FILE_ID);
  const live = proposal.history.filter((row) => !row.deleted);
  const held = live.findLast((row) => row.id === id);

  const fileKey = `file:${digest}`;
  const stored = await reader.schema({ context, id });
  // A schema that was imported from another gateway has no file key.
  const holders = [
    ...(await idsWithKey(db, fileKey, context)),
    ...(await idsWithKey(db, identityKey(content), context)),
  ];
  if (stored && !holders.includes(id)) {
    throw new GatewayError(
      'invalid_schema',
      `its content gives the id ${id}, which another schema holds; change any doc or option in it`,
    );
  }
  // An unchanged file leaves alone what was registered after it. One that was edited back becomes the latest again.
  const isUnchanged = ((await readSetting(db, subject, 'file')) ?? id) === id;
  await writeSetting(db, subject, 'file', id);
  if (held && (isUnchanged || held === live.at(-1))) return held.version;

  await requireWritable(db, subject);
  validate(proposal);
  // The API lets an import be missing. Among files that is the sign of a wrong root, so the strict parser reports it.
  const { schema, source } = proposal.analysis;
  if (schema.format === 'protobuf' && schema.file.missingImports.length > 0)
    parseSchema(source, { limits: proposal.limits });
  const clashes = await clashesOf(proposal);
  if (clashes.length > 0) {
    // Only a level that somebody set stops the start. Otherwise there would be no running gateway on which to change
    // the default.
    const refusal = incompatible(subject, clashes);
    if (proposal.config.compatibilityLevel !== undefined) throw refusal;
    warn(`Loaded all the same, since no compatibility level is set: ${refusal.detail}`);
  }
  if (!stored)
    await insertSchema(db, { ...content, context, id }, [identityKey(content), fileKey, ...proposal.analysis.keys]);
  const version = nextVersion(proposal);
  await insertVersion(db, { subject, version, context, id });
  return version;
}
