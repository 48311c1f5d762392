import { GatewayError } from '../../base/errors.js';
import { deleteSubject, deleteVersion } from '../../registry/embedded/delete.js';
import { schemaNotFound } from '../../registry/errors.js';
import type { VersionSelector } from '../../registry/lookup.js';
import type { StoredVersion } from '../../registry/protocol.js';
import { type Operation, operation } from './operation.js';
import type { RegistryCall } from './registry-call.js';
import { DEFAULT_PAGE_SIZE } from './schema-operations.js';
import { INTEGER, INTEGERS, SCHEMA, SCHEMA_REQUEST, SCHEMA_TEXT, STRINGS, VERDICT } from './shapes.js';

/** Whether `deleted` and `deletedOnly` select an item. */
function isSelected(call: RegistryCall, isDeleted: boolean): boolean {
  return call.flag('deletedOnly') ? isDeleted : !isDeleted || call.flag('deleted');
}

async function listSubjects(call: RegistryCall): Promise<string[]> {
  const rows = await call.embedded.reader.subjects(call.subjectParameter('subjectPrefix') ?? ':*:');
  const selected = rows.filter(({ subject, live }) => isSelected(call, live === 0) && call.caller.may('read', subject));
  return call.page(selected).map(({ subject }) => subject);
}

async function listVersions(call: RegistryCall): Promise<number[]> {
  const subject = await call.embedded.resolve(call.scope);
  const rows = await call.embedded.reader.existingVersions(subject, isSelected(call, true));
  return call.page(rows.filter(({ deleted }) => isSelected(call, deleted === 1))).map(({ version }) => version);
}

async function getVersion(call: RegistryCall): Promise<Partial<StoredVersion>> {
  return call.present(await call.backend.version(call.scope, call.version, call.flag('deleted')));
}

async function listReferrers(call: RegistryCall): Promise<number[]> {
  const { subject, version } = await call.backend.version(call.scope, call.version, true);
  const rows = (await call.embedded.reader.referrers(subject, version)).filter(({ deleted }) =>
    isSelected(call, deleted === 1),
  );
  return call.page([...new Set(rows.map(({ id }) => id))], DEFAULT_PAGE_SIZE);
}

async function findByMetadata(call: RegistryCall): Promise<Partial<StoredVersion>> {
  const { embedded } = call;
  const subject = await embedded.resolve(call.scope);
  await embedded.reader.existingVersions(subject, call.flag('deleted'));
  const values = call.texts('value');
  const match = (await embedded.reader.versions(subject)).find(
    ({ deleted = false, metadata }) =>
      isSelected(call, deleted) &&
      metadata?.properties &&
      call.texts('key').every((key, i) => metadata.properties?.[key] === (values[i] ?? null)),
  );
  if (!match) throw schemaNotFound();
  return call.present(match);
}

async function check(call: RegistryCall, version?: VersionSelector): Promise<object> {
  const verbose = call.flag('verbose');
  const options = { version, normalize: call.flag('normalize') };
  const messages = await call.backend.check(call.scope, await call.schemaRequest(), options).catch((error) => {
    if (verbose && error instanceof GatewayError && error.code === 'invalid_schema') return [error.message];
    throw error;
  });
  return { is_compatible: messages.length === 0, messages: verbose ? messages : undefined };
}

