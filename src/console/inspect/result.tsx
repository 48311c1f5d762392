import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted, formatCount } from '../format.js';
import { Await, useLoad } from '../load.js';
import { prettyJson } from '../pretty-json.js';
import { Button, Code, CopyButton, Empty } from '../widgets.js';
import { changeSettings } from './draft.js';
import { type Inspection, loadRecord } from './inspection.js';
import { Problem } from './problem.js';
import { SectionView } from './section.js';

/** The place of a file's own section, before its records. */
const FILE = -1;

export function Result({ inspection }: { inspection: Inspection }): VNode {
  const { sections, notes = [], totals, inferredSchema } = inspection;
  const [choice, setChoice] = useState<{ inspection: Inspection; record: number }>();
  const file = sections.find(({ kind }) => kind === 'file');
  const firstShown = totals.bad[0] ?? (file && (file.problem || totals.records === 0) ? FILE : 0);
  const record = choice?.inspection === inspection ? choice.record : firstShown;
  const loaded = useLoad(
    async (signal) => (record === FILE ? { section: file } : loadRecord(inspection, record, signal)),
    [inspection, record],
  );
  const choose = (record: number): void => setChoice({ inspection, record });

  return (
    <section class="card stack" aria-label="Explanation">
      {notes.map(({ text, offer }) => (
        <p key={text} class="notice warn row">
          <span>{text}</span>
          {offer && <Button label={offer.label} onClick={() => changeSettings(offer.settings)} />}
        </p>
      ))}
      {inferredSchema !== undefined && <InferredSchema text={prettyJson(inferredSchema)} />}
      {(file || totals.records !== 1) && (
        <div class="row">
          {file && <Button label="File" aria-pressed={record === FILE} onClick={() => choose(FILE)} />}
          <RecordPicker totals={totals} record={record} onChoose={choose} />
        </div>
      )}
      {totals.failure && (
        <Problem detail={totals.failure}>
          <strong>It does not convert: </strong>
        </Problem>
      )}
      <Await loaded={loaded}>
        {({ section, encoded }: Awaited<ReturnType<typeof loadRecord>>) =>
          section ? (
            <SectionView given={section} encoded={encoded} />
          ) : (
            <Empty title={`The input ends before record ${record}`} />
          )
        }
      </Await>
    </section>
  );
}

function InferredSchema({ text }: { text: string }): VNode {
  return (
    <details>
      <summary>No schema is chosen, so one was inferred from the records</summary>
      <div class="stack">
        <Code text={text} />
        <div class="row">
          <Button label="Edit it" onClick={() => changeSettings({ schema: text })} />
          <CopyButton label="Copy schema" text={() => text} />
        </div>
      </div>
    </details>
  );
}

interface PickerProps {
  totals: Inspection['totals'];
  record: number;
  onChoose(record: number): void;
}

/** Records count from 0, as they do in errors. */
function RecordPicker({ totals: { records, rejected, bad }, record, onChoose }: PickerProps): VNode {
  const last = (records ?? Number.POSITIVE_INFINITY) - 1;
  return (
    <>
      <Button label="Previous" disabled={record <= 0} onClick={() => onChoose(record - 1)} />
      <input
        type="number"
        class="record-number"
        aria-label="Record"
        min={0}
        max={records && last}
        value={record === FILE ? '' : record}
        onInput={({ currentTarget: input }) => input.value && input.checkValidity() && onChoose(input.valueAsNumber)}
      />
      <Button label="Next" disabled={record >= last} onClick={() => onChoose(record + 1)} />
      {records !== undefined && (
        <span role="status">
          {counted(records, 'record')}, {rejected === 0 ? 'none' : formatCount(rejected)} bad
        </span>
      )}
      {bad.map((each) => (
        <Button
          key={each}
          label={`Record ${each}`}
          class="failed"
          aria-pressed={each === record}
          onClick={() => onChoose(each)}
        />
      ))}
    </>
  );
}
