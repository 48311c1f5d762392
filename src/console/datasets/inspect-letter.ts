import { type Schemas, stringifyJson } from '../../client/index.js';
import { toBase64 } from '../../client/json.js';
import { api, dataOf } from '../api.js';
import { fromBase64, printableText } from '../format.js';
import { openInInspector } from '../inspect/draft.js';

export interface ListedLetter {
  rejectedAt: string;
  origin: Record<string, unknown>;
  reason: string;
  path: string | null;
  payload: string;
  /** Null for those that version 0.1.0 or the command line wrote. */
  reading: string | null;
}

/** Opens a dead letter in Inspect, with the schema and the options that it was read by. */
export async function inspectLetter({ payload, reading }: ListedLetter, dataset: Schemas['Dataset']): Promise<void> {
  const params = { path: { name: dataset.name }, query: { id: reading ?? '' } };
  const { options, header }: Schemas['Reading'] = reading
    ? await dataOf(api.GET('/v1/datasets/{name}/dead-letters/reading', { params }))
    : { options: {} };
  const above = new TextEncoder().encode(header === undefined ? '' : `${header}\n`);
  const bytes = new Uint8Array([...above, ...fromBase64(payload)]);
  const text = printableText(bytes);
  const { subject, message } = dataset;
  const declared = subject ? { subject, message } : { schema: stringifyJson(dataset.schema) };
  const { from = /^\s*[[{]/.test(text ?? '') ? 'json' : undefined, ...rest } = options;
  const isNamed = ['subject', 'id', 'schema'].some((name) => name in options);
  const settings = { ...(!isNamed && declared), ...rest };
  if (text !== undefined && (from === 'json' || from === 'csv')) openInInspector(text, { ...settings, input: from });
  // A framed JSON message is bytes to the page, and its prefix says what it is.
  else openInInspector(toBase64(bytes), { ...settings, input: 'base64', from: isFramed(bytes) ? undefined : from });
}

function isFramed([magic = -1]: Uint8Array): boolean {
  return magic === 0 || magic === 1;
}
