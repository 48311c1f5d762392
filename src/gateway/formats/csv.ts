import { GatewayError } from '../../base/errors.js';
import { csvHeader } from '../../pipeline/csv/header.js';
import { CSV_OPTIONS } from '../../pipeline/csv/options.js';
import { recogniseInput } from '../../pipeline/guess.js';
import { textSource } from '../convert/schemas.js';
import type { Format } from './format.js';

export const CSV: Format = {
  title: 'CSV',
  codec: 'csv',
  mediaTypes: /csv|tab-separated/,
  endings: ['csv', 'tsv'],
  text: {
    malformed: 'malformed_csv',
    async infer({ bytes, head }, options, limits) {
      requireTable(head);
      const { shapeOfCsv } = await import('../../pipeline/infer/from-csv.js');
      return shapeOfCsv(bytes, { ...options, unknownFields: 'ignore', limits }, options.mode === 'PERMISSIVE');
    },
  },
  schemaFormat: 'avro',
  hasMessages: false,
  isAlwaysBatch: true,
  options: CSV_OPTIONS,

  async open(context, options, { bytes, head }) {
    requireTable(head);
    const source = await textSource(context, options, 'json');
    const { unknownFields = 'reject', timeZone = 'UTC' } = options;
    const csvOptions = { ...options, unknownFields, timeZone, limits: context.limits };
    reader ??= await import('../../pipeline/csv/segments.js');
    const { csvSegments } = reader;
    return {
      many: true,
      segments: async (bind) => csvSegments(bytes, await bind({ ...source, plain: true }), csvOptions),
    };
  },

  output: () => ({
    contentType: 'text/csv; charset=utf-8',
    settings: { format: 'csv', layout: 'lines' },
    header: csvHeader,
  }),
};

/** Loaded on first use, and kept, since each `import()` takes longer than a small conversion. */
let reader: typeof import('../../pipeline/csv/segments.js') | undefined;

/** Nearly any text splits into rows, so a download that failed would otherwise pass for a table. */
function requireTable(head: Buffer): void {
  const other = recogniseInput(head);
  if (other !== '') throw new GatewayError('malformed_csv', `the input is not CSV${other}`, { offset: 0 });
}
