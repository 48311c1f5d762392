import type { VNode } from 'preact';
import { api, dataOf } from '../api.js';
import { useAction } from '../hooks.js';
import { openInInspector } from '../inspect/draft.js';
import { sampleText } from '../inspect/inspection.js';
import { Await, useLoad } from '../load.js';
import { prettyJson } from '../pretty-json.js';
import { changeView, currentTab, currentView, linkTo } from '../route.js';
import { loadVersion, TYPE_NAMES } from '../subjects.js';
import { Button, Code, CopyButton, Empty, Failure, Select, Tabs } from '../widgets.js';
import { Diff } from './diff.js';
import { Editor } from './editor.js';

const TABS = ['Schema', 'Compare', 'New version'] as const;

interface Versions {
  subject: string;
  /** Oldest first. */
  versions: string[];
}

export function SubjectView({ subject, subjects }: { subject: string; subjects: string[] }): VNode {
  const tab = currentTab(TABS);
  const loaded = useLoad(async () => {
    const path = { subject };
    const versions = await dataOf(api.GET('/subjects/{subject}/versions', { params: { path } }));
    const [latest, config] = await Promise.all([
      loadVersion(subject),
      dataOf(api.GET('/config/{subject}', { params: { path, query: { defaultToGlobal: true } } })),
    ]);
    return { versions: versions.map(String), latest, level: config.compatibilityLevel };
  }, [tab]);
  return (
    <section class="card stack">
      <div class="row">
        <h2>{subject}</h2>
        {loaded.data && <span class="chip">{TYPE_NAMES[loaded.data.latest.schemaType ?? 'AVRO']}</span>}
        {loaded.data && <span class="chip">Compatibility {loaded.data.level}</span>}
        <span class="spacer" />
        <Tabs names={TABS} current={tab} onChange={(tab) => changeView({ name: subject, tab })} />
      </div>
      <Await loaded={loaded}>
        {({ versions, latest }) => (
          <>
            {tab === 'Schema' && <OneVersion subject={subject} versions={versions} />}
            {tab === 'Compare' && <Comparison subject={subject} versions={versions} />}
            {tab === 'New version' && <Editor latest={latest} subjects={subjects} />}
          </>
        )}
      </Await>
    </section>
  );
}

/** `name` is the part of the view that it sets. */
function VersionSelect(props: Versions & { label: string; name: string; value: string }): VNode {
  const { subject, versions, label, name, value } = props;
  return (
    <Select
      label={label}
      value={value}
      options={versions.toReversed().map((version, age) => [version, age === 0 ? `${version} (latest)` : version])}
      onChange={(version) => changeView({ name: subject, [name]: version })}
    />
  );
}

function OneVersion(all: Versions): VNode {
  const { subject, versions } = all;
  const { version = versions.at(-1) ?? '' } = currentView();
  const loaded = useLoad(() => loadVersion(subject, version), [version]);
  const sampling = useAction();
  const text = prettyJson(loaded.data?.schema ?? '');
  const inspectSample = async (): Promise<void> =>
    openInInspector(await sampleText({ subject, version }), { subject, version });
  return (
    <>
      <div class="row bottom">
        <VersionSelect {...all} label="Version" name="version" value={version} />
        <span class="spacer" />
        {!loaded.isStale && loaded.data && <span class="muted beside">id {loaded.data.id}</span>}
        <CopyButton label="Copy" disabled={loaded.isStale} text={() => text} />
        <Button label="Inspect a sample" onClick={() => sampling.run(inspectSample)} />
      </div>
      <Failure error={sampling.error} />
      <Await loaded={loaded}>
        {({ references = [] }) => (
          <>
            {references.map(({ name, subject, version }) => (
              <p key={name} class="muted">
                Imports <code>{name}</code> from{' '}
                <a href={linkTo('schemas', { name: subject, version: String(version) })}>{subject}</a>, version{' '}
                {version}
              </p>
            ))}
            <Code text={text} />
          </>
        )}
      </Await>
    </>
  );
}

function Comparison(all: Versions): VNode {
  const { subject, versions } = all;
  const { from = versions.at(-2), to = versions.at(-1) ?? '' } = currentView();
  const loaded = useLoad(() => Promise.all([loadVersion(subject, from ?? to), loadVersion(subject, to)]), [from, to]);
  if (from === undefined) {
    return (
      <Empty title="Only one version so far">
        <p>Register another under “New version”, and the changes show here.</p>
      </Empty>
    );
  }
  return (
    <>
      <div class="row">
        <VersionSelect {...all} label="From" name="from" value={from} />
        <VersionSelect {...all} label="To" name="to" value={to} />
      </div>
      <Await loaded={loaded}>{([before, after]) => <Diff before={before.schema} after={after.schema} />}</Await>
    </>
  );
}
