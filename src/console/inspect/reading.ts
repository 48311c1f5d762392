/** What the gateway makes of the first records of an input, and the choice between two ways to read them. */
import type { Schemas } from '../../client/index.js';
import { api, dataOf, unlessMissing } from '../api.js';
import { fromBase64 } from '../format.js';
import type { Note } from './pasted.js';
import { type ApiRequest, changed, send } from './request.js';

/** Registries that count from 1 stay below this. Ids that are taken from a schema's text do not. */
const MAX_COUNTED_ID = 2 ** 24;
const DOUBT = 'These bytes start as a framed message does, but a raw record can start so too.';

export type ExplainedSection = Schemas['ExplainedSection'];

export interface Explained {
  request: ApiRequest;
  sections: ExplainedSection[];
  hasMore: boolean;
  notes?: Note[];
}

export async function explain(request: ApiRequest, signal: AbortSignal): Promise<Explained> {
  return { request, ...(await (await send(request, signal)).json()) };
}

export function isClean({ sections }: Explained): boolean {
  return !sections.some(({ problem }) => problem);
}

/** Whether no schema is known for the bytes, but all of them read as Protobuf's fields. */
export function isSchemaless({ problem, parts }: ExplainedSection): boolean {
  return problem?.code === 'bad_framing' && parts[0]?.role === 'unknown';
}

/** Raw Avro can start as a framed message does. So under a chosen schema both are tried, and a doubt is told. */
export async function likeliestReading(request: ApiRequest, signal: AbortSignal): Promise<Explained> {
  const { framing, schema, batch } = request.query;
  const usual = await explain(request, signal);
  // The gateway takes a pasted schema to mean raw, and a subject to mean framed, unless the bytes leave no doubt.
  const shown = usual.sections[0]?.framing;
  if (framing || batch === 'concatenated' || shown === 'container' || (schema && shown !== 'raw')) return usual;
  const other = await explain(changed(request, { framing: schema ? 'confluent' : 'raw' }), signal);
  const [framed, raw] = schema ? [other, usual] : [usual, other];
  const [first] = framed.sections;
  if (!first || (first.framing ?? 'raw') === 'raw') return raw;

  const isCutShort = first.problem?.code === 'truncated_input';
  const signs = [isCutShort, !isClean(raw), first.schemaId !== undefined || (await hasLikelyId(first))];
  const isFramed = isClean(framed) || signs.filter(Boolean).length >= 2;
  const [chosen, rival] = isFramed ? [framed, raw] : [raw, framed];
  if (!isClean(rival) && (!schema || isClean(chosen))) return chosen;
  const offer = {
    label: isFramed ? 'Read as raw' : 'Read as framed',
    settings: { framing: isFramed ? 'raw' : 'confluent' },
  };
  return { ...chosen, notes: [{ text: DOUBT, offer }] };
}

async function hasLikelyId({ framing, bytes }: ExplainedSection): Promise<boolean> {
  const message = fromBase64(bytes);
  const id = framing === 'confluent' && message.length >= 5 ? new DataView(message.buffer).getInt32(1) : 0;
  if (id < MAX_COUNTED_ID) return id > 0;
  return (await unlessMissing(dataOf(api.GET('/schemas/ids/{id}', { params: { path: { id } } })))) !== undefined;
}
