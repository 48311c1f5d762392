import { GatewayError } from '../../base/errors.js';
import { nodeOf } from '../../codec/compile.js';
import { describeType, withoutNull } from '../../schema/model.js';
import type { Binding } from '../job.js';
import type { BoundSegment } from '../run.js';
import type { ByteSource } from '../split/byte-source.js';
import { bindColumns, resolveColumn } from './columns.js';
import { type Conventions, conventionsOf, NO_CONVENTIONS } from './conventions.js';
import { headerByNames } from './find-header.js';
import type { CsvReadOptions } from './options.js';
import { Spelling } from './spelling.js';
import { openTable } from './split.js';
import { checkTitle } from './title.js';

/** Cuts CSV into segments of whole rows. Throws only for what spoils the whole input. */
export async function* csvSegments(
  input: ByteSource,
  binding: Binding,
  options: CsvReadOptions,
): AsyncGenerator<BoundSegment> {
  const { type } = binding.source;
  if (withoutNull(type).kind !== 'record') {
    throw new GatewayError('invalid_option', `CSV needs the schema of a record, and this one is ${describeType(type)}`);
  }
  const root = nodeOf(type);
  const isField = (name: string): boolean => resolveColumn(root, name, options.limits.maxDepth) !== undefined;
  const table = await openTable(input, options, headerByNames(isField, options));
  if (table === undefined) return;
  const { header } = table;
  const { leaves, evidence } = bindColumns(root, header.names, options);
  checkTitle(header, type, options, new Spelling(options, header.dialect.separator, () => NO_CONVENTIONS));
  if (leaves.some((leaf) => leaf && leaf.declared.nullBranch < 0)) header.dialect.nullRowWidth = undefined;

  let conventions: Conventions | undefined = options.fileHeader?.csv?.conventions;
  for await (const segment of table.segments) {
    if (table.hasMore()) conventions ??= conventionsOf(segment, evidence);
    segment.conventions = conventions;
    yield { segment, binding };
  }
}
