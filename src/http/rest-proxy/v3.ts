import { GatewayError, toGatewayError } from '../../base/errors.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { KafkaTopic, SendOutcome } from '../../gateway/stream-contract.js';
import type { HttpCall } from '../call.js';
import { jsonReply, type Reply } from '../route.js';
import { concatenatedObjects, wholeBody } from './body.js';
import { failureOf, PROXY_CODES, ProxyError } from './errors.js';
import { Fields } from './fields.js';
import { type EncodedRecord, encodeRecord, RECORD_FIELDS, type RecordFields } from './v3-record.js';

const SUCCESS = 200;
const MULTI_STATUS = 207;
const MAX_BATCH_ENTRIES = 10;
const MAX_ID_LENGTH = 80;
const NO_VALUE = { value: null };

interface Report {
  error_code: number;
}

/** Each record gets a report as soon as the broker has answered, while the client may go on sending. */
export function produceV3(call: HttpCall, gateway: Gateway): Reply {
  const topic = gateway.topics.kafkaTopic(call.param('name'));
  const lines = (reports: Report[]): Buffer =>
    Buffer.from(reports.map((each) => `${JSON.stringify(each)}\r\n`).join(''));

  async function* reports(): AsyncGenerator<Buffer> {
    let hasReported = false;
    try {
      for await (const texts of concatenatedObjects(call, gateway.limits)) {
        const records = texts.map((text) => () => Fields.parse(text, RECORD_FIELDS, 'the record'));
        yield lines(await produceEach(call, gateway, topic, records));
        hasReported = true;
      }
    } catch (error) {
      if (!hasReported || !(error instanceof GatewayError) || error.category === 'internal') throw error;
      // The status has gone out, so a last report says why the rest of the body was not read.
      yield lines([failureOf(error)]);
    }
    if (!hasReported) throw new ProxyError('the body is empty; expected a record', PROXY_CODES.emptyBody);
  }

  return { type: 'application/json', body: reports() };
}

export async function produceV3Batch(call: HttpCall, gateway: Gateway): Promise<Reply> {
  const topic = gateway.topics.kafkaTopic(call.param('name'));
  const body = await wholeBody(call, gateway.limits);
  if (body.length === 0) throw new ProxyError('the body is empty; expected entries', PROXY_CODES.emptyBody);
  const texts = Fields.parse(body, ['entries'], 'the body').list('entries');
  if (texts.length === 0 || texts.length > MAX_BATCH_ENTRIES) {
    throw new ProxyError(`expected 1 to ${MAX_BATCH_ENTRIES} entries, found ${texts.length}`, PROXY_CODES.badBatch);
  }
  const entries = texts.map((text, index) => new Fields(text, ['id', ...RECORD_FIELDS], `entry ${index}`));
  const ids = entries.map((entry) => (entry.json('id')?.toString().startsWith('"') && entry.string('id')) || '');
  if (ids.some((id, index) => id === '' || id.length > MAX_ID_LENGTH || ids.indexOf(id) < index)) {
    throw new ProxyError(
      `each entry needs an id of its own, a string of 1 to ${MAX_ID_LENGTH} characters`,
      PROXY_CODES.badBatch,
    );
  }
  const reports = await produceEach(
    call,
    gateway,
    topic,
    entries.map((entry) => () => entry),
  );
  const named = reports.map((report, index) => ({ id: ids[index], ...report }));
  const successes = named.flatMap(({ error_code, ...rest }) => (error_code === SUCCESS ? rest : []));
  return jsonReply({ successes, failures: named.filter(({ error_code }) => error_code !== SUCCESS) }, MULTI_STATUS);
}

/** A record that fails does not hold back the others. */
async function produceEach(
  call: HttpCall,
  gateway: Gateway,
  topic: KafkaTopic,
  records: readonly (() => RecordFields)[],
): Promise<Report[]> {
  const converted: (EncodedRecord | GatewayError)[] = [];
  for (const read of records) converted.push(await orRefusal(() => encodeRecord(call, gateway, topic, read())));
  const values = converted.map((each) =>
    each instanceof GatewayError
      ? NO_VALUE
      : { ...each.message, hasPrefix: each.report.value?.schema_id !== undefined },
  );
  const refusals = await orRefusal(() => topic.check(values));
  const encoded = converted.map((each, index) => {
    if (each instanceof GatewayError) return each;
    return refusals instanceof GatewayError ? refusals : (refusals.get(index) ?? each);
  });
  call.throwIfAborted();
  const messages = encoded.flatMap((each) => (each instanceof GatewayError ? [] : each.message));
  const outcomes = (await topic.send(messages)).values();
  const place = { cluster_id: call.param('cluster'), topic_name: topic.name };
  return encoded.map((record) => {
    if (record instanceof GatewayError) return failureOf(record);
    const outcome = outcomes.next().value as SendOutcome;
    if (outcome instanceof GatewayError) return failureOf(outcome);
    call.tally.records++;
    return { error_code: SUCCESS, ...place, partition_id: outcome.partition, offset: outcome.offset, ...record.report };
  });
}

async function orRefusal<Result>(work: () => Promise<Result>): Promise<Result | GatewayError> {
  try {
    return await work();
  } catch (error) {
    if (toGatewayError(error).category === 'internal') throw error;
    return error as GatewayError;
  }
}
