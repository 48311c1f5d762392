import { STATUS_CODES } from 'node:http';
import packageJson from '../../../package.json' with { type: 'json' };
import { ERROR_CATEGORIES, type ErrorCode } from '../../base/errors.js';
import { STATUS_OF_CATEGORY } from '../problem.js';
import type { MediaContent, OpenApiSchema, Route } from '../route.js';
import { templateOf } from '../route.js';
import { ROUTES } from '../routes/all.js';
import { PROBLEM_CONTENT } from './problem.js';
import { describeOptions } from './shapes.js';

const ACCESS_ERRORS: ErrorCode[] = ['unauthenticated', 'forbidden', 'overloaded'];

type Components = Record<string, OpenApiSchema>;

/** The OpenAPI document of the routes. */
export function describeApi(): object {
  const schemas: Components = {};
  const paths: Record<string, Record<string, object>> = {};
  for (const route of ROUTES) {
    if (!route.operationId) continue;
    const path = templateOf(route.url);
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeOperation(route, schemas) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'serdegate',
      version: packageJson.version,
      description: `${packageJson.description}. The Confluent Schema Registry API is at the root, and the rest under \`/v1\`. Option names and their keyword values ignore letter case.`,
      license: { name: packageJson.license, identifier: packageJson.license },
    },
    servers: [{ url: '/' }],
    security: [{}, { bearer: [] }, { basic: [] }],
    paths,
    components: {
      schemas,
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer', description: 'An API key or a JWT.' },
        basic: { type: 'http', scheme: 'basic', description: 'Any user name, with an API key as the password.' },
      },
    },
  };
}

function describeOperation(route: Route, schemas: Components): object {
  const { access, url, lenient } = route;
  const pathParams = Object.fromEntries(
    [...templateOf(url).matchAll(/\{(\w+)/g)].map(([, name = '']) => [
      name,
      route.params?.[name] ?? { type: 'string' },
    ]),
  );
  const replies = Object.entries(route.replies ?? {}).map(([status, { description, content, headers }]) => [
    status,
    {
      description,
      headers: headers && Object.fromEntries(Object.entries(headers).map(([name, of]) => [name, describeValue(of)])),
      content: content && describeContent(content, schemas),
    },
  ]);
  const errors = [...(route.errors ?? []), ...(access === 'public' ? [] : ACCESS_ERRORS)];
  if (!lenient) errors.unshift('invalid_option');
  return {
    operationId: route.operationId,
    tags: [route.tag],
    summary: route.summary,
    description: access === 'public' ? route.description : `${route.description}\n\nScope: \`${access.scope}\`.`,
    security: access === 'public' ? [] : undefined,
    parameters: [
      ...describeParameters('path', pathParams),
      ...describeParameters('query', lenient?.query ?? describeOptions(route.query ?? {})),
      ...describeParameters('header', route.headers),
    ],
    requestBody: route.body && { required: true, content: describeContent(route.body, schemas) },
    responses: { ...describeErrors(errors, route.errorContent, schemas), ...Object.fromEntries(replies) },
  };
}

function describeParameters(place: string, parameters: Record<string, OpenApiSchema> = {}): object[] {
  return Object.entries(parameters).map(([name, schema]) => ({
    name,
    in: place,
    required: place === 'path' || undefined,
    ...describeValue(schema),
  }));
}

function describeValue({ description, ...schema }: OpenApiSchema): object {
  return { description, schema };
}

function describeErrors(codes: ErrorCode[], ownContent: MediaContent | undefined, schemas: Components): object {
  const statusOf = (code: ErrorCode): number => STATUS_OF_CATEGORY[ERROR_CATEGORIES[code]];
  const content = describeContent(ownContent ?? PROBLEM_CONTENT, schemas);
  return Object.fromEntries(
    codes.map(statusOf).map((status) => {
      const names = [...new Set(codes)].filter((code) => statusOf(code) === status).map((code) => `\`${code}\``);
      const description = ownContent ? STATUS_CODES[status] : `${STATUS_CODES[status]}: ${names.join(', ')}`;
      return [status, { description, content }];
    }),
  );
}

function describeContent(content: MediaContent, schemas: Components): object {
  return Object.fromEntries(
    Object.entries(content).map(([type, { schema, example }]) => [type, { schema: hoist(schema, schemas), example }]),
  );
}

/** Moves each titled schema to the components, leaving a reference, so that generated clients get named types. */
function hoist(node: unknown, schemas: Components): unknown {
  if (Array.isArray(node)) return node.map((item) => hoist(item, schemas));
  if (typeof node !== 'object' || node === null) return node;
  const schema = Object.fromEntries(Object.entries(node).map(([key, value]) => [key, hoist(value, schemas)]));
  if (typeof schema.title !== 'string') return schema;
  schemas[schema.title] = schema;
  return { $ref: `#/components/schemas/${schema.title}` };
}
