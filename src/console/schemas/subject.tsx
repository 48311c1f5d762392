import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, dataOf } from '../api.js';
import { useAction, useLoad } from '../hooks.js';
import { openInInspector } from '../inspect/draft.js';
import { sampleText } from '../inspect/request.js';
import { prettyJson } from '../pretty-json.js';
import { linkTo } from '../route.js';
import { loadVersion, TYPE_NAMES } from '../subjects.js';
import { Button, Code, CopyButton, Empty, Failure, Select, Tabs } from '../widgets.js';
import { Diff } from './diff.js';
import { Editor } from './editor.js';

const TABS = ['Schema', 'Compare', 'New version'] as const;

interface Props {
  subject: string;
  onRegistered(subject: string): void;
}

interface Versions {
  subject: string;
  /** Oldest first. */
  versions: string[];
}

export function SubjectView({ subject, onRegistered }: Props): VNode {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Schema');
  const { data, error } = useLoad(async () => {
    const path = { subject };
    const versions = await dataOf(api.GET('/subjects/{subject}/versions', { params: { path } }));
    const [latest, config] = await Promise.all([
      loadVersion(subject, 'latest'),
      dataOf(api.GET('/config/{subject}', { params: { path, query: { defaultToGlobal: true } } })),
    ]);
    return { versions: versions.map(String), latest, level: config.compatibilityLevel };
  }, [subject]);
  if (!data) return <Failure error={error} />;
  const { versions, latest, level } = data;
  return (
    <section class="card stack">
      <div class="row">
        <h2>{subject}</h2>
        <span class="chip">{TYPE_NAMES[latest.schemaType ?? 'AVRO']}</span>
        <span class="chip">Compatibility {level}</span>
        <span class="spacer" />
        <Tabs names={TABS} current={tab} onChange={setTab} />
      </div>
      {tab === 'Schema' && <OneVersion subject={subject} versions={versions} />}
      {tab === 'Compare' && <Comparison subject={subject} versions={versions} />}
      {tab === 'New version' && <Editor latest={latest} onRegistered={onRegistered} />}
    </section>
  );
}

function optionsOf(versions: string[]): [string, string][] {
  return versions.toReversed().map((version, age) => [version, age === 0 ? `${version} (latest)` : version]);
}

function OneVersion({ subject, versions }: Versions): VNode {
  const [version, setVersion] = useState(versions.at(-1) ?? '');
  const { data, error } = useLoad(() => loadVersion(subject, version), [version]);
  const sampling = useAction();
  const text = prettyJson(data?.schema ?? '');
  const inspectSample = async (): Promise<void> =>
    openInInspector({ subject, version, text: await sampleText({ subject, version }) });
  return (
    <>
      <div class="row bottom">
        <Select label="Version" value={version} options={optionsOf(versions)} onChange={setVersion} />
        <span class="spacer" />
        {data && <span class="muted beside">id {data.id}</span>}
        <CopyButton label="Copy" text={() => text} />
        <Button label="Inspect a sample" onClick={() => sampling.run(inspectSample)} />
      </div>
      <Failure error={error ?? sampling.error} />
      {data?.references?.map(({ name, subject, version }) => (
        <p key={name} class="muted">
          Imports <code>{name}</code> from <a href={linkTo('schemas', subject)}>{subject}</a>, version {version}
        </p>
      ))}
      <Code text={text} />
    </>
  );
}

function Comparison({ subject, versions }: Versions): VNode {
  const [older, setOlder] = useState(versions.at(-2));
  const [newer, setNewer] = useState(versions.at(-1) ?? '');
  const { data, error } = useLoad(
    () => Promise.all([loadVersion(subject, older ?? newer), loadVersion(subject, newer)]),
    [older, newer],
  );
  if (older === undefined) {
    return (
      <Empty title="Only one version so far">
        <p>Register another under “New version”, and the changes show here.</p>
      </Empty>
    );
  }
  return (
    <>
      <div class="row">
        <Select label="From" value={older} options={optionsOf(versions)} onChange={setOlder} />
        <Select label="To" value={newer} options={optionsOf(versions)} onChange={setNewer} />
      </div>
      <Failure error={error} />
      {data && <Diff before={data[0].schema} after={data[1].schema} />}
    </>
  );
}
