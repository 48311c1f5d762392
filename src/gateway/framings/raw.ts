import { wait } from '../../base/eager.js';
import { mappedSource } from '../convert/mapped-source.js';
import { findSchema, sourceOf } from '../convert/schemas.js';
import { type Framing, requireFormat } from './framing.js';

/** The record alone, so the options must name its schema. */
export const RAW: Framing = {
  title: 'a bare record',
  magic: [],
  fixedBytes: 0,
  hasId: false,
  formats: ['avro', 'protobuf', 'json'],

  *read({ registry, limits }, options, _message) {
    const { schema, registered } = yield* wait(findSchema(options, registry, limits));
    if (schema.format === 'json' && (options.format === 'avro' || options.format === 'protobuf'))
      return { source: yield* wait(mappedSource(options.format, schema)), prefixLength: 0 };
    // JSON carries its own names, so any Avro or Protobuf schema can give it types.
    if (options.format !== 'json') requireFormat(options, { schema, registered });
    const legacyCalendar = options.fileHeader?.container?.legacyCalendar;
    const source = sourceOf(options.format ?? schema.format, { schema, registered }, options.message);
    return { source: { ...source, legacyCalendar }, prefixLength: 0 };
  },

  write: ({ type }) => ({ type }),
  explain: () => [],
};
