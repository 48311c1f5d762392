import type { VersionRow } from '../../registry/embedded/reader.js';
import { SCHEMA_TYPES, type StoredVersion } from '../../registry/protocol.js';
import { splitSubject } from '../../registry/subjects.js';
import { type Operation, operation } from './operation.js';
import type { RegistryCall } from './registry-call.js';
import { CONTEXT_IDS, listOf, SCHEMA, SCHEMA_TEXT, STRINGS, SUBJECT_VERSIONS } from './shapes.js';

export const DEFAULT_PAGE_SIZE = 1000;

async function listSchemas(call: RegistryCall): Promise<Partial<StoredVersion>[]> {
  const { reader } = call.embedded;
  const rows = await reader.versionsUnder(call.subjectParameter('subjectPrefix') ?? '');
  let visible = rows.filter(
    ({ subject, deleted }) => (!deleted || call.flag('deleted')) && call.caller.may('read', subject),
  );
  if (call.flag('latestOnly')) visible = [...new Map(visible.map((row) => [row.subject, row])).values()];
  const schemas: Partial<StoredVersion>[] = [];
  for (const { subject, version } of call.page(visible, DEFAULT_PAGE_SIZE)) {
    schemas.push(await call.present(await reader.version(subject, version, true)));
  }
  return schemas;
}

async function getSchema(call: RegistryCall): Promise<object> {
  const stored = await call.schema();
  const { name } = splitSubject(call.text('subject') ?? '');
  const versions = name === '' ? [] : await call.backend.versionsOf(stored);
  const holder = versions.findLast(({ subject }) => splitSubject(subject).name === name);
  const maxId =
    call.flag('fetchMaxId') && call.isEmbedded ? await call.embedded.reader.lastId(stored.context) : undefined;
  return { ...(await call.present(stored)), id: undefined, subject: holder?.subject, version: holder?.version, maxId };
}

async function versionsOfSchema(call: RegistryCall): Promise<VersionRow[]> {
  const rows = await call.embedded.reader.versionsOf(await call.schema());
  return rows.filter(({ subject, deleted }) => (!deleted || call.flag('deleted')) && call.caller.may('read', subject));
}

export const SCHEMA_OPERATIONS: Operation[] = [
  operation('GET', '/schemas/types', 'read', 'any', {
    operationId: 'listSchemaTypes',
    summary: 'List the schema types',
    reply: STRINGS,
    answer: () => SCHEMA_TYPES,
  }),
  operation('GET', '/schemas', 'read', 'any', {
    operationId: 'listSchemas',
    summary: 'List versions with their schemas',
    description: `Lists versions with their schemas, ${DEFAULT_PAGE_SIZE} at a time by default.`,
    query: ['subjectPrefix', 'latestOnly', 'deleted', 'offset', 'limit'],
    reply: listOf(SCHEMA),
    listsSubjects: true,
    answer: listSchemas,
  }),
  operation('GET', '/schemas/ids/:id', 'read', 'schema', {
    operationId: 'getSchemaById',
    summary: 'Get a schema by its id',
    query: ['subject', 'format', 'fetchMaxId'],
    reply: SCHEMA,
    servesFiles: true,
    answer: getSchema,
  }),
  operation('GET', '/schemas/ids/:id/schema', 'read', 'schema', {
    operationId: 'getSchemaTextById',
    summary: "Get a schema's text by its id",
    query: ['subject', 'format'],
    reply: SCHEMA_TEXT,
    servesFiles: true,
    answer: async (call) => (await call.present(await call.schema())).schema,
  }),
  operation('GET', '/schemas/ids/:id/subjects', 'read', 'schema', {
    operationId: 'listSubjectsOfSchema',
    summary: 'List the subjects that hold a schema',
    query: ['subject', 'deleted', 'offset', 'limit'],
    reply: STRINGS,
    listsSubjects: true,
    answer: async (call) => call.page([...new Set((await versionsOfSchema(call)).map(({ subject }) => subject))]),
  }),
  operation('GET', '/schemas/ids/:id/versions', 'read', 'schema', {
    operationId: 'listVersionsOfSchema',
    summary: 'List the versions that hold a schema',
    query: ['subject', 'deleted', 'offset', 'limit'],
    reply: SUBJECT_VERSIONS,
    listsSubjects: true,
    answer: async (call) =>
      call.page(await versionsOfSchema(call)).map(({ subject, version }) => ({ subject, version })),
  }),
  operation('GET', '/schemas/guids/:guid', 'read', 'schema', {
    operationId: 'getSchemaByGuid',
    summary: 'Get a schema by its guid',
    query: ['format'],
    reply: SCHEMA,
    answer: getSchema,
  }),
  operation('GET', '/schemas/guids/:guid/ids', 'read', 'schema', {
    operationId: 'listIdsOfGuid',
    summary: 'List the ids that a guid has in each context',
    reply: CONTEXT_IDS,
    answer: async ({ embedded, http }) =>
      (await embedded.reader.schemasByGuid(http.param('guid'))).map(({ context, id }) => ({ context, id })),
  }),
];
