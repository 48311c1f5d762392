/** Programs whose schemas keep changing. Each makes writes, and says what those mean in the model's terms. */
import type { Random } from '../../../bench/support/random.js';
import { type Column, ID, ODD_LONG, PARTITION, plainNumber, plainTime, type Row } from './model.js';

export interface Batch {
  query: string;
  body: string;
  contentType: string;
  rows: Row[];
  /** Those that the write has. */
  columns: Column[];
  /** The ids of those that it has as doubles. */
  doubles: number[];
}

export interface Producer {
  /** Changes the schema. Gives the version to register, if it has a subject. */
  change(): { schema: string; schemaType: string } | undefined;
  batch(): Batch;
  /** Tells a column by its names, given the schema that the dataset shows. */
  columnFinder(schema): (path: string[]) => number;
}

/** A column as one version has it. */
interface Field extends Column {
  name: string;
  earlierNames: string[];
  type: string;
  number: number;
}

const KEY_FIELDS = (type: string): Field[] =>
  [ID, PARTITION].map((id) => ({
    id,
    kind: 'number',
    fallback: null,
    name: ['id', 'k'][id],
    earlierNames: [],
    type,
    number: id + 1,
  }));

function textOf(random: Random, type: string): string {
  const digits = (count: number) => Array.from({ length: count }, () => random.int(0, 9)).join('');
  const whole = String(random.int(0, 1999) - (type.startsWith('u') ? 0 : 1000));
  if (type.startsWith('decimal')) return `${random.int(1, 99)}.${digits(Number(type.at(-1)))}`;
  if (type === 'millis' || type === 'micros')
    return `2026-03-01T10:00:0${digits(1)}.${digits(type === 'millis' ? 3 : 6)}Z`;
  if (type === 'enum') return random.pick(['A', 'B']);
  if (type === 'string') return `t${digits(3)}`;
  if (type === 'float' || type === 'double') return `${whole}.5`;
  if (type === 'uint64' && random.chance(1 / 4)) return '18446744073709551615';
  return (type === 'long' || type === 'int64') && random.chance(1 / 25) ? ODD_LONG : whole;
}

/** Makes rows of some fields, each as the model has it and as JSON. */
class RowMaker {
  private count = 0;

  constructor(
    private readonly random: Random,
    private readonly isNull: (field: Field) => boolean,
  ) {}

  rows(fields: Field[]): [Row, string][] {
    return Array.from({ length: this.random.int(1, 3) }, () => this.row(fields, undefined));
  }

  private row(fields: Field[], parent: number | undefined): [Row, string] {
    const members = fields
      .filter((field) => field.parent === parent)
      .map((field) => [field, ...this.value(fields, field)] as const);
    const json = members.map(([{ name }, , text]) => `${JSON.stringify(name)}:${text}`);
    return [Object.fromEntries(members.map(([{ id }, value]) => [id, value])), `{${json}}`];
  }

  private value(fields: Field[], field: Field): [unknown, string] {
    const { id, kind, type } = field;
    if (id === ID || id === PARTITION) {
      const key = String(id === ID ? this.count++ : this.random.int(0, 1));
      return [key, key];
    }
    if (this.isNull(field)) return [null, 'null'];
    if (kind === 'group') return this.row(fields, id);
    if (kind === 'list') {
      const items = Array.from({ length: this.random.int(0, 2) }, () => this.row(fields, id));
      return [items.map(([row]) => row), `[${items.map(([, json]) => json)}]`];
    }
    const text = textOf(this.random, type);
    return kind === 'number' ? [plainNumber(text), text] : [kind === 'time' ? plainTime(text) : text, `"${text}"`];
  }
}

const kindOf = (type: string): Column['kind'] =>
  ({ group: 'group', list: 'list', string: 'text', enum: 'text', millis: 'time', micros: 'time' })[type] ?? 'number';

interface Language {
  schemaType: string;
  /** The types that a new field may have, and those that each may become. */
  types: Record<string, string[]>;
  keyType: string;
  query: string;
  fallbackOf(type: string, random: Random): unknown;
  /** `groupIds` are those of every group and list that there has been. */
  print(fields: Field[], groupIds: number[]): string;
}

/** Registers versions, and writes by any of them: producers upgrade late, and skip some. */
class VersionedProducer implements Producer {
  private readonly versions: Field[][] = [];
  private readonly maker: RowMaker;
  private lastId = PARTITION;

  constructor(
    private readonly random: Random,
    private readonly language: Language,
  ) {
    this.maker = new RowMaker(random, ({ fallback }) => fallback === null && random.chance(1 / 5));
  }

