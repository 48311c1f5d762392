import type { Limits } from '../base/limits.js';
import type { Setting, ValuesOf } from '../base/setting-kinds.js';
import type { WriteOptions } from '../gateway/datasets/options.js';
import { invalidOption } from '../gateway/options.js';
import type { ChangePlan } from './change-options.js';
import type { Producer } from './producer.js';
import type { SourcePlan } from './source.js';

type SettingTable = Record<string, Setting>;

/** What a source is told about its stream, beside its own settings. */
export interface SourceSetup {
  /** Take what exists at the start, then end. */
  availableNow: boolean;
  /** False for a preview, which leaves the broker as it found it. */
  commits: boolean;
  includeMetadata?: boolean;
  /** Present when keys are decoded or tombstones stored. */
  changes?: ChangePlan;
  /** Absent when records are printed. */
  dataset?: string;
  /** Where datasets are stored. */
  storeLocation?: string;
  /** The options that the input is read by. */
  reading: WriteOptions;
  limits: Limits;
  /** The stream's share of `memory`, by which its source sizes its batches and its client's buffers. */
  maxBatchBytes?: number;
}

/** One kind of source. Every command loads it, so it imports the source's code and driver only inside `open`. */
export interface SourceDescriptor<
  Settings extends SettingTable = SettingTable,
  Topic extends SettingTable = SettingTable,
> {
  /** The word after `ingest`, and the key in the configuration file. */
  name: string;
  summary: string;
  examples: string[];
  delivers: 'messages' | 'files';
  settings: Settings;
  /** The setting that is the command's argument. In the configuration file it may stand for the whole section. */
  argument?: string;
  /** The Avro schema of each column that `includeMetadata` adds. */
  columns: Record<string, unknown>;
  /** The description of each number that it adds to a stream's status. */
  statusFields?: Record<string, string>;
  /** Checks the settings, without connecting. */
  plan(given: ValuesOf<Settings> & SourceSetup): Omit<SourcePlan, 'source'>;
  /** For an entry under `topics:`. The entry's name is the default for the broker's topic. */
  publishing?: {
    settings: Topic;
    /** It speaks Kafka's protocol, so it has binary headers, takes patterns and serves REST Proxy's routes. */
    isKafka?: boolean;
    plan(given: ValuesOf<Topic>, name: string): () => Promise<Producer>;
  };
}

export const TIMESTAMP = { type: 'long', logicalType: 'timestamp-millis' };

/** The Avro schema of a record, from the schema of each field. */
export function recordSchema(name: string, fields: Record<string, unknown>): object {
  return { type: 'record', name, fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })) };
}

export function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw invalidOption(`${name} is required`);
  return value;
}
