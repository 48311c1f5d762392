import type { VNode } from 'preact';
import { CodeEditor } from '../code-editor.js';
import type { View } from '../route.js';
import { Select, TextField } from '../widgets.js';
import { changeSettings } from './draft.js';
import { type InspectOptionName, OPTION_NAMES, OPTIONS, type Option } from './options.js';

/** No subject can have this name, since it holds a control character. */
const PASTED = '\u0001pasted';
const MAIN_OPTIONS: InspectOptionName[] = ['framing', 'batch'];
const OTHER_OPTIONS = OPTION_NAMES.filter((name) => !MAIN_OPTIONS.includes(name));
const INPUTS = { '': 'Detect', json: 'JSON', csv: 'CSV', hex: 'Hex', base64: 'Base64' };

function chooseSchema(choice: string): void {
  const chosen = choice === PASTED ? { subject: '', schema: '' } : { subject: choice, schema: undefined };
  changeSettings({ ...chosen, version: '', id: '', message: '' });
}

/** Shows an option's control, and puts the cursor in it. */
export function focusOption(name: InspectOptionName): void {
  const control = document.getElementById(`option-${name}`);
  control?.closest('details')?.setAttribute('open', '');
  control?.focus();
}

export function Controls({ settings, subjects }: { settings: View; subjects: string[] }): VNode {
  const { schema, subject = '', input = '' } = settings;
  const names = new Set([...subjects, ...(subject ? [subject] : [])]);
  return (
    <div class="controls">
      <div class="wide">
        <Select
          label="Schema"
          value={schema === undefined ? subject : PASTED}
          options={[
            ['', 'Find it from the input'],
            [PASTED, 'Paste a schema…'],
            ...[...names].map((name) => [name, name] as const),
          ]}
          onChange={chooseSchema}
        />
      </div>
      {schema !== undefined && (
        <CodeEditor
          class="wide"
          label="Schema text"
          placeholder="An Avro schema, a .proto file or a JSON Schema"
          value={schema}
          onText={(schema) => changeSettings({ schema })}
        />
      )}
      <Select
        label="Input"
        value={input}
        options={Object.entries(INPUTS)}
        onChange={(input) => changeSettings({ input })}
      />
      {MAIN_OPTIONS.map((name) => (
        <OptionControl key={name} name={name} value={settings[name]} />
      ))}
    </div>
  );
}

/** Those that are set show while it is closed too. */
export function MoreOptions({ settings }: { settings: View }): VNode {
  return (
    <details class="more-options">
      <summary>
        More options
        {OTHER_OPTIONS.map(
          (name) => settings[name] && <span key={name} class="chip">{`${name}=${settings[name]}`}</span>,
        )}
      </summary>
      <div>
        {OTHER_OPTIONS.map((name) => (
          <OptionControl key={name} name={name} value={settings[name]} />
        ))}
      </div>
    </details>
  );
}

function OptionControl({ name, value = '' }: { name: InspectOptionName; value?: string }): VNode {
  const { label, otherwise, choices }: Option = OPTIONS[name];
  const shared = { id: `option-${name}`, label, value };
  const change = (value: string): void => changeSettings({ [name]: value });
  return choices ? (
    <Select {...shared} options={[['', otherwise], ...Object.entries(choices)]} onChange={change} />
  ) : (
    <TextField {...shared} placeholder={otherwise} onText={change} />
  );
}