  change() {
    const { random, language } = this;
    let fields = structuredClone(this.versions.at(-1)) ?? KEY_FIELDS(language.keyType);
    const field = fields.length > 2 ? random.pick(fields.slice(2)) : undefined;
    const choice = random.int(0, 9);
    if (field && choice < 3 && language.types[field.type].length > 0) {
      field.type = random.pick(language.types[field.type]);
    } else if (field && choice < 5) {
      field.earlierNames.push(field.name);
      field.name = `c${field.id}_v${this.versions.length}`;
    } else if (field && choice < 6 && !fields.some(({ parent }) => parent === field.id)) {
      fields = fields.filter((other) => other !== field);
    } else {
      const parents = fields.filter(({ kind }) => kind === 'group' || kind === 'list');
      this.add(fields, random.pick([undefined, ...parents])?.id);
      this.add(fields, undefined);
    }
    this.versions.push(fields);
    const groups = this.versions.flat().filter(({ kind }) => kind === 'group' || kind === 'list');
    return {
      schema: language.print(fields, [...new Set(groups.map(({ id }) => id))]),
      schemaType: language.schemaType,
    };
  }

  /** It takes the lowest free number, which a dropped field may have had. */
  private add(fields: Field[], parent: number | undefined, type = this.random.pick(Object.keys(this.language.types))) {
    const id = ++this.lastId;
    let number = 1;
    while (fields.some((field) => field.parent === parent && field.number === number)) number++;
    const fallback = this.language.fallbackOf(type, this.random);
    fields.push({ id, kind: kindOf(type), fallback, parent, name: `c${id}`, earlierNames: [], type, number });
    if (type === 'group' || type === 'list') this.add(fields, id, this.language.keyType);
  }

  batch(): Batch {
    const index = this.random.chance(1 / 3) ? this.random.int(0, this.versions.length - 1) : this.versions.length - 1;
    const fields = this.versions[index];
    return batchOf(
      `subject=events&version=${index + 1}&${this.language.query}`,
      fields,
      this.maker.rows(fields),
      fields.filter(({ type }) => type === 'double'),
    );
  }

  columnFinder() {
    return (path: string[]) =>
      ({ id: ID, k: PARTITION })[path.at(-1)!] ?? Number(/^c(\d+)(_v\d+)?$/.exec(path.at(-1)!)?.[1]);
  }
}

function batchOf(query: string, columns: Column[], made: [Row, string][], doubles: Column[]): Batch {
  const body = made.map(([, json]) => `${json}\n`).join('');
  const rows = made.map(([row]) => row);
  return { query, body, contentType: 'application/x-ndjson', rows, columns, doubles: doubles.map(({ id }) => id) };
}

const AVRO: Language = {
  schemaType: 'AVRO',
  keyType: 'int',
  query: '',
  types: {
    int: ['long', 'double'],
    long: ['double'],
    float: ['double'],
    double: [],
    decimal2: ['decimal4'],
    decimal4: ['decimal1'],
    decimal1: ['decimal2'],
    millis: ['micros'],
    micros: ['millis'],
    enum: [],
    string: [],
    group: [],
    list: [],
  },
  fallbackOf: (type, random) => (type === 'list' ? [] : type === 'int' && random.chance(1 / 2) ? '7' : null),
  print(fields) {
    const record = (name: string, parent?: number) => ({
      type: 'record',
      name,
      fields: fields.filter((field) => field.parent === parent).map(fieldJson),
    });
    function typeJson({ id, type }: Field) {
      if (type === 'group') return record(`G${id}`, id);
      if (type === 'list') return { type: 'array', items: record(`G${id}`, id) };
      if (type === 'enum') return { type: 'enum', name: `E${id}`, symbols: ['A', 'B'] };
      if (type.startsWith('decimal'))
        return { type: 'bytes', logicalType: 'decimal', precision: 9, scale: Number(type.at(-1)) };
      return kindOf(type) === 'time' ? { type: 'long', logicalType: `timestamp-${type}` } : type;
    }
    function fieldJson(field: Field) {
      const { name, earlierNames: aliases, fallback } = field;
      if (field.id <= PARTITION) return { name, type: field.type };
      const type = fallback === null ? ['null', typeJson(field)] : typeJson(field);
      return { name, aliases, type, default: typeof fallback === 'string' ? Number(fallback) : fallback };
    }
    return JSON.stringify(record('Event'));
  },
};

const PROTOBUF: Language = {
  schemaType: 'PROTOBUF',
  keyType: 'int32',
  query: 'message=Event',
  types: {
    int32: ['int64', 'uint32', 'uint64'],
    int64: ['uint64', 'int32'],
    uint32: ['int32', 'uint64'],
    uint64: ['int64'],
    double: [],
    string: [],
    group: [],
    list: [],
  },
  fallbackOf: (type) => (type === 'group' ? null : ({ list: [], string: '' }[type] ?? '0')),
  print(fields, groupIds) {
    const typeOf = ({ id, type }: Field) => ({ group: `G${id}`, list: `repeated G${id}` })[type] ?? type;
    const message = (name: string, parent?: number) => {
      const members = fields.filter((field) => field.parent === parent);
      return `message ${name} { ${members.map((field) => `${typeOf(field)} ${field.name} = ${field.number};`).join(' ')} }`;
    };
    // The registry refuses a version that lacks a message, so that of a dropped field stays.
    const groups = groupIds.map((id) => message(`G${id}`, id));
    return ['syntax = "proto3";', message('Event'), ...groups].join('\n');
  },
};

