import type { VNode } from 'preact';
import { readNdjson, type Schemas, stringifyJson } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { formatCount, formatTime, fromBase64, shortened } from '../format.js';
import { useLoad } from '../hooks.js';
import { openInInspector } from '../inspect/draft.js';
import { Button, Empty, Failure, Table } from '../widgets.js';

const LIMIT = 100;

interface DeadLetter {
  rejectedAt: string;
  origin: Record<string, unknown>;
  reason: string;
  path?: string | null;
  payload: string;
}

async function firstLetters(name: string): Promise<DeadLetter[]> {
  const params = { path: { name } };
  const body = await dataOf(api.GET('/v1/datasets/{name}/dead-letters', { params, parseAs: 'stream' }));
  const letters: DeadLetter[] = [];
  for await (const letter of readNdjson<DeadLetter>(body)) if (letters.push(letter) === LIMIT) break;
  return letters;
}

function textOf({ payload }: DeadLetter): string | undefined {
  const text = new TextDecoder().decode(fromBase64(payload));
  return /[^\P{Cc}\t\r\n]|\uFFFD/u.test(text) ? undefined : text;
}

function inspectLetter(letter: DeadLetter, { subject = '', message = '', schema }: Schemas['Dataset']): void {
  const text = textOf(letter) ?? '';
  const input = /^\s*[[{]/.test(text) ? { text } : { text: letter.payload, notation: 'base64' };
  openInInspector({ ...input, subject, message, schema: subject ? undefined : stringifyJson(schema) });
}

export function DeadLetters({ dataset }: { dataset: Schemas['Dataset'] }): VNode {
  const { data, error } = useLoad(() => firstLetters(dataset.name), []);
  if (!data) return <Failure error={error} />;
  if (data.length === 0) {
    return (
      <Empty title="Nothing was rejected">
        <p>
          Under <code>mode=PERMISSIVE</code>, which streams use, a bad record is kept here with its reason.
        </p>
      </Empty>
    );
  }
  return (
    <>
      <Table
        header={['Reason and payload', 'Origin', 'Rejected', '']}
        items={data}
        cells={(letter) => [
          <span key="reason" class="prose">
            {letter.path && <strong>{letter.path}: </strong>}
            {letter.reason}
            <br />
            <code class="muted">{shortened(textOf(letter) ?? letter.payload)}</code>
          </span>,
          Object.values(letter.origin).join(' '),
          formatTime(letter.rejectedAt),
          <Button key="inspect" label="Inspect" onClick={() => inspectLetter(letter, dataset)} />,
        ]}
      />
      {dataset.deadLetters > LIMIT && (
        <p class="muted">
          These are the oldest {LIMIT} of {formatCount(dataset.deadLetters)}.
        </p>
      )}
    </>
  );
}
