/** From the controls of the Inspect page to what its input says. */
import type { Schemas } from '../../client/index.js';
import { ApiError, api, dataOf } from '../api.js';
import { formatBytes, fromHex } from '../format.js';
import { prettyJson } from '../pretty-json.js';
import type { View } from '../route.js';
import type { InspectDraft } from './draft.js';
import { NO_BATCH, optionsIn } from './options.js';
import { type Note, type PastedNotation, readPasted } from './pasted.js';
import { type Explained, type ExplainedSection, explain, isClean, isSchemaless, likeliestReading } from './reading.js';
import { type ApiRequest, changed, MAX_UPLOAD_BYTES, send } from './request.js';

const TEXT_FORMATS = { json: /\.json(\.gz)?$/i, ndjson: /\.(ndjson|jsonl)(\.gz)?$/i, csv: /\.[ct]sv(\.gz)?$/i };
const NO_NAMES: View = { subject: undefined, version: undefined, id: undefined, schema: undefined, message: undefined };

/** What converting all of the input found. */
interface Totals {
  /** Absent when the input could not be read to its end. */
  records?: number;
  rejected: number;
  /** The first of the records that are bad. */
  bad: number[];
  failure?: string;
  /** For text that converts: each record as a message, in hex. */
  messages?: string[];
}

export interface Inspection extends Explained {
  /** Gives what the page shows. */
  command: ApiRequest;
  totals: Totals;
  inferredSchema?: string;
}

export async function sampleText({ subject, version, schema, message }: View): Promise<string> {
  const query = { subject, version, schema, message } as never;
  return prettyJson(await dataOf(api.GET('/v1/sample', { params: { query }, parseAs: 'text' })));
}

export async function inspect(draft: InspectDraft, signal: AbortSignal): Promise<Inspection | undefined> {
  if (!draft.file && draft.text.trim() === '') return undefined;
  const { request, notes } = await requestOf(draft);
  const isText = Object.hasOwn(TEXT_FORMATS, request.query.from ?? '');
  const inspection = await (isText ? inspectText : inspectBytes)(request, signal);
  return { ...inspection, notes: [...notes, ...(inspection.notes ?? [])] };
}

/** One record as it came and, if it came as text, as the message that it becomes. */
export async function loadRecord(
  { request, sections, command, totals }: Inspection,
  record: number,
  signal: AbortSignal,
): Promise<{ section?: ExplainedSection; encoded?: ExplainedSection }> {
  const isIt = (section: ExplainedSection): boolean => section.record === record;
  const later = (): Promise<Explained> => explain(changed(request, { skip: String(record), limit: '1' }), signal);
  const section = sections.find(isIt) ?? (await later()).sections.find(isIt);
  const message = totals.messages?.[record];
  if (message === undefined) return { section };
  const { subject, version, id, schema, message: name, json, to, framing } = command.query;
  const query = { subject, version, id, schema, message: name, json, from: to, framing };
  return { section, encoded: (await explain({ ...request, query, body: fromHex(message) }, signal)).sections[0] };
}

