import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, dataOf } from '../api.js';
import { formatBytes, fromBase64, hexOf } from '../format.js';
import { useLoad } from '../load.js';
import { prettyJson } from '../pretty-json.js';
import { linkTo } from '../route.js';
import { CopyButton, Tabs } from '../widgets.js';
import { FORMATS, FRAMINGS } from './options.js';
import { Problem } from './problem.js';
import { type ExplainedSection, isSchemaless } from './reading.js';
import { SideBySide } from './side-by-side.js';

const SIDES = ['Encoded', 'As JSON'] as const;
const FRAMING_NAMES: Record<string, string> = { ...FRAMINGS, container: 'Container' };

/** One record, or a file's header. Text also has the message that it is `encoded` as. */
export function SectionView({ given, encoded }: { given: ExplainedSection; encoded?: ExplainedSection }): VNode {
  const [side, setSide] = useState<(typeof SIDES)[number]>('Encoded');
  const shown = (side === 'Encoded' && encoded) || given;
  const hasNoSchema = isSchemaless(shown);
  const section: ExplainedSection = hasNoSchema ? { ...shown, format: 'protobuf', problem: undefined } : shown;
  const { format, schemaFormat, framing, typeName, schemaId, problem, json } = section;
  const bytes = fromBase64(section.bytes);
  const isText = format === 'csv' || (format === 'json' && framing === undefined);
  const facts = [
    format && FORMATS[format],
    schemaFormat === 'json' && 'JSON Schema',
    framing && FRAMING_NAMES[framing],
    typeName,
    formatBytes(bytes.length),
  ];
  return (
    <>
      <div class="row">
        {encoded && <Tabs names={SIDES} current={side} onChange={setSide} />}
        {facts.map((fact) => fact && <span class="chip">{fact}</span>)}
        {schemaId !== undefined && <SchemaLink key={schemaId} id={schemaId} />}
        <span class="spacer" />
        {json !== undefined && <CopyButton label="Copy JSON" text={() => prettyJson(json)} />}
        {!isText && <CopyButton label="Copy hex" text={() => Array.from(bytes, hexOf).join('')} />}
        {!isText && <CopyButton label="Copy base64" text={() => section.bytes} />}
      </div>
      {hasNoSchema && (
        <p class="notice">
          The bytes name no schema, but they read as Protobuf. Choose a schema to see the names and types of the fields.
        </p>
      )}
      {problem && (
        <Problem detail={problem.detail}>
          <strong>
            {problem.offset === undefined ? 'Cannot be read' : `Byte ${problem.offset}`}
            {problem.path && `, in ${problem.path}`}:{' '}
          </strong>
        </Problem>
      )}
      {problem?.code === 'schema_not_found' && (
        <p class="muted">If you have the schema, choose “Paste a schema…” above.</p>
      )}
      <SideBySide key={shown} section={section} bytes={bytes} />
    </>
  );
}

function SchemaLink({ id }: { id: number }): VNode {
  const { data } = useLoad(() => dataOf(api.GET('/schemas/ids/{id}/versions', { params: { path: { id } } })), [id]);
  const [first] = data ?? [];
  if (!first) return <span class="chip">schema {id}</span>;
  return (
    <a class="chip" href={linkTo('schemas', { name: first.subject, version: String(first.version) })}>
      {first.subject}, version {first.version}
    </a>
  );
}