export const SUBJECT_OPERATIONS: Operation[] = [
  operation('GET', '/subjects', 'read', 'any', {
    operationId: 'listSubjects',
    summary: 'List the subjects',
    query: ['subjectPrefix', 'deleted', 'deletedOnly', 'offset', 'limit'],
    reply: STRINGS,
    listsSubjects: true,
    answer: listSubjects,
  }),
  operation('POST', '/subjects/:subject/versions', 'write', 'subject', {
    operationId: 'registerSchema',
    summary: 'Register a schema',
    description:
      'Adds a version, if the compatibility level allows it. A schema that the subject already has is returned as it is.',
    query: ['normalize', 'format'],
    body: SCHEMA_REQUEST,
    reply: SCHEMA,
    async answer(call) {
      const version = await call.backend.register(call.scope, await call.schemaRequest(), call.flag('normalize'));
      return { ...(await call.present(version)), subject: undefined };
    },
  }),
  operation('POST', '/subjects/:subject', 'read', 'subject', {
    operationId: 'findSchema',
    summary: 'Find the version of a subject that is this schema',
    query: ['normalize', 'deleted', 'format'],
    body: SCHEMA_REQUEST,
    reply: SCHEMA,
    answer: async (call) =>
      call.present(
        await call.embedded.find(call.scope, await call.schemaRequest(), call.flag('normalize'), call.flag('deleted')),
      ),
  }),
  operation('GET', '/subjects/:subject/versions', 'read', 'subject', {
    operationId: 'listVersions',
    summary: "List a subject's versions",
    query: ['deleted', 'deletedOnly', 'offset', 'limit'],
    reply: INTEGERS,
    answer: listVersions,
  }),
  operation('GET', '/subjects/:subject/versions/:version', 'read', 'subject', {
    operationId: 'getVersion',
    summary: 'Get a version',
    query: ['deleted', 'format'],
    reply: SCHEMA,
    servesFiles: true,
    answer: getVersion,
  }),
  operation('GET', '/subjects/:subject/versions/:version/schema', 'read', 'subject', {
    operationId: 'getVersionText',
    summary: "Get a version's schema text",
    query: ['deleted', 'format'],
    reply: SCHEMA_TEXT,
    servesFiles: true,
    answer: async (call) => (await getVersion(call)).schema,
  }),
  operation('GET', '/subjects/:subject/versions/:version/referencedby', 'read', 'subject', {
    operationId: 'listReferrers',
    summary: 'List the ids of the schemas that refer to a version',
    query: ['deleted', 'offset', 'limit'],
    reply: INTEGERS,
    answer: listReferrers,
  }),
  operation('GET', '/subjects/:subject/metadata', 'read', 'subject', {
    operationId: 'findVersionByMetadata',
    summary: 'Get the newest version with these metadata properties',
    query: ['key', 'value', 'deleted', 'format'],
    reply: SCHEMA,
    answer: findByMetadata,
  }),
  operation('DELETE', '/subjects/:subject', 'admin', 'subject', {
    operationId: 'deleteSubject',
    summary: 'Delete a subject',
    description: 'Soft-deletes every version, whose ids still resolve. With `permanent` it removes them for good.',
    query: ['permanent'],
    reply: INTEGERS,
    async answer(call) {
      const subject = await call.embedded.resolve(call.scope);
      return call.embedded.change((reader) => deleteSubject(reader, subject, call.flag('permanent')));
    },
  }),
  operation('DELETE', '/subjects/:subject/versions/:version', 'admin', 'subject', {
    operationId: 'deleteVersion',
    summary: 'Delete a version',
    description: 'Soft-deletes a version, whose id still resolves. With `permanent` it removes it for good.',
    query: ['permanent'],
    reply: INTEGER,
    async answer(call) {
      const subject = await call.embedded.resolve(call.scope);
      return call.embedded.change((reader) => deleteVersion(reader, subject, call.version, call.flag('permanent')));
    },
  }),
  operation('POST', '/compatibility/subjects/:subject/versions', 'read', 'subject', {
    operationId: 'checkCompatibility',
    summary: 'Check a schema against the versions that the level selects',
    query: ['normalize', 'verbose'],
    body: SCHEMA_REQUEST,
    reply: VERDICT,
    answer: (call) => check(call),
  }),
  operation('POST', '/compatibility/subjects/:subject/versions/:version', 'read', 'subject', {
    operationId: 'checkCompatibilityWithVersion',
    summary: 'Check a schema against one version',
    query: ['normalize', 'verbose'],
    body: SCHEMA_REQUEST,
    reply: VERDICT,
    answer: (call) => check(call, call.version),
  }),
];