/** Keys that all become much the same name. */
const KEYS = ['Price ($)', 'Price (€)', 'Price (£)', '+1', '-1', '#1', 'a+b', 'a*b', 'note', 'Größe', 'at'];

/** Writes JSON and CSV with no schema. Its keys come and go, in any order, and its values grow. */
class InferredProducer implements Producer {
  private readonly fields = KEY_FIELDS('long');
  private readonly maker: RowMaker;
  /** The name that each column was first seen by. */
  private readonly names = new Map<number, string>();

  constructor(private readonly random: Random) {
    this.maker = new RowMaker(random, () => random.chance(1 / 3));
  }

  change() {
    const { random, fields } = this;
    const field = random.pick(fields);
    const wider = { long: 'double', millis: 'micros' }[field.type];
    if (field.id > PARTITION && wider) field.type = wider;
    const parent = random.pick([
      undefined,
      undefined,
      ...fields.filter(({ kind }) => kind === 'group' || kind === 'list'),
    ])?.id;
    this.add(parent, random.pick(['long', 'long', 'millis', 'string', 'group', 'list']));
    return undefined;
  }

  private add(parent: number | undefined, type: string) {
    const { fields } = this;
    const free = KEYS.filter((key) => !fields.some((field) => field.parent === parent && field.name === key));
    if (free.length === 0) return;
    const id = fields.length;
    fields.push({
      id,
      kind: kindOf(type),
      fallback: null,
      parent,
      name: this.random.pick(free),
      earlierNames: [],
      type,
      number: 0,
    });
    if (type === 'group' || type === 'list') this.add(id, 'long');
  }

  batch(): Batch {
    const { random } = this;
    const isCsv = random.chance(1 / 3);
    const isFlat = ({ kind, parent }: Field) => parent === undefined && kind !== 'group' && kind !== 'list';
    const isFirstMember = (field: Field) => this.fields.find(({ parent }) => parent === field.parent) === field;
    const fields = this.fields
      .filter((field) => field.id <= PARTITION || isFirstMember(field) || random.chance(3 / 4))
      .filter((field) => !isCsv || isFlat(field))
      .map((field) => ({ field, rank: random.int(0, 99) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ field }) => field);
    const made = this.maker.rows(fields);

    // Inference knows only the keys and the values that are there.
    const values = new Map<number, unknown[]>();
    const gather = (row) => {
      for (const [id, value] of Object.entries(row ?? {})) {
        values.set(Number(id), [...(values.get(Number(id)) ?? []), value]);
        if (typeof value === 'object') [value].flat().forEach(gather);
      }
    };
    for (const [row] of made) gather(row);
    const seen = fields.filter(({ id }) => values.has(id));
    const doubles = seen.filter(({ id, type }) => type === 'double' && values.get(id)?.some((value) => value !== null));
    const batch = batchOf('inferSchema=true', seen, made, doubles);
    if (!isCsv) return batch;
    const lines = [fields.map(({ name }) => name), ...batch.rows.map((row) => fields.map(({ id }) => row[id] ?? ''))];
    return { ...batch, body: lines.map((cells) => `${cells}\n`).join(''), contentType: 'text/csv' };
  }

  columnFinder(schema) {
    const recordIn = (type) =>
      Array.isArray(type)
        ? recordIn(type.find((branch) => branch !== 'null'))
        : type.items
          ? recordIn(type.items)
          : type;
    return (path: string[]) => {
      let [record, column]: [unknown, Field | undefined] = [schema, undefined];
      for (const name of path) {
        const shown = record.fields.find((field) => field.name === name);
        const keys = shown ? [shown.name, ...(shown.aliases ?? [])] : [name];
        const parent = column?.id;
        column = this.fields.find((field) => field.parent === parent && keys.includes(field.name))!;
        record = shown && recordIn(shown.type);
        if ((this.names.get(column.id) ?? name) !== name)
          throw new Error(`${this.names.get(column.id)} became ${name}`);
        this.names.set(column.id, name);
      }
      return column!.id;
    };
  }
}

export const PRODUCERS: Record<string, (random: Random) => Producer> = {
  Avro: (random) => new VersionedProducer(random, AVRO),
  Protobuf: (random) => new VersionedProducer(random, PROTOBUF),
  inferred: (random) => new InferredProducer(random),
};
