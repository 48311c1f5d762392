/** Writes the record on the tape as a row of column buffers. */
import { BRANCH, bytes, doubles, ENTRY_WORDS, SLOT_WORDS, state, TEMP_SLOT, tape, wordAt } from '../arena.js';
import { compileRowTest, type RowPlan } from '../dataset/scan-row.js';
import { Fault, inEntry, inField, inItem } from '../fault.js';
import { toBigInt } from '../int64.js';
import { useStyle } from '../json/style.js';
import { Char } from '../json/tokens.js';
import { writeJson } from '../json/writer.js';
import { Literal, writeLiteral } from '../literal.js';
import { keyText, mergeRepeatedKeys } from '../map-keys.js';
import { Kind, type Node } from '../node.js';
import { type CodecOptions, compileWriter, type Writer } from '../plan.js';
import { resolveRecord } from '../transcode.js';
import { ColumnBuffer, type Usage } from './buffer.js';
import { CHUNK_ROWS, childTypesOf, type SqlType, STRING_BYTES } from './chunk.js';
import { addRescaled, addUnscaled, decimalBound, decimalBytes, surveyDecimal } from './decimals.js';
import type { Survey } from './sql-type.js';
import { loadTime } from './times.js';

/** How a value gets from the tape into its buffer. */
const enum Op {
  Boolean,
  Word,
  Words,
  Float,
  Span,
  Symbol,
  Time,
  Decimal,
  Struct,
  List,
  Map,
  Duration,
  /** As JSON spells it, without the quotes of a string. */
  Text,
  Json,
  Survey,
}

/** The way of each type, and the bytes of its values. Other types are times of eight bytes. */
const STORAGE: Partial<Record<SqlType['id'], [Op, number]>> = {
  BOOLEAN: [Op.Boolean, 1],
  INTEGER: [Op.Word, 4],
  UINTEGER: [Op.Word, 4],
  BIGINT: [Op.Words, 8],
  FLOAT: [Op.Float, 4],
  DOUBLE: [Op.Words, 8],
  VARCHAR: [Op.Span, STRING_BYTES],
  BLOB: [Op.Span, STRING_BYTES],
  DATE: [Op.Time, 4],
  DECIMAL: [Op.Decimal, 0],
  STRUCT: [Op.Struct, 0],
  LIST: [Op.List, 16],
  MAP: [Op.Map, 16],
};

class Column {
  readonly op: Op;
  readonly buffer: ColumnBuffer;
  /** Without its null, unless it is JSON. */
  readonly node: Node;
  /** The branch that is null, or -1. */
  readonly nullBranch: number;
  readonly isAlwaysNull: boolean;
  readonly children: Column[];
  readonly symbols: Literal[];
  /** Decimal: the bound of the values that need no rescaling, and so 0 if they all do. */
  readonly bound: number;
  readonly survey: Survey | undefined;

  constructor(
    declared: Node,
    readonly type: SqlType,
    tree: Tree,
    /** Where its slot lies in its record's block. */
    readonly offset = 0,
    readonly name = '',
  ) {
    const inner = type.alias ? undefined : declared.branches.find((branch) => branch.node.kind !== Kind.Null);
    const node = inner?.node ?? declared;
    const [op, width] = STORAGE[type.id] ?? [Op.Time, 8];
    this.op = refinedOp(op, node, type);
    this.buffer = new ColumnBuffer(op === Op.Decimal ? decimalBytes(type.width!) : width, tree.usage);
    this.node = node;
    this.nullBranch = declared.nullBranch;
    this.isAlwaysNull = node.kind === Kind.Null;
    this.symbols = node.type.kind === 'enum' ? node.type.symbols.map((symbol) => new Literal(symbol)) : [];
    this.bound = node.form === Kind.Decimal && node.scale === type.scale ? decimalBound(type.width!) : 0;
    if (type.surveyed !== undefined) tree.surveys[type.surveyed] = { hasMisfits: false, wholeDigits: 0, scale: 0 };
    this.survey = tree.surveys[type.surveyed ?? -1];
    tree.buffers.push(this.buffer);
    this.children = childTypesOf(type).map((child, index) => {
      if (op === Op.List) return new Column(node.items, child, tree);
      // A map's entries are a struct of its keys and its values, and a duration's parts are read from its bytes.
      if (op === Op.Map || node.kind === Kind.Fixed) return new Column(node, child, tree);
      if (node.kind === Kind.Map) return new Column(node.parts[index]!, child, tree);
      const name = type.entryNames![index];
      const field = node.fields[index]?.name === name ? node.fields[index] : node.fields.find((f) => f.name === name);
      return new Column(field!.node, child, tree, field!.offset, name);
    });
  }
}

interface Tree {
  usage: Usage;
  /** Parents first. */
  buffers: ColumnBuffer[];
  surveys: Survey[];
}

function refinedOp(op: Op, { kind }: Node, type: SqlType): Op {
  if (type.surveyed !== undefined) return Op.Survey;
  if (type.alias) return Op.Json;
  if (op === Op.Struct && kind === Kind.Fixed) return Op.Duration;
  if (type.id !== 'VARCHAR' || kind === Kind.String) return op;
  return kind === Kind.Enum ? Op.Symbol : Op.Text;
}

/** Turns the rows of a scan into chunks in the codec's output. `row` is a struct of fields of the plan's output. */
export class ColumnWriter {
  readonly tree: Tree = { usage: { bytes: 0 }, buffers: [], surveys: [] };
  private readonly passes: () => boolean;
  private readonly writer: Writer;
  private readonly root: Column;