/** By its name, or else by a start that can only be JSON. */
async function textFormatOf(file: File): Promise<string | undefined> {
  const named = Object.entries(TEXT_FORMATS).find(([, ending]) => ending.test(file.name))?.[0];
  return named ?? (/^\s*(?:\[\s*)?\{\s*"/.test(await file.slice(0, 64).text()) ? 'json' : undefined);
}

async function requestOf({ file, text, settings }: InspectDraft): Promise<{ request: ApiRequest; notes: Note[] }> {
  const { input, subject, schema } = settings;
  const { batch, ...options } = optionsIn(settings);
  const requestFor = (body: ApiRequest['body'], from?: string, lines?: string): ApiRequest => ({
    route: '/v1/explain',
    query: {
      subject,
      schema: schema?.trim() ? schema : undefined,
      from,
      ...options,
      batch: batch === NO_BATCH ? undefined : (batch ?? lines),
    },
    body,
  });
  if (file) {
    const text = `Only the first ${formatBytes(MAX_UPLOAD_BYTES)} are read here. The curl command reads all of the file.`;
    const isLines = input === 'hex' || input === 'base64';
    const request = isLines
      ? requestFor(file, undefined, input)
      : requestFor(file, input ?? (await textFormatOf(file)));
    return { request, notes: file.size > MAX_UPLOAD_BYTES ? [{ text }] : [] };
  }
  const { notation, bytes, isLines, notes } = readPasted(text, input as PastedNotation | undefined, batch);
  const isText = notation === 'json' || notation === 'csv';
  return { request: requestFor(bytes, isText ? notation : undefined, isLines ? notation : undefined), notes };
}

function isNamed({ query }: ApiRequest): boolean {
  return Object.keys(NO_NAMES).some((name) => query[name]);
}

async function inspectText(given: ApiRequest, signal: AbortSignal): Promise<Inspection> {
  const inference: ApiRequest = {
    ...given,
    route: '/v1/infer',
    query: optionsIn(given.query, (option) => option.isForInference),
  };
  const inferredSchema = isNamed(given) ? undefined : await (await send(inference, signal)).text();
  const { schema = inferredSchema, framing = schema ? 'raw' : 'confluent' } = given.query;
  // Text has no framing of its own, so the chosen one is that of the messages that it becomes.
  const reading = await explain(changed(given, { schema, framing: undefined }), signal);
  const to = reading.sections.find(({ schemaFormat }) => schemaFormat)?.schemaFormat;
  const output = to === undefined || (to === 'json' && framing === 'raw') ? {} : { to, framing, batch: 'hex' };
  const command = changed(reading.request, output, '/v1/convert');
  return { ...reading, inferredSchema, command, totals: await totalsOf(reading, command, signal) };
}

async function inspectBytes(request: ApiRequest, signal: AbortSignal): Promise<Inspection> {
  let reading = await (isNamed(request) ? likeliestReading : explain)(request, signal);
  if (isNamed(request) && reading.sections[0]?.framing === 'container') {
    const notes = [{ text: 'A container file holds its own schema, so the chosen one is not used.' }];
    reading = { ...(await explain(changed(request, NO_NAMES), signal)), notes };
  }
  // Without a schema there is nothing to convert to.
  if (reading.sections.length > 0 && reading.sections.every(isSchemaless)) {
    const records = reading.hasMore ? undefined : reading.sections.length;
    return { ...reading, command: reading.request, totals: { records, rejected: 0, bad: [] } };
  }
  const command = changed(reading.request, {}, '/v1/convert');
  return { ...reading, command, totals: await totalsOf(reading, command, signal) };
}

/** An explanation covers the first records. The rest are checked by the conversion that the command makes. */
async function totalsOf(reading: Explained, command: ApiRequest, signal: AbortSignal): Promise<Totals> {
  const { sections, hasMore } = reading;
  const records = sections.filter(({ kind }) => kind === 'record');
  const bad = records.flatMap(({ record = 0, problem }) => (problem ? record : []));
  const seen = { records: hasMore ? undefined : records.length, rejected: bad.length, bad };
  const isEncoded = command.query.to !== undefined;
  const isCut = command.body instanceof File && command.body.size > MAX_UPLOAD_BYTES;
  if (isCut || !(hasMore || (isEncoded && isClean(reading)))) return seen;
  try {
    const reply = await send(changed(command, { mode: 'PERMISSIVE' }), signal);
    const rejected = Number(reply.headers.get('serdegate-rejected'));
    const problems: Schemas['Problem'][] = JSON.parse(reply.headers.get('serdegate-problems') ?? '[]');
    const messages = isEncoded && rejected === 0 ? (await reply.text()).split('\n').slice(0, -1) : undefined;
    if (!messages) await reply.body?.cancel();
    const records = Number(reply.headers.get('serdegate-records')) + rejected;
    const failure = isClean(reading) && !hasMore ? problems[0]?.detail : undefined;
    return { records, rejected, bad: problems.flatMap(({ record }) => record ?? []), messages, failure };
  } catch (error) {
    if (!(error instanceof ApiError) || error.isOutage) throw error;
    return { ...seen, bad: [...new Set([bad, error.record ?? []].flat())], failure: error.message };
  }
}
