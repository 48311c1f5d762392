import packageJson from '../../../package.json' with { type: 'json' };
import { deleteContext } from '../../registry/embedded/delete.js';
import { contextNamed } from '../../registry/subjects.js';
import type { Route } from '../route.js';
import { type Operation, operation, routesOf } from './operation.js';
import { SCHEMA_OPERATIONS } from './schema-operations.js';
import { SETTINGS_OPERATIONS } from './settings-operations.js';
import { listOf, OBJECT, STRINGS } from './shapes.js';
import { SUBJECT_OPERATIONS } from './subject-operations.js';

const PING = { summary: 'Answer with an empty object', reply: OBJECT, answer: () => ({}) };

const GENERAL_OPERATIONS: Operation[] = [
  operation('GET', '/', 'read', 'any', { ...PING, operationId: 'pingRegistry' }),
  operation('POST', '/', 'read', 'any', { ...PING, operationId: 'pingRegistryByPost' }),
  operation('GET', '/contexts', 'read', 'all', {
    operationId: 'listContexts',
    summary: 'List the contexts',
    query: ['contextPrefix', 'offset', 'limit'],
    reply: STRINGS,
    async answer(call) {
      const prefix = contextNamed(call.text('contextPrefix') ?? '');
      return call.page((await call.embedded.reader.contexts()).filter((context) => context.startsWith(prefix)));
    },
  }),
  operation('DELETE', '/contexts/:context', 'admin', 'all', {
    operationId: 'deleteContext',
    summary: 'Delete an empty context',
    answer: ({ embedded, http }) =>
      embedded.change((reader) => deleteContext(reader, contextNamed(http.param('context')))),
  }),
  operation('GET', '/associations/resources/:namespace/:resource', 'read', 'any', {
    operationId: 'listAssociations',
    summary: "List a topic's associations",
    description: 'The embedded registry has none, so serializers name subjects after their topics.',
    reply: listOf(OBJECT),
    answer: () => [],
  }),
  operation('GET', '/v1/metadata/id', 'read', 'any', {
    operationId: 'getRegistryId',
    summary: "Get the registry's cluster names",
    reply: OBJECT,
    answer: () => ({
      scope: { path: [], clusters: { 'kafka-cluster': 'none', 'schema-registry-cluster': 'serdegate' } },
    }),
  }),
  operation('GET', '/v1/metadata/version', 'read', 'any', {
    operationId: 'getRegistryVersion',
    summary: "Get the registry's version",
    reply: OBJECT,
    answer: () => ({ version: packageJson.version, commitId: 'unknown' }),
  }),
];

/** Confluent's Schema Registry API. */
export const REGISTRY_ROUTES: Route[] = [SUBJECT_OPERATIONS, SCHEMA_OPERATIONS, SETTINGS_OPERATIONS, GENERAL_OPERATIONS]
  .flat()
  .flatMap(routesOf);
