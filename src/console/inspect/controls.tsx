import type { VNode } from 'preact';
import type { Subject } from '../subjects.js';
import { Field, Select } from '../widgets.js';
import { type InspectDraft, isProtoText } from './draft.js';

/** No subject can have this name, since it holds a control character. */
const PASTED = '\u0001pasted';
const DETECT = ['', 'Detect'] as const;

interface Props {
  draft: InspectDraft;
  subjects: Subject[];
  onChange(changes: Partial<InspectDraft>): void;
}

export function Controls({ draft, subjects, onChange }: Props): VNode {
  const { schema, subject } = draft;
  const latest = subjects.find(({ name }) => name === subject)?.latest;
  const mayBeProtobuf = schema === undefined ? latest?.schemaType === 'PROTOBUF' : isProtoText(schema);

  function chooseSchema(choice: string): void {
    const isPasted = choice === PASTED;
    onChange({ subject: isPasted ? '' : choice, schema: isPasted ? '' : undefined, version: '', message: '' });
  }

  return (
    <div class="controls">
      <div class="wide">
        <Select
          label="Schema"
          value={schema === undefined ? subject : PASTED}
          options={[
            ['', 'Find it from the bytes'],
            [PASTED, 'Paste a schema…'],
            ...subjects.map(({ name }) => [name, name] as const),
          ]}
          onChange={chooseSchema}
        />
      </div>
      {schema !== undefined && (
        <textarea
          class="wide"
          aria-label="Schema text"
          placeholder="An Avro schema or a .proto file"
          spellcheck={false}
          value={schema}
          onInput={(event) => onChange({ schema: event.currentTarget.value })}
        />
      )}
      <Select
        label="Input"
        value={draft.notation}
        options={[DETECT, ['json', 'JSON'], ['hex', 'Hex'], ['base64', 'Base64']]}
        onChange={(notation) => onChange({ notation })}
      />
      <Select
        label="Framing"
        value={draft.framing}
        options={[
          DETECT,
          ['confluent', 'Confluent'],
          ['single-object', 'Single object'],
          ['glue', 'AWS Glue'],
          ['apicurio', 'Apicurio'],
          ['grpc', 'gRPC'],
          ['raw', 'Raw'],
        ]}
        onChange={(framing) => onChange({ framing })}
      />
      <Select
        label="Batch"
        value={draft.batch}
        options={[
          ['', 'No'],
          ['delimited', 'Delimited'],
        ]}
        onChange={(batch) => onChange({ batch })}
      />
      {(latest?.version ?? 1) > 1 && (
        <Field label="Version">
          <input
            type="number"
            min={1}
            placeholder="Latest"
            value={draft.version}
            onInput={(event) => onChange({ version: event.currentTarget.value })}
          />
        </Field>
      )}
      {mayBeProtobuf && (
        <Field label="Message name">
          <input
            type="text"
            placeholder="Detect"
            value={draft.message}
            onChange={(event) => onChange({ message: event.currentTarget.value })}
          />
        </Field>
      )}
    </div>
  );
}
