import type { ComponentChildren, VNode } from 'preact';
import { stringifyJson } from '../client/index.js';
import { shortened } from './format.js';
import { Table } from './widgets.js';

export type Row = Record<string, unknown>;

const isNumber = (value: unknown): boolean => typeof value === 'number' || typeof value === 'bigint';

function cellOf(value: unknown): ComponentChildren {
  if (value === null) return <span class="muted">null</span>;
  return value === undefined ? '' : shortened(typeof value === 'string' ? value : stringifyJson(value));
}

export function RecordTable({ rows }: { rows: Row[] }): VNode {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  return (
    <Table
      header={columns}
      numeric={columns.flatMap((column, index) => (rows.some((row) => isNumber(row[column])) ? index : []))}
      items={rows}
      cells={(row) => columns.map((column) => cellOf(row[column]))}
    />
  );
}
