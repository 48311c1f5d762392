import { resolve } from 'node:path';
import type { Limits } from '../../base/limits.js';
import { checkDatasetName, declarationOf } from '../../dataset/declaration.js';
import { checkSchemaNames, namesSchema, typeOf } from '../../gateway/convert/schemas.js';
import { WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { invalidOption, type OptionDeclarations, type OptionsOf } from '../../gateway/options.js';
import { parseSchema, type Schema } from '../../schema/schema.js';
import type { StreamOptions } from '../../stream/destination.js';
import type { KafkaCluster } from '../../stream/kafka/options.js';
import type { PubSubAccess } from '../../stream/pubsub/client.js';
import type { SourceMode, SourcePlan } from '../../stream/source.js';
import { readSchemaFlag } from '../arguments/schema-source.js';
import type { ValuesOf } from '../settings/settings.js';
import type {
  KAFKA_CLUSTER_SETTINGS,
  PUBSUB_ACCESS_SETTINGS,
  SOURCE_SETTINGS,
  SourceKind,
} from '../settings/source-settings.js';

const {
  saveMode: _saveMode,
  partitionOverwriteMode: _overwrite,
  inferSchema: _infer,
  ...APPEND_OPTIONS
} = WRITE_OPTIONS;

/** What a stream has beside its source's settings. */
export const STREAM_OPTIONS = {
  ...APPEND_OPTIONS,
  mode: {
    ...WRITE_OPTIONS.mode,
    description: 'PERMISSIVE (default) makes a bad message a dead letter and goes on. FAILFAST stops the stream.',
  },
  dataset: { type: 'text', description: 'The dataset to store the records in.' },
  checkpoint: { type: 'text', description: "A name for the stream's position in the dataset. A new one starts over." },
  includeMetadata: { type: 'boolean', description: "Add the source's columns, such as the offset or the file's path." },
} as const satisfies OptionDeclarations;

export type SourceValues = { [Kind in SourceKind]: ValuesOf<(typeof SOURCE_SETTINGS)[Kind]> };

interface Surroundings extends SourceMode {
  options: StreamOptions;
  limits: Limits;
  storeLocation?: string;
}

export function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw invalidOption(`${name} is required`);
  return value;
}

/** `schema` may be a path. A mistake in it is found now, rather than at the first message. */
export function withParsedSchema<Options extends { schema?: string; message?: string }>(
  options: Options,
  protoPath: readonly string[] | undefined,
  limits: Limits,
): Omit<Options, 'schema'> & { schema?: Schema } {
  checkSchemaNames(options);
  const { schema: given, message, ...rest } = options;
  const schema =
    given === undefined ? given : parseSchema(readSchemaFlag(given, { protoPath, message, limits }), { limits });
  if (schema && message !== undefined) typeOf(schema, message);
  return { ...rest, message, schema } as Omit<Options, 'schema'> & { schema?: Schema };
}

export function streamOptionsOf(
  kind: SourceKind,
  given: OptionsOf<typeof STREAM_OPTIONS>,
  protoPath: readonly string[] | undefined,
  limits: Limits,
): StreamOptions {
  const { from, batch, framing, dataset } = given;
  if (dataset !== undefined) checkDatasetName(dataset);
  if (kind !== 'files' && (from === 'csv' || batch !== undefined || framing === 'container')) {
    throw invalidOption('a message holds one Avro, Protobuf or JSON record; CSV, batches and containers are for files');
  }
  const options = withParsedSchema(given, protoPath, limits);
  declarationOf(options);
  // Absent rather than undefined, which would hide what the dataset declares.
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(entries), ...(kind === 'files' && !namesSchema(options) && { inferSchema: true }) };
}

export function kafkaCluster({ bootstrapServers, client }: ValuesOf<typeof KAFKA_CLUSTER_SETTINGS>): KafkaCluster {
  return { bootstrapServers: required(bootstrapServers, 'bootstrapServers').join(), client };
}

export function pubSubAccess(values: ValuesOf<typeof PUBSUB_ACCESS_SETTINGS>): PubSubAccess {
  const { projectId, keyFile, clientEmail = values.privateKey?.email } = values;
  const privateKey = values.privateKey?.pem;
  if ((clientEmail === undefined) !== (privateKey === undefined)) {
    throw invalidOption(
      "clientEmail and privateKey go together, unless privateKey is a service account's whole JSON key",
    );
  }
  if (keyFile !== undefined && privateKey !== undefined) throw invalidOption('give keyFile or privateKey, not both');
  return { ...values, clientEmail, privateKey, projectId: required(projectId, 'projectId') };
}

/** Checks a source's settings. Its code, and its client, load only when it is opened. */
export const SOURCE_PLANS: { [Kind in SourceKind]: (values: SourceValues[Kind], around: Surroundings) => SourcePlan } =
  {
    kafka(values, { options: { dataset }, availableNow, commits, includeMetadata }) {
      const { subscribe, subscribePattern } = values;
      if ((subscribe === undefined) === (subscribePattern === undefined)) {
        throw invalidOption('give either subscribe or subscribePattern');
      }
      if (commits && dataset === undefined) required(values.groupId, 'groupId');
      const settings = { ...values, ...kafkaCluster(values), dataset, availableNow, commits, includeMetadata };
      return {
        source: 'kafka',
        reads: subscribePattern ?? String(subscribe),
        open: async (context) => (await import('../../stream/kafka/source.js')).openKafka(settings, context),
      };
    },

    pubsub(values, { options, availableNow, commits, includeMetadata }) {
      if (values.deleteSubscriptionOnStreamStop && !commits) {
        throw invalidOption('a look deletes nothing; deleteSubscriptionOnStreamStop needs --dataset or --commit');
      }
      const { privateKey: _, ...others } = values;
      const settings = {
        ...others,
        ...pubSubAccess(values),
        subscriptionId: required(values.subscriptionId, 'subscriptionId'),
        namesSchema: namesSchema(options),
        namesFormat: namesSchema(options) || options.from !== undefined || options.framing !== undefined,
        availableNow,
        commits,
        includeMetadata,
      };
      return {
        source: 'pubsub',
        reads: settings.subscriptionId,
        open: async (context) => (await import('../../stream/pubsub/source.js')).openPubSub(settings, context),
      };
    },

    files(values, { options: _, ...around }) {
      const path = required(values.path, 'path');
      if (/^\w+:\/\//.test(path)) throw invalidOption('only a folder of this machine can be watched');
      const settings = { ...values, ...around, path };
      return {
        source: 'files',
        reads: resolve(path),
        open: async (context) => (await import('../../stream/folder/source.js')).openFolder(settings, context),
      };
    },
  };
