/** The input options of the API that the page can set, by the names that errors use. */
import type { View } from '../route.js';

export interface Option {
  label: string;
  /** What it means when it is left empty. */
  otherwise: string;
  /** Each value with its text. Without them the value is typed. */
  choices?: Record<string, string>;
  /** A schema is inferred under it too. */
  isForInference?: boolean;
}

const csv = (label: string, otherwise: string): Option => ({ label, otherwise, isForInference: true });

export const FRAMINGS = {
  confluent: 'Confluent',
  'confluent-guid': 'Confluent, by GUID',
  'single-object': 'Single object',
  glue: 'AWS Glue',
  apicurio: 'Apicurio',
  grpc: 'gRPC',
  raw: 'Raw',
};

export const FORMATS = { avro: 'Avro', protobuf: 'Protobuf', json: 'JSON', ndjson: 'NDJSON', csv: 'CSV' };

/** Not a value of the API: it keeps the page from taking lines for a batch. */
export const NO_BATCH = 'none';

const BATCHES = {
  [NO_BATCH]: 'One message',
  hex: 'Lines of hex',
  base64: 'Lines of base64',
  delimited: 'Delimited',
  concatenated: 'Back to back',
};

export const OPTIONS = {
  framing: { label: 'Framing', otherwise: 'Detect', choices: FRAMINGS },
  batch: { label: 'Batch', otherwise: 'Detect', choices: BATCHES },
  version: { label: 'Version', otherwise: 'Latest' },
  message: { label: 'Message name', otherwise: 'Detect' },
  id: { label: 'Schema id', otherwise: 'None' },
  from: { label: 'Format', otherwise: 'Detect', choices: FORMATS, isForInference: true },
  unknownFields: { label: 'Unknown fields', otherwise: 'Default', choices: { reject: 'Reject', ignore: 'Ignore' } },
  json: { label: 'JSON of Avro', otherwise: 'Default', choices: { plain: 'Plain', avro: "Avro's encoding" } },
  timeZone: { label: 'Time zone', otherwise: 'UTC' },
  encoding: { label: 'Character set', otherwise: 'UTF-8', isForInference: true },
  sep: csv('Separator', 'Detect'),
  escape: csv('Escape', '"'),
  skipRows: csv('Rows above header', 'Detect'),
  locale: csv('Locale', 'Detect'),
  dateFormat: csv('Date format', 'Detect'),
  timestampFormat: csv('Timestamp format', 'Detect'),
  nullValue: csv('Text for null', 'None'),
} satisfies Record<string, Option>;

export type InspectOptionName = keyof typeof OPTIONS;

export const OPTION_NAMES = Object.keys(OPTIONS) as InspectOptionName[];

/** Only these are taken from an address, so that no link can make the page send `dataset` or the like. */
export function optionsIn(view: View, isWanted: (option: Option) => unknown = () => true): View {
  return Object.fromEntries(
    OPTION_NAMES.flatMap((name) => (view[name] && isWanted(OPTIONS[name]) ? [[name, view[name]]] : [])),
  );
}

/** The options that an error names. Each comes with the values that it suggests, and without one if it is typed. */
export function curesIn(error: string): { name: InspectOptionName; value?: string }[] {
  return OPTION_NAMES.flatMap((name) => {
    const { choices }: Option = OPTIONS[name];
    const suggested = Array.from(error.matchAll(new RegExp(`\\b${name}=([^\\s,;]+)`, 'g')), ([, value = '']) => value);
    const values = [...new Set(suggested)].filter((value) => !choices || Object.hasOwn(choices, value));
    // Names such as `from` and `message` are plain words too.
    const isNamed = new RegExp(/[A-Z]/.test(name) ? `\\b${name}\\b` : `(?:^|\\b(?:set|with) \\W?)${name}\\b`).test(
      error,
    );
    const isOpen = values.length > 0 ? !choices : isNamed;
    return [...values.map((value) => ({ name, value })), ...(isOpen ? [{ name }] : [])];
  });
}
