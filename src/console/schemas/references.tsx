import type { VNode } from 'preact';
import { Button, Select, TextField } from '../widgets.js';

const IMPORT = /^[ \t]*(?:[^/\n]*;[ \t]*)?import\s+(?:public\s+|weak\s+)?["']([^"'\n]+)["']/gm;
/** The registry has these files itself. */
const BUILT_IN = /^(?:google\/(?:protobuf|type)|confluent)\//;

export interface ReferenceDraft {
  /** An import's path, an Avro type's full name or a `$ref`. */
  name: string;
  subject: string;
  /** Empty for the latest. */
  version: string;
}

/** The references of a `.proto` text: one for each import, by default to the subject that is named like its file. */
export function importsOf(proto: string, given: ReferenceDraft[], subjects: string[]): ReferenceDraft[] {
  const paths = new Set(Array.from(proto.matchAll(IMPORT), ([, path = '']) => path));
  return [...paths].flatMap((name) => {
    const subject = [name, name.replace(/.*\//, '')].find((each) => subjects.includes(each)) ?? '';
    return given.find((each) => each.name === name) ?? (BUILT_IN.test(name) ? [] : { name, subject, version: '' });
  });
}

interface Props {
  references: ReferenceDraft[];
  /** The names follow from the schema's imports. */
  areImports: boolean;
  subjects: string[];
  onChange(references: ReferenceDraft[]): void;
}

export function References({ references, areImports, subjects, onChange }: Props): VNode {
  const options = [['', 'Choose…'] as const, ...subjects.map((name) => [name, name] as const)];
  return (
    <>
      {references.map((reference, index) => {
        const change = (changes: Partial<ReferenceDraft>): void =>
          onChange(references.with(index, { ...reference, ...changes }));
        return (
          <div key={index} class="row bottom">
            <TextField
              label={areImports ? 'Import' : 'Type name or $ref'}
              readOnly={areImports}
              value={reference.name}
              onText={(name) => change({ name })}
            />
            <Select
              label="From subject"
              value={reference.subject}
              options={options}
              onChange={(subject) => change({ subject, version: '' })}
            />
            <TextField
              label="At version"
              placeholder="Latest"
              size={6}
              value={reference.version}
              onText={(version) => change({ version })}
            />
            {!areImports && (
              <Button label="Remove" class="quiet" onClick={() => onChange(references.toSpliced(index, 1))} />
            )}
          </div>
        );
      })}
    </>
  );
}
