import type { VNode } from 'preact';
import { Await, useLoad } from '../load.js';
import { NameList } from '../name-list.js';
import { currentView, linkTo } from '../route.js';
import { loadSubjects, TYPE_NAMES } from '../subjects.js';
import { Editor } from './editor.js';
import { SubjectView } from './subject.js';

const NEW_SUBJECT = 'New subject';

export function SchemasPage(): VNode {
  const { name, tab } = currentView();
  return (
    <Await loaded={useLoad(loadSubjects, [])}>
      {(subjects) => {
        const current = tab === NEW_SUBJECT ? undefined : (name ?? subjects[0]?.name);
        const names = subjects.map(({ name }) => name);
        const entries = subjects.map(({ name, latest }) => ({
          name,
          detail: latest && `${TYPE_NAMES[latest.schemaType ?? 'AVRO']} · v${latest.version}`,
          content: latest && `${latest.id} ${latest.schema}`,
        }));
        return (
          <div class="with-names">
            <NameList placeholder="Search names, fields, ids" entries={entries} current={current}>
              <a class="button" href={linkTo('schemas', { tab: NEW_SUBJECT })}>
                {NEW_SUBJECT}
              </a>
            </NameList>
            {current === undefined ? (
              <section class="card stack">
                <h2>{subjects.length === 0 ? 'Register your first schema' : NEW_SUBJECT}</h2>
                <p class="muted">
                  Paste one here, or start the gateway with <code>--schemas DIR</code> to load a folder of them.
                </p>
                <Editor subjects={names} />
              </section>
            ) : (
              <SubjectView key={current} subject={current} subjects={names} />
            )}
          </div>
        );
      }}
    </Await>
  );
}
