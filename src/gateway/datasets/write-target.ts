/** The schemas that a write's records are read into before they are stored. */
import type { Declaration } from '../../dataset/declaration.js';
import type { InputContext, InputForm, ResolvedSource, TargetSchema } from '../convert/contract.js';
import type { ConvertOptions } from '../convert/options.js';
import { findSchema, namesSchema, type SchemaNames, targetNames, typeOf } from '../convert/schemas.js';

/** As in a conversion, a container brings its writer schema, so the one that is named with it is to read into. */
export function storedAs(given: ConvertOptions, layout?: InputForm['layout']): SchemaNames | undefined {
  const { schema, subject, version, id, message } = given;
  const names = { schema, subject, version, id, message };
  return targetNames(given) ?? (layout === 'container' && namesSchema(names) ? names : undefined);
}

/**
 * The schema that the write names, and then the dataset's own where that does not widen: always if it was declared
 * beforehand, and otherwise for the records of a subject.
 */
export async function findTargets(
  { registry, limits }: InputContext,
  source: ResolvedSource,
  named: SchemaNames | undefined,
  declared: Declaration | undefined,
): Promise<TargetSchema[]> {
  async function find(names: SchemaNames): Promise<TargetSchema> {
    const { schema, registered } = await findSchema(names, registry, limits);
    return { type: typeOf(schema, names.message), registered };
  }
  const targets = named ? [await find(named)] : [];
  const last = targets[0] ?? source;
  if (declared?.schema === undefined || !(declared.isSchemaFixed || last.registered)) return targets;
  const own = await find({ schema: declared.schema, message: declared.message });
  return own.type === last.type ? targets : [...targets, own];
}
