import { ANY_READER } from '../../base/access.js';
import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import { invalidOption, optionParser } from '../../gateway/options.js';
import { PUBLISH_OPTIONS, type StreamStatus } from '../../gateway/stream-contract.js';
import type { HttpCall } from '../call.js';
import { STREAM_DOCS } from '../openapi/streams.js';
import { jsonReply, onName, type Reply, type Route } from '../route.js';

const STREAM = '/v1/streams/:name';
const parsePublishOptions = optionParser(PUBLISH_OPTIONS);

export const STREAM_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/v1/streams',
    access: ANY_READER,
    doc: STREAM_DOCS.list,
    handle: (call, gateway) => jsonReply(visibleStreams(call, gateway)),
  },
  {
    method: 'GET',
    url: STREAM,
    access: onName('read'),
    doc: STREAM_DOCS.describe,
    handle: (call, gateway) => jsonReply(findStream(call, gateway)),
  },
  { method: 'POST', url: `${STREAM}/pause`, access: onName('admin'), doc: STREAM_DOCS.pause, handle: steer(true) },
  { method: 'POST', url: `${STREAM}/resume`, access: onName('admin'), doc: STREAM_DOCS.resume, handle: steer(false) },
  { method: 'POST', url: '/v1/topics/:name', access: onName('write'), doc: STREAM_DOCS.publish, handle: publish },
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

function steer(paused: boolean): Route['handle'] {
  return async (call, gateway) => {
    await gateway.streams.setPaused(findStream(call, gateway).name, paused);
    return jsonReply(findStream(call, gateway));
  };
}

async function publish(call: HttpCall, { topics }: Gateway): Promise<Reply> {
  const { header = [], ...query } = call.query;
  const options = parsePublishOptions(query);
  const headers = [header].flat().map((pair): [string, string] => {
    const [, name, value = ''] = /^([^=:\0]+)[=:](.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw invalidOption(`header must be NAME=VALUE, not ${quote(pair)}`);
    return [name, value];
  });
  const request = { ...options, headers, body: await call.body(), signal: call };
  const messages = await topics.publish(call.caller, call.param('name'), request);
  call.tally.records += messages.length;
  return jsonReply({ published: messages.length, messages });
}
