import { GatewayError } from '../../base/errors.js';
import { unlessNotFound } from '../../registry/errors.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import type { RecordType, Type } from '../../schema/model.js';
import { findMessage } from '../../schema/protobuf/messages.js';

/** So many of a subject's latest versions are asked for the past of a field. */
const MAX_VERSIONS = 200;

/** The record or message that `type` is, in each of a subject's versions that has it, oldest first. */
export async function versionsOf(registry: SchemaLookup, subject: string, type: Type): Promise<RecordType[]> {
  const { name, protobuf } = type as RecordType;
  async function recordIn(version: number): Promise<RecordType[]> {
    try {
      const { schema } = await registry.bySubject(subject, version);
      if (protobuf) return schema.format === 'protobuf' ? [findMessage(schema, `.${name}`)] : [];
      return schema.format === 'avro' && schema.root.kind === 'record' ? [schema.root] : [];
    } catch (error) {
      // A version may be deleted, but an outage must not pass for that.
      if (error instanceof GatewayError && error.category !== 'unavailable') return [];
      throw error;
    }
  }
  const latest = (await registry.bySubject(subject).catch(unlessNotFound))?.version ?? 0;
  const count = Math.min(latest, MAX_VERSIONS);
  return (await Promise.all(Array.from({ length: count }, (_, index) => recordIn(latest - count + 1 + index)))).flat();
}
