import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { formatBytes, fromBase64, hexOf } from '../format.js';
import { useLoad } from '../hooks.js';
import { prettyJson } from '../pretty-json.js';
import { linkTo } from '../route.js';
import { CopyButton, Empty, Tabs } from '../widgets.js';
import { SideBySide } from './side-by-side.js';

type Section = Schemas['ExplainedSection'];

const FORMATS = { avro: 'Avro', protobuf: 'Protobuf', json: 'JSON' };
const FRAMINGS = {
  confluent: 'Confluent framing',
  'confluent-guid': "Confluent's GUID prefix",
  'confluent-header': "Confluent's header",
  glue: 'AWS Glue framing',
  apicurio: 'Apicurio framing',
  'apicurio-header': "Apicurio's header",
  grpc: 'gRPC frame',
  'single-object': 'Single object',
  raw: 'Raw',
  container: 'Container',
};
const SIDES = ['Encoded', 'As typed'] as const;

interface Props {
  explanation: Schemas['Explanation'];
  encoded?: Schemas['Explanation'];
}

export function Result({ explanation, encoded }: Props): VNode {
  const [side, setSide] = useState<(typeof SIDES)[number]>('Encoded');
  const [choice, setChoice] = useState<{ sections: Section[]; index: number }>();
  const { sections, hasMore } = (side === 'Encoded' && encoded) || explanation;
  const firstRecord = sections.findIndex(({ kind }) => kind === 'record');
  const firstProblem = sections.findIndex(({ problem }) => problem);
  const index =
    choice?.sections === sections ? choice.index : Math.max(0, firstProblem < 0 ? firstRecord : firstProblem);
  const section = sections[index];
  if (section === undefined) {
    return (
      <Empty title="No records">
        <p>The input is a batch with nothing in it.</p>
      </Empty>
    );
  }

  const { format, framing, typeName, schemaId, problem, json } = section;
  const bytes = fromBase64(section.bytes);
  const facts = [format && FORMATS[format], framing && FRAMINGS[framing], typeName, formatBytes(bytes.length)];
  return (
    <section class="card stack" aria-label="Explanation">
      <div class="row">
        {encoded && <Tabs names={SIDES} current={side} onChange={setSide} />}
        {facts.map((fact) => fact && <span class="chip">{fact}</span>)}
        {schemaId !== undefined && <SchemaLink key={schemaId} id={schemaId} />}
        <span class="spacer" />
        {json !== undefined && <CopyButton label="Copy JSON" text={() => prettyJson(json)} />}
        {format !== 'json' && <CopyButton label="Copy hex" text={() => Array.from(bytes, hexOf).join('')} />}
        {format !== 'json' && <CopyButton label="Copy base64" text={() => section.bytes} />}
      </div>
      {sections.length > 1 && (
        <div class="row">
          <span class="muted">Record</span>
          <div class="tabs">
            {sections.map(({ kind, problem }, each) => (
              <button
                key={each}
                type="button"
                class={problem && 'failed'}
                aria-pressed={each === index}
                onClick={() => setChoice({ sections, index: each })}
              >
                {kind === 'file' ? 'File' : each - firstRecord}
                {problem && ' !'}
              </button>
            ))}
          </div>
          {hasMore && <span class="muted">and more</span>}
        </div>
      )}
      {problem && (
        <p class="notice bad" role="alert">
          <strong>
            {problem.offset === undefined ? 'Cannot be read' : `Byte ${problem.offset}`}
            {problem.path && `, in ${problem.path}`}:
          </strong>{' '}
          {problem.detail}
          {problem.code === 'schema_not_found' && ' If you have the schema, choose “Paste a schema…” above.'}
        </p>
      )}
      <SideBySide key={section} section={section} bytes={bytes} />
    </section>
  );
}

function SchemaLink({ id }: { id: number }): VNode {
  const { data } = useLoad(() => dataOf(api.GET('/schemas/ids/{id}/versions', { params: { path: { id } } })), [id]);
  const [first] = data ?? [];
  if (!first) return <span class="chip">schema {id}</span>;
  return (
    <a class="chip" href={linkTo('schemas', first.subject)}>
      {first.subject}, version {first.version}
    </a>
  );
}
