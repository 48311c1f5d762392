import { findSchema, typeOf } from '../convert/schemas.js';
import { type Framing, requireFormat } from './framing.js';

/** The record alone, so the options must name its schema. */
export const RAW: Framing = {
  title: 'a bare record',
  magic: [],
  fixedBytes: 0,
  hasId: false,
  formats: ['avro', 'protobuf', 'json'],

  async read({ registry, limits }, options, _message) {
    const { schema, registered } = await findSchema(options, registry, limits);
    const type = typeOf(schema, options.message);
    // JSON carries its own names, so any Avro or Protobuf schema can give it types.
    if (options.format !== 'json') requireFormat(options, { schema, registered });
    const legacyCalendar = options.fileHeader?.container?.legacyCalendar;
    return { source: { format: options.format ?? schema.format, type, registered, legacyCalendar }, prefixLength: 0 };
  },

  write: ({ type }) => ({ type }),
  explain: () => [],
};
