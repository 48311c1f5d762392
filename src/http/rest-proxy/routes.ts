import { text } from '../openapi/shapes.js';
import { jsonReply, type MediaContent, type Route, routeGroup } from '../route.js';
import { failureOf, statusOf } from './errors.js';
import { produceV2, V2_FORMATS, V2_TYPE, v2TypeOf } from './v2.js';
import { produceV3, produceV3Batch } from './v3.js';

const JSON_TYPE = 'application/json';
const V3_URL = '/v3/clusters/:cluster/topics/:name/records';

const object = (type: string, description: string, example: unknown): MediaContent => ({
  [type]: { schema: { type: 'object', description }, example },
});

function errorsAs(type: string): Pick<Route, 'errorReply' | 'errorContent'> {
  return {
    errorContent: object(type, "REST Proxy's error.", { error_code: 40401, message: 'there is no such topic' }),
    errorReply(error) {
      const failure = failureOf(error);
      return jsonReply(failure, statusOf(failure), type);
    },
  };
}

const route = routeGroup({
  tag: 'REST Proxy',
  params: {
    name: text('A Kafka topic that the configuration allows, by its name or by a pattern.'),
    partition: text('The partition of the records that name none.'),
    cluster: text('Any text, which the reports repeat. The configuration chooses the cluster.'),
  },
  errors: ['topic_not_found', 'invalid_schema', 'limit_exceeded'],
});

const V2 = {
  ...errorsAs(V2_TYPE),
  description: 'The content type gives the format of the keys and values. If one record is bad, none is sent.',
  body: Object.assign(
    {},
    ...V2_FORMATS.map((format) =>
      object(v2TypeOf(format), '`records`, and for a format with schemas `value_schema` or `value_schema_id`.', {
        records: [{ value: 'aGk=' }],
      }),
    ),
  ),
  replies: {
    200: {
      description: 'The offset or the error of each record.',
      content: object(V2_TYPE, '`offsets`, `key_schema_id` and `value_schema_id`.', {
        offsets: [{ partition: 2, offset: 47, error_code: null, error: null }],
      }),
    },
  },
  handle: produceV2,
};

const RECORD = { value: { type: 'STRING', data: 'hi' } };
const REPORT = { cluster_id: 'main', topic_name: 'users', partition_id: 2, offset: 47 };

/** The produce routes of Confluent's REST Proxy. */
export const REST_PROXY_ROUTES: Route[] = [
  route('POST', '/topics/:name', 'write', { ...V2, operationId: 'produceV2', summary: 'Produce to a topic (v2)' }),
  route('POST', '/topics/:name/partitions/:partition', 'write', {
    ...V2,
    operationId: 'produceToPartitionV2',
    summary: 'Produce to a partition (v2)',
  }),
  route('POST', V3_URL, 'write', {
    ...errorsAs(JSON_TYPE),
    operationId: 'produceV3',
    summary: 'Produce records one after another (v3)',
    description:
      'Records may follow each other in one request. Each gets a report, in order, while the request goes on.',
    body: object(JSON_TYPE, '`partition_id`, `headers`, `key`, `value` and `timestamp`, all optional.', RECORD),
    replies: {
      200: {
        description: 'A report for each record.',
        content: object(JSON_TYPE, 'Its `error_code` is 200 for a success.', { error_code: 200, ...REPORT }),
      },
    },
    handle: produceV3,
  }),
  route('POST', `${V3_URL}::batch`, 'write', {
    ...errorsAs(JSON_TYPE),
    operationId: 'produceBatchV3',
    summary: 'Produce a batch of records (v3)',
    description: 'Takes up to ten records, each with an `id` that its report repeats.',
    body: object(JSON_TYPE, '`entries`.', { entries: [{ id: 'a', ...RECORD }] }),
    replies: {
      207: {
        description: 'A report for each entry.',
        content: object(JSON_TYPE, '`successes` and `failures`.', {
          successes: [{ id: 'a', ...REPORT }],
          failures: [],
        }),
      },
    },
    handle: produceV3Batch,
  }),
];
