/** What the registry knows of columns that a dataset's records were stored without. */
import { eagerly } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import type { DatasetSnapshot } from '../../dataset/dataset-snapshot.js';
import type { Declaration } from '../../dataset/declaration.js';
import { layoutOf } from '../../dataset/layout.js';
import { fieldOfColumn } from '../../dataset/protect/hash-literals.js';
import type { ParsedFilter } from '../../dataset/scan/filter-syntax.js';
import { leavesOf } from '../../dataset/scan/match-records.js';
import { type FindMessage, type KnownMessage, writtenMessageOf } from '../../dataset/scan/rescued-columns.js';
import { type DatasetSchema, mergeSchemas } from '../../dataset/stored-schema.js';
import type { RecordType } from '../../schema/model.js';
import type { InputContext } from '../convert/contract.js';
import { findSchema, typeOf } from '../convert/schemas.js';
import { typeNameAt } from '../framings/apicurio-message.js';
import type { FramedSource } from '../framings/framing.js';
import { FRAMING_NAMES, FRAMINGS } from '../framings/table.js';
import type { DatasetContext } from './declare.js';
import { versionsOf } from './subject-versions.js';

/** A dataset's schemas, and that of its subject's latest version if a filter names a column that no write has brought. */
export async function schemasForFilter(
  { registry, datasets }: DatasetContext,
  { declaration, schemas, partitionColumns }: DatasetSnapshot,
  filter: ParsedFilter,
): Promise<readonly DatasetSchema[]> {
  const { subject, message } = declaration;
  const { schema } = mergeSchemas(schemas);
  const columns = { ...schema, fields: [...schema.fields, ...partitionColumns] };
  if (subject === undefined || leavesOf(filter).every(({ column }) => fieldOfColumn(columns, column))) return schemas;
  try {
    const { schema: latest } = await registry.bySubject(subject);
    if (latest.format === 'avro') return schemas;
    const type = typeOf(latest, message ?? (latest.format === 'protobuf' ? messageNameOf(schemas) : undefined));
    const versions = (): Promise<RecordType[]> => versionsOf(registry, subject, type);
    const { hashKey } = datasets.storage.settings;
    const layout = await layoutOf(type, declaration, { held: schemas, versions, hashKey });
    return layout.clash ? schemas : [...schemas, layout.schema];
  } catch (error) {
    return unlessUnavailable(error) ?? schemas;
  }
}

function messageNameOf(schemas: readonly DatasetSchema[]): string | undefined {
  const last = mergeSchemas(schemas).sources.at(-1);
  return last && `.${writtenMessageOf(last)}`;
}

/** Looks among the versions of the dataset's subject, or with none for the newest schema that has the message. */
export function messageFinder(context: InputContext, { subject }: Declaration): FindMessage {
  async function find(name: string): Promise<KnownMessage> {
    const { registry, limits } = context;
    const message = `.${name}`;
    const { schema } = await findSchema({ subject, message }, registry, limits);
    const type = typeOf(schema, message) as RecordType;
    // With the schema at hand, a framing asks the registry nothing.
    const options = { format: 'protobuf', schema, message } as const;
    function withoutFraming(payload: Buffer): Buffer {
      const framing = FRAMING_NAMES.findLast((one) => FRAMINGS[one].resembles?.(payload));
      const frame = framing && eagerly(FRAMINGS[framing].read(context, options, payload));
      return payload.subarray((frame as FramedSource | undefined)?.prefixLength ?? leadingNameEnd(payload, name));
    }
    return { versions: subject === undefined ? [type] : await versionsOf(registry, subject, type), withoutFraming };
  }
  const known = new Map<string, Promise<KnownMessage | undefined>>();
  return (name) => {
    if (!known.has(name)) known.set(name, find(name).catch(unlessUnavailable));
    return known.get(name) as Promise<KnownMessage | undefined>;
  };
}

/** Apicurio puts the message's name first even where headers have its id. */
function leadingNameEnd(payload: Buffer, name: string): number {
  const leading = typeNameAt(payload, 0, payload.length);
  return leading && `.${name}`.endsWith(`.${leading.name}`) ? leading.end : 0;
}

/** A schema may be missing or unfit, but an outage must not pass for that. */
function unlessUnavailable(error: unknown): undefined {
  if (!(error instanceof GatewayError) || error.category === 'unavailable') throw error;
  return undefined;
}
