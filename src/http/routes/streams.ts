import { ANY_READER } from '../../base/access.js';
import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import { invalidOption } from '../../gateway/options.js';
import { PUBLISH_OPTIONS, type StreamStatus } from '../../gateway/stream-contract.js';
import type { HttpCall } from '../call.js';
import { TEXT_RECORDS } from '../openapi/convert.js';
import { listOf, okJson, text } from '../openapi/shapes.js';
import { PUBLISHED, STREAM, STREAM_EXAMPLE } from '../openapi/streams.js';
import { jsonReply, type Route, routeGroup } from '../route.js';

const STATUS = okJson('Its status.', STREAM, STREAM_EXAMPLE);
const HEADER_HELP = 'NAME=VALUE: a Kafka header, or a Pub/Sub attribute, of every message.';

const route = routeGroup({ tag: 'Streams', params: { name: text('Its name in the configuration file.') } });

export const STREAM_ROUTES: Route[] = [
  route('GET', '/v1/streams', ANY_READER, {
    operationId: 'listStreams',
    summary: 'List streams',
    description: 'Counts are those of the process that answers, and only rise: a rate is the difference of two.',
    replies: okJson('The streams that the caller may read.', listOf(STREAM, 'Streams.'), [STREAM_EXAMPLE]),
    handle: (call, gateway) => jsonReply(visibleStreams(call, gateway)),
  }),
  route('GET', '/v1/streams/:name', 'read', {
    operationId: 'getStream',
    summary: 'Show a stream',
    description: 'Its state, its lag and its counts.',
    replies: STATUS,
    errors: ['stream_not_found'],
    handle: (call, gateway) => jsonReply(findStream(call, gateway)),
  }),
  route('POST', '/v1/streams/:name/pause', 'admin', {
    operationId: 'pauseStream',
    summary: 'Pause a stream',
    description: 'Stores what was fetched, and takes no more. The pause holds on every replica, and across restarts.',
    replies: STATUS,
    errors: ['stream_not_found'],
    handle: setPaused(true),
  }),
  route('POST', '/v1/streams/:name/resume', 'admin', {
    operationId: 'resumeStream',
    summary: 'Resume a stream',
    description: 'Ends a pause, and starts a stream again that has failed.',
    replies: STATUS,
    errors: ['stream_not_found'],
    handle: setPaused(false),
  }),
  route('POST', '/v1/topics/:name', 'write', {
    operationId: 'publish',
    summary: 'Publish records to Kafka or Pub/Sub',
    description:
      'Makes one message of each record, and replies once the broker has acknowledged them all. If one record is bad, none is sent.',
    query: { ...PUBLISH_OPTIONS, header: { type: 'list', description: HEADER_HELP } },
    body: TEXT_RECORDS,
    replies: okJson('The broker has them all.', PUBLISHED, { published: 1, messages: [{ partition: 2, offset: 47 }] }),
    errors: ['type_mismatch', 'topic_not_found', 'broker_refused', 'limit_exceeded', 'broker_unavailable'],
    async handle(call, { topics }, { header = [], ...options }) {
      const request = { ...options, headers: header.map(parseHeader), body: await call.body(), signal: call };
      const messages = await topics.publish(call.caller, call.param('name'), request);
      call.tally.records += messages.length;
      return jsonReply({ published: messages.length, messages });
    },
  }),
];

function visibleStreams({ caller }: HttpCall, { streams }: Gateway): StreamStatus[] {
  const visible = streams.list().filter(({ name }) => caller.may('read', name));
  return visible.map((stream) => {
    const { error, dataset } = stream;
    if (!error || caller.may('read', dataset)) return stream;
    // The detail and the path quote a record.
    return { ...stream, error: { code: error.code, detail: 'only those who may read its dataset see the cause' } };
  });
}

function findStream(call: HttpCall, gateway: Gateway): StreamStatus {
  const wanted = call.param('name');
  const streams = visibleStreams(call, gateway);
  const stream = streams.find(({ name }) => name === wanted);
  if (stream) return stream;
  const names = streams.map(({ name }) => name);
  throw new GatewayError('stream_not_found', `there is no stream ${quote(wanted)}${didYouMean(wanted, names)}`);
}

function setPaused(paused: boolean): Route['handle'] {
  return async (call, gateway) => {
    await gateway.streams.setPaused(findStream(call, gateway).name, paused);
    return jsonReply(findStream(call, gateway));
  };
}

function parseHeader(pair: string): [name: string, value: string] {
  const [, name, value = ''] = /^([^=:\0]+)[=:](.*)$/s.exec(pair) ?? [];
  if (name === undefined) throw invalidOption(`header must be NAME=VALUE, not ${quote(pair)}`);
  return [name, value];
}
