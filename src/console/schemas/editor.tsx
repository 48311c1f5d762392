import type { VNode } from 'preact';
import { CodeEditor } from '../code-editor.js';
import { useDraft } from '../drafts.js';
import { useAction } from '../hooks.js';
import { refresh } from '../load.js';
import { prettyJson } from '../pretty-json.js';
import { go } from '../route.js';
import { TYPE_NAMES, type Version } from '../subjects.js';
import { Button, Failure, Select, TextField } from '../widgets.js';
import { Diff } from './diff.js';
import { type CheckedDraft, propose, register, type SchemaDraft } from './proposal.js';
import { importsOf, References } from './references.js';

interface Props {
  /** Absent for a new subject. */
  latest?: Version;
  subjects: string[];
}

/** `isOvertaken`: it replaces a proposal that another version got in ahead of. */
type Checked = CheckedDraft & { isOvertaken?: boolean };

function draftFrom(version: Version | undefined): SchemaDraft {
  const { subject = '', schemaType = 'AVRO', schema = '', references = [] } = version ?? {};
  const pinned = references.map((reference) => ({ ...reference, version: String(reference.version) }));
  return { subject, schemaType, schema: prettyJson(schema), references: pinned };
}

/** A schema is registered only after the user has seen what that will do. */
export function Editor({ latest, subjects }: Props): VNode {
  const [typed, keep] = useDraft<SchemaDraft>(`schema ${latest?.subject ?? ''}`);
  const action = useAction<Checked | undefined>();
  const form = typed ?? draftFrom(latest);
  const { subject, schemaType, schema } = form;
  const isProto = schemaType === 'PROTOBUF';
  const references = isProto ? importsOf(schema, form.references, subjects) : form.references;
  const proposal = action.result;
  const check = (): Promise<CheckedDraft> => propose({ ...form, references });

  function change(changes: Partial<SchemaDraft> | undefined): void {
    keep(changes && { ...form, ...changes });
    action.reset();
  }

  async function accept(proposal: CheckedDraft): Promise<Checked | undefined> {
    if (!(await register(proposal))) return { ...(await check()), isOvertaken: true };
    keep(undefined);
    go('schemas', { name: proposal.subject });
    refresh();
    return undefined;
  }

  return (
    <div class="stack">
      {!latest && (
        <div class="row">
          <TextField
            label="Subject"
            placeholder="orders-value"
            value={subject}
            onText={(subject) => change({ subject })}
          />
          <Select
            label="Format"
            value={schemaType}
            options={Object.entries(TYPE_NAMES)}
            onChange={(schemaType) => change({ schemaType, references: [] })}
          />
        </div>
      )}
      <CodeEditor label="Schema text" class="tall" value={schema} onText={(schema) => change({ schema })} />
      <References
        references={references}
        areImports={isProto}
        subjects={subjects}
        onChange={(references) => change({ references })}
      />
      <div class="row">
        <Button
          label={action.isBusy ? 'Checking…' : 'Check compatibility'}
          disabled={!subject.trim() || !schema.trim()}
          onClick={() => action.run(check)}
        />
        <Button
          label="Register"
          class="primary"
          disabled={!proposal?.isCompatible || proposal.same !== undefined}
          onClick={() => proposal && action.run(() => accept(proposal))}
        />
        <span class="spacer" />
        {!isProto && subjects.length > 0 && (
          <Button
            label="Add a reference"
            class="quiet"
            onClick={() => change({ references: [...references, { name: '', subject: '', version: '' }] })}
          />
        )}
        {typed && <Button label="Discard the draft" class="quiet" onClick={() => change(undefined)} />}
      </div>
      <Failure error={action.error} />
      {proposal?.isOvertaken && (
        <p class="notice warn">The subject changed meanwhile, so nothing was registered. This is the new verdict.</p>
      )}
      {proposal && <Verdict proposal={proposal} />}
      {proposal?.latest && <Diff before={proposal.latest.schema} after={schema} />}
    </div>
  );
}

function Verdict({ proposal: { subject, latest, same, isCompatible, reasons } }: { proposal: CheckedDraft }): VNode {
  if (same) {
    return (
      <p class="notice warn" role="status">
        <strong>Already registered.</strong> This is version {same.version} of “{subject}”. Registering it would change
        nothing, and version {latest?.version} would stay the latest.
      </p>
    );
  }
  const standing = latest ? `“${subject}” exists, and its latest version is ${latest.version}.` : '';
  const effect = latest ? 'This will become its next version.' : `This will start the new subject “${subject}”.`;
  return (
    <div class={`notice ${isCompatible ? 'good' : 'bad'}`} role="status">
      <strong>{isCompatible ? 'Compatible.' : 'Not compatible.'}</strong> {standing} {isCompatible && effect}
      <ul>
        {reasons.map((reason) => (
          <li key={reason}>{reason}</li>
        ))}
      </ul>
    </div>
  );
}
