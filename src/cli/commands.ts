import type { Command } from 'commander';
import { SOURCES } from '../stream/sources.js';

export interface CommandEntry {
  /** One word, or two for a member of a group: `schema convert`. */
  name: string;
  summary: string;
  /** It runs one job over files that may be large, and then ends. */
  isBulk?: boolean;
  /** The module's `define` adds the command's arguments, flags and action. */
  load(): Promise<{ define(command: Command): void; EXAMPLES: string[] }>;
}

export const COMMAND_GROUPS: Readonly<Record<string, string>> = {
  dataset: 'Erase, expire and replay the records of a running gateway',
  ingest: 'Print a stream, or store it in a dataset',
  schema: 'Register, check, import, convert and infer schemas',
};

const DATASET_COMMANDS = [
  ['change', "Change a dataset's declaration"],
  ['delete-records', 'Delete the records that match a filter'],
  ['expire', "Apply a dataset's retention now"],
  ['delete-dead-letters', 'Delete all dead letters, or those that match a filter'],
  ['replay', 'Write dead letters again'],
] as const;

export const COMMANDS: readonly CommandEntry[] = [
  { name: 'serve', summary: 'Run the gateway', load: () => import('./commands/serve.js') },
  {
    name: 'convert',
    summary: 'Convert between JSON, CSV, Avro, Protobuf and Parquet',
    isBulk: true,
    load: () => import('./commands/convert.js'),
  },
  ...SOURCES.map((source) => ({
    name: `ingest ${source.name}`,
    summary: source.summary,
    isBulk: true,
    load: async () => (await import('./commands/ingest.js')).ingestCommand(source),
  })),
  {
    name: 'schema register',
    summary: 'Register a schema file, or a folder of them',
    load: () => import('./commands/schema-register.js'),
  },
  {
    name: 'schema check',
    summary: 'Check a schema against the registry or an earlier version',
    load: () => import('./commands/schema-check.js'),
  },
  {
    name: 'schema import',
    summary: 'Copy another registry, with its ids and settings',
    load: () => import('./commands/schema-import.js'),
  },
  {
    name: 'schema convert',
    summary: 'Print a schema as Avro, Protobuf, Spark SQL DDL or TypeScript',
    load: () => import('./commands/schema-convert.js'),
  },
  {
    name: 'schema infer',
    summary: 'Make an Avro schema from JSON, CSV or Parquet',
    load: () => import('./commands/schema-infer.js'),
  },
  {
    name: 'read',
    summary: 'Print the records of Avro or Parquet files and folders',
    isBulk: true,
    load: () => import('./commands/read.js'),
  },
  {
    name: 'sql',
    summary: 'Query Avro folders, or datasets, with SQL',
    isBulk: true,
    load: () => import('./commands/sql.js'),
  },
  {
    name: 'verify',
    summary: 'Check Avro files and folders, and list what is damaged',
    isBulk: true,
    load: () => import('./commands/verify.js'),
  },
  {
    name: 'write',
    summary: 'Write records as a partitioned folder of Avro or Parquet',
    isBulk: true,
    load: () => import('./commands/write.js'),
  },
  ...DATASET_COMMANDS.map(([name, summary]) => ({
    name: `dataset ${name}`,
    summary,
    load: async () => (await import('./commands/dataset.js')).datasetCommand(name),
  })),
  { name: 'backup', summary: 'Save a tar of a running gateway', load: () => import('./commands/backup.js') },
];
