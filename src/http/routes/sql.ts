import { ANY_READER } from '../../base/access.js';
import { rowFile, rowOutput } from '../../gateway/datasets/row-file.js';
import { SQL_OPTIONS } from '../../gateway/sql/options.js';
import { ROWS } from '../openapi/datasets.js';
import { describeOptions, json, object, ok } from '../openapi/shapes.js';
import { type Route, routeGroup } from '../route.js';

const MEMBERS = Object.entries(describeOptions(SQL_OPTIONS)).map(([name, of]) => [
  name === 'query' ? name : `${name}?`,
  of,
]);

export const SQL_ROUTES: Route[] = [
  routeGroup({ tag: 'Datasets' })('POST', '/v1/sql', ANY_READER, {
    operationId: 'runSql',
    summary: 'Run SQL',
    description:
      'Tables are the datasets that the caller may read, all at one instant, pending records included. `CREATE TABLE` needs the write scope over its name. A failure after the first byte breaks the connection, so a reply that ends normally is whole.',
    query: SQL_OPTIONS,
    body: json(object('SqlRequest', Object.fromEntries(MEMBERS)), { query: 'SELECT 1 + 1 AS two' }),
    hasOptionsInBody: true,
    replies: ok('The rows. `CREATE TABLE` gives one, with `created` and `written`.', ROWS),
    errors: [
      'malformed_json',
      'invalid_query',
      'invalid_value',
      'missing_driver',
      'limit_exceeded',
      'schema_mismatch',
      'dataset_not_found',
      'dataset_exists',
      'data_loss',
      'store_mismatch',
      'storage_unavailable',
    ],
    handle(call, { sql }, options) {
      const output = rowOutput(options);
      return {
        type: output.contentType,
        body: sql.run(options, call, (rows, encoding) => rowFile(rows, output, encoding)),
      };
    },
  }),
];
