/** What a dataset should hold, in plain objects. It knows nothing of how schemas merge. */

/** A column, whatever it is called and however it is stored. */
export interface Column {
  id: number;
  kind: 'number' | 'time' | 'text' | 'group' | 'list';
  /** What a row reads as that was written without it. */
  fallback: unknown;
  /** The id of the group or the list of groups that it is in. */
  parent?: number;
}

/** By column id. Numbers and times are text in one spelling, a group is a row, and a list is an array of rows. */
export type Row = Record<number, unknown>;

export const ID = 0;
export const PARTITION = 1;

/** No double holds it. */
export const ODD_LONG = '9007199254740993';

export const plainNumber = (value: unknown) =>
  String(value)
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\.$/, '');
export const plainTime = (value: unknown) => String(value).replace(/(\.\d{3})Z$/, '$1000Z');

export class Model {
  rows: Row[] = [];
  /** Those that some write has brought. */
  readonly columns = new Map<number, Column>();
  /** The columns that have held a double, and so cannot hold `ODD_LONG`. */
  readonly doubles = new Set<number>();

  /** Whether a write of these rows, which has doubles in those columns, would change a value. */
  refuses(rows: Row[], doubles: number[]) {
    const all = new Set([...this.doubles, ...doubles]);
    const hasOdd = (row) =>
      Object.entries(row ?? {}).some(([id, value]) =>
        typeof value === 'object' ? [value].flat().some(hasOdd) : value === ODD_LONG && all.has(Number(id)),
      );
    return [...this.rows, ...rows].some(hasOdd);
  }

  add(rows: Row[], columns: Column[], doubles: number[]) {
    this.rows.push(...rows);
    for (const column of columns) this.columns.set(column.id, column);
    for (const id of doubles) this.doubles.add(id);
  }

  /** Returns how many rows it removed. */
  remove(matches: (row: Row) => boolean) {
    const before = this.rows.length;
    this.rows = this.rows.filter((row) => !matches(row));
    return before - this.rows.length;
  }

  copy(): Model {
    return Object.assign(new Model(), structuredClone({ ...this }));
  }

  /** Every row with every column, in the order of their ids. */
  expected(): Row[] {
    const fill = (row: Row, parent?: number): Row => {
      const members = [...this.columns.values()].filter((column) => column.parent === parent);
      return Object.fromEntries(
        members.map(({ id, kind, fallback }) => {
          const value = id in row ? row[id] : fallback;
          if (value === null || (kind !== 'group' && kind !== 'list')) return [id, value];
          return [id, kind === 'group' ? fill(value as Row, id) : (value as Row[]).map((item) => fill(item, id))];
        }),
      );
    };
    return sorted(this.rows.map((row) => fill(row)));
  }

  /** Records as a reader gave them, in the form of `expected`. `idOf` tells the column of a path of names. */
  found(records: object[], idOf: (path: string[]) => number): Row[] {
    const convert = (record: object, path: string[]): Row => {
      const row: Row = {};
      for (const [name, value] of Object.entries(record)) {
        if (name === '_rescued_data') continue;
        const inner = [...path, name];
        const id = idOf(inner);
        if (id in row) throw new Error(`column ${id} is there twice: ${Object.keys(record)}`);
        const spell = {
          number: plainNumber,
          time: plainTime,
          text: String,
          group: (group) => convert(group, inner),
          list: (list) => list.map((item) => convert(item, inner)),
        }[this.columns.get(id)?.kind ?? 'text'];
        row[id] = value === null ? null : spell(value);
      }
      return row;
    };
    return sorted(records.map((record) => convert(record, [])));
  }
}

const sorted = (rows: Row[]) => rows.toSorted((a, b) => Number(a[ID]) - Number(b[ID]));
