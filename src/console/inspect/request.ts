/** From the controls of the Inspect page to calls of the API. */
import type { paths, Schemas } from '../../client/index.js';
import { toBase64 } from '../../client/json.js';
import { api, apiKey, dataOf } from '../api.js';
import { shellWord } from '../format.js';
import { prettyJson } from '../pretty-json.js';
import { loadVersion } from '../subjects.js';
import { type InspectDraft, isProtoText } from './draft.js';
import { type PastedNotation, readPasted } from './pasted.js';

/** Only a file's first records are explained, so the rest of a large one stays where it is. */
const MAX_UPLOAD_BYTES = 32 * 1024 * 1024;
const SELF_DESCRIBING = /^(?:\0|\xc3\cA|Obj\cA)/;

type Query = NonNullable<paths['/v1/explain']['post']['parameters']['query']>;

export interface Inspection {
  /** Of the input as it came. */
  explanation?: Schemas['Explanation'];
  /** For JSON that converts: of the bytes that it becomes. */
  encoded?: Schemas['Explanation'];
  /** The input is text, which cannot say what its schema is. */
  needsSchema?: boolean;
  curl?: string;
}

interface Input {
  bytes: Uint8Array<ArrayBuffer>;
  text?: 'json' | 'csv';
  batch?: Query['batch'];
  /** For curl: what comes before it in the pipe, and its flag for the body. */
  shell: [before: string, flag: string];
}

function schemaQuery({ subject, version, schema, message }: Partial<InspectDraft>): Query {
  const registered = { subject: subject || undefined, version: (subject && Number(version)) || undefined };
  return { ...(schema?.trim() ? { schema } : registered), message: message?.trim() || undefined };
}

export async function sampleText(draft: Partial<InspectDraft>): Promise<string> {
  const query = schemaQuery(draft);
  return prettyJson(await dataOf(api.GET('/v1/sample', { params: { query }, parseAs: 'text' })));
}

async function inputOf({ file, text, notation, batch }: InspectDraft): Promise<Input> {
  const chosenBatch = (batch || undefined) as Query['batch'];
  if (file) {
    const bytes = new Uint8Array(await file.slice(0, MAX_UPLOAD_BYTES).arrayBuffer());
    const kind = /\.(nd)?jsonl?$/i.test(file.name) ? 'json' : /\.[ct]sv$/i.test(file.name) ? 'csv' : undefined;
    return { bytes, text: kind, batch: chosenBatch, shell: ['', `--data-binary ${shellWord(`@${file.name}`)}`] };
  }
  const pasted = readPasted(text, (notation || undefined) as PastedNotation | undefined);
  const { bytes } = pasted;
  const asText: Input['shell'] = ['', `--data-raw ${shellWord(new TextDecoder().decode(bytes))}`];
  if (pasted.notation === 'json') return { bytes, text: 'json', shell: asText };
  if (pasted.isLines) return { bytes, batch: pasted.notation, shell: asText };
  return { bytes, batch: chosenBatch, shell: [`echo ${toBase64(bytes)} | base64 -d | `, '--data-binary @-'] };
}

function explain(query: Query, body: Uint8Array | string): Promise<Schemas['Explanation']> {
  return dataOf(api.POST('/v1/explain', { params: { query }, body }));
}

export async function inspect(draft: InspectDraft): Promise<Inspection> {
  if (!draft.file && draft.text.trim() === '') return {};
  const input = await inputOf(draft);
  const names = schemaQuery(draft);
  const isNamed = Object.values(names).some(Boolean);
  const framing = (draft.framing || undefined) as Query['framing'];
  if (input.text) return isNamed ? inspectText(input, names, framing) : { needsSchema: true };

  const attempt = async (framing: Query['framing']): Promise<Inspection> => {
    const query: Query = { ...names, framing, batch: input.batch };
    return { explanation: await explain(query, input.bytes), curl: curlFor('convert', query, input) };
  };
  if (framing || !isNamed) return attempt(framing);
  const head = String.fromCharCode(...input.bytes.subarray(0, 4));
  if (!input.batch && !SELF_DESCRIBING.test(head)) return attempt('raw');
  const usual = await attempt(undefined);
  if (isClean(usual) || !(input.batch || head.startsWith('\0'))) return usual;
  // Raw Avro may start with a zero too. The gateway takes a pasted schema to mean raw, and a subject to mean framed.
  const other = await attempt(names.schema ? 'confluent' : 'raw');
  return isClean(other) ? other : usual;
}

function isClean({ explanation }: Inspection): boolean {
  return !explanation?.sections.some(({ problem }) => problem);
}

async function inspectText(input: Input, names: Query, chosen: Query['framing']): Promise<Inspection> {
  const query: Query = { ...names, from: input.text };
  const explanation = await explain(query, input.bytes);
  const { sections, hasMore } = explanation;
  const to = await formatOf(names);
  const batch = sections.length === 1 && input.text === 'json' ? undefined : 'delimited';
  const framing = chosen ?? (names.schema ? 'raw' : 'confluent');
  // JSON output is a message only when a framing is asked for.
  const command =
    to === 'json'
      ? curlFor('convert', { ...query, to, framing, batch }, input)
      : curlFor(`to_${to}`, { ...query, framing: chosen, batch }, input);
  const curl = `${command} -o message.bin`;
  if (hasMore || !isClean({ explanation }) || (to === 'json' && framing === 'raw')) return { explanation, curl };

  // As a batch, one record and an array of one give the same bytes.
  const encoding = { ...query, to, framing, batch: 'base64' } as const;
  const lines = await dataOf(
    api.POST('/v1/convert', { params: { query: encoding }, body: input.bytes, parseAs: 'text' }),
  );
  return { explanation, encoded: await explain({ ...names, from: to, framing, batch: 'base64' }, lines), curl };
}

async function formatOf({ schema, subject, version = 'latest' }: Query): Promise<'avro' | 'protobuf' | 'json'> {
  if (schema !== undefined) return isProtoText(schema) ? 'protobuf' : 'avro';
  const type = subject === undefined ? 'PROTOBUF' : (await loadVersion(subject, String(version))).schemaType;
  return type === 'PROTOBUF' ? 'protobuf' : type === 'JSON' ? 'json' : 'avro';
}

/** The key itself stays out of the clipboard. */
function curlFor(route: string, query: Query & { to?: string }, { shell: [before, body] }: Input): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  const url = `${location.origin}/v1/${route}${given.length > 0 ? '?' : ''}${new URLSearchParams(given)}`;
  const key = apiKey() ? ' -H "Authorization: Bearer $API_KEY"' : '';
  return `${before}curl ${shellWord(url)}${key} ${body}`;
}