  constructor(plan: RowPlan, row: SqlType, options: CodecOptions) {
    this.passes = compileRowTest(plan, options);
    this.writer = compileWriter('json', plan.row, plan.output, { ...options, json: 'plain', int64: 'number' });
    this.root = new Column(this.writer.node, row, this.tree);
  }

  /** Adds the record on the tape, if it passes the plan's filter. After an error the buffers are of no use. */
  write(): void {
    const { root, writer } = this;
    if (!this.passes()) return;
    try {
      const slot = resolveRecord(writer);
      useStyle(writer.style);
      addFields(root, tape[slot]!);
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    }
    if (root.buffer.count === CHUNK_ROWS) this.flush();
  }

  /** Moves the last rows to the output. Nothing may be written after it. */
  finish(): void {
    this.flush();
    for (const buffer of this.tree.buffers) buffer.release();
  }

  private flush(): void {
    if (this.root.buffer.count > 0) for (const buffer of this.tree.buffers) buffer.flush();
  }
}

function addFields({ buffer, children }: Column, block: number): void {
  let index = 0;
  buffer.add();
  try {
    for (; index < children.length; index++) {
      const child = children[index]!;
      addValue(child, block + child.offset);
    }
  } catch (error) {
    throw inField(error, children[index]!.name);
  }
}

function addValue(column: Column, slot: number): void {
  'use inline';
  const { buffer, op } = column;
  if (column.nullBranch >= 0 ? tape[slot + BRANCH] === column.nullBranch : column.isAlwaysNull) {
    addNull(column);
  } else if (op === Op.Span) {
    buffer.addSpan(tape[slot]!, tape[slot + 1]!);
  } else if (op === Op.Words || op === Op.Word) {
    addWords(buffer, slot);
  } else {
    addOther(column, slot);
  }
}

function addWords(buffer: ColumnBuffer, slot: number): void {
  'use inline';
  const at = buffer.add() >> 2;
  buffer.words[at] = tape[slot]!;
  if (buffer.width === 8) buffer.words[at + 1] = tape[slot + 1]!;
}

/** The fields of a struct that is null are null too. */
function addNull({ buffer, children, type }: Column): void {
  buffer.addNull();
  if (children.length > 0 && type.id === 'STRUCT') for (const child of children) addNull(child);
}

function addOther(column: Column, slot: number): void {
  const { buffer, node } = column;
  const out = state.outputTop;
  switch (column.op) {
    case Op.Boolean: {
      const at = buffer.add();
      buffer.data.setInt8(at, tape[slot]!);
      break;
    }
    case Op.Float: {
      const at = buffer.add();
      buffer.data.setFloat32(at, doubles[slot >> 1]!, true);
      break;
    }
    case Op.Symbol:
      buffer.addSpan(out, writeLiteral(column.symbols[tape[slot]!]!, out));
      break;
    case Op.Time:
      if (!loadTime(node, slot)) throw outOfRange(column, slot);
      addWords(buffer, TEMP_SLOT);
      break;
    case Op.Decimal:
      if (column.bound === 0 || !addUnscaled(buffer, slot, column.bound)) addRescaled(buffer, node, slot, column.type);
      break;
    case Op.Struct:
      addFields(column, tape[slot]!);
      break;
    case Op.List:
      addItems(column, slot);
      break;
    case Op.Map:
      addEntries(column, slot);
      break;
    default:
      addRare(column, slot);
  }
}

function addRare({ op, buffer, node, children, type, survey }: Column, slot: number): void {
  if (op === Op.Survey) {
    if (type.id === 'DECIMAL') surveyDecimal(survey!, node, slot);
    else survey!.hasMisfits ||= !loadTime(node, slot);
  } else if (op === Op.Duration) {
    buffer.add();
    for (const [index, part] of children.entries()) {
      const at = part.buffer.add();
      part.buffer.data.setInt32(at, wordAt(tape[slot]! + 4 * index), true);
    }
  } else {
    const out = state.outputTop;
    const end = writeJson(node, slot, out);
    const quotes = op === Op.Text && bytes[out] === Char.Quote ? 1 : 0;
    buffer.addSpan(out + quotes, end - quotes);
  }
}

/** A list is its first item's index and its count, each in 64 bits. */
function addList(buffer: ColumnBuffer, first: number, count: number): void {
  const at = buffer.add() >> 2;
  buffer.words[at] = first;
  buffer.words[at + 2] = count;
  buffer.words[at + 1] = buffer.words[at + 3] = 0;
}

function addItems({ buffer, node, children }: Column, list: number): void {
  const items = children[0]!;
  const count = tape[list + 1]!;
  const { itemWords } = node.items;
  let index = 0;
  addList(buffer, items.buffer.count, count);
  try {
    for (let item = tape[list]!; index < count; index++, item += itemWords) addValue(items, item);
  } catch (error) {
    throw inItem(error, index);
  }
}

function addEntries({ buffer, node, children }: Column, list: number): void {
  // Avro may repeat a key, and DuckDB may not.
  mergeRepeatedKeys(node, list);
  const entries = children[0]!;
  const keys = entries.children[0]!;
  const values = entries.children[1]!;
  const end = tape[list]! + tape[list + 1]! * ENTRY_WORDS;
  let entry = tape[list]!;
  addList(buffer, entries.buffer.count, tape[list + 1]!);
  try {
    for (; entry < end; entry += ENTRY_WORDS) {
      entries.buffer.add();
      keys.buffer.addSpan(tape[entry]!, tape[entry + 1]!);
      addValue(values, entry + SLOT_WORDS);
    }
  } catch (error) {
    throw inEntry(error, keyText(node, entry));
  }
}

function outOfRange({ type }: Column, slot: number): Fault {
  return new Fault('invalid_value', `${toBigInt(slot, false)} is outside the range of ${type.id} in SQL and Parquet`);
}
