import { clip, counted } from '../../base/hints.js';
import type { Part } from '../../codec/explain/outline.js';
import type { Explanation, Section } from '../../gateway/explain/explain.js';

const SHOWN_BYTES = 8;
const MAX_VALUE_LENGTH = 100;

/** A table for each section: where a part starts, its bytes, its name, its type and its value. */
export function explanationText({ sections, hasMore }: Explanation): string {
  const tables = sections.map((section) => [heading(section), ...lines(section)].join('\n'));
  return `${[...tables, ...(hasMore ? ['More records follow.'] : [])].join('\n\n')}\n`;
}

function heading({ kind, record, bytes, format, framing, schemaId, typeName }: Section): string {
  const facts = [format, framing && `${framing} framing`, schemaId !== undefined && `schema ${schemaId}`, typeName];
  const title = kind === 'file' ? 'File' : `Record ${record}`;
  return `${title}: ${[...facts.filter(Boolean), counted(bytes.length, 'byte')].join(', ')}`;
}

function lines({ bytes, parts, isCut, problem }: Section): string[] {
  const rows = parts.map((part, index) => row(bytes, part, (parts[index + 1]?.depth ?? 0) > part.depth));
  if (problem?.offset !== undefined)
    rows.push([String(problem.offset), hex(bytes.subarray(problem.offset)), '^ fails here']);
  const widths = [0, 1, 2, 3].map((column) => Math.max(0, ...rows.map((cells) => cells[column]?.length ?? 0)));
  const padded = (cell: string, column: number): string =>
    column === 0 ? cell.padStart((widths[0] ?? 0) + 2) : cell.padEnd(widths[column] ?? 0);
  const table = rows.map((cells) => cells.map(padded).join('  ').trimEnd());
  return isCut ? [...table, '  More fields follow.'] : table;
}

function row(bytes: Buffer, part: Part, hasParts: boolean): string[] {
  const { name, depth, type, start, valueStart, end, value = '', note } = part;
  const meaning = [clip(value, MAX_VALUE_LENGTH), note && `(${note})`].filter(Boolean).join('  ');
  return [
    String(start),
    hex(bytes.subarray(start, hasParts ? valueStart : end)),
    '  '.repeat(depth) + name,
    type,
    meaning,
  ];
}

function hex(bytes: Buffer): string {
  const shown = bytes.toString('hex', 0, SHOWN_BYTES).replace(/..(?!$)/g, '$& ');
  return bytes.length > SHOWN_BYTES ? `${shown} …` : shown;
}
