/** What a scan does with the record on the tape: adds the values of its folders, tests it, and writes it out. */
import type { RecordType, Type } from '../../schema/model.js';
import { allocate, HEADER_WORDS, keepScratch, ROOT_SLOT, SLOT_WORDS, state, tape } from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault, inField } from '../fault.js';
import { readJson } from '../json/reader.js';
import { type JsonStyle, useStyle } from '../json/style.js';
import { Literal, writeLiteral } from '../literal.js';
import { type FieldNode, isInItsSlot } from '../node.js';
import {
  type CodecOptions,
  compileReader,
  compileWriter,
  compileWriterVia,
  type RecordFormat,
  type Writer,
} from '../plan.js';
import { beginDelimited, endDelimited, resolveRecord, writeByte, writeRecord } from '../transcode.js';
import { type Condition, compileFilter, compileInteger } from './row-filter.js';

export interface RowPlan {
  /** The fields of the record that is read, and then one for each of `folderValues`. */
  row: RecordType;
  /** As plain JSON. */
  folderValues: string[];
  /** The zone of timestamps among them. */
  folderZone: string;
  /** The condition's fields are those of its own type. */
  filter?: { type: RecordType; condition: Condition };
  output: RecordType;
  /** The output's mapping to Protobuf, when rows are written as that. */
  message?: Type;
}

const LINE_FEED = 0x0a;

/**
 * The function appends the record on the tape to the output if it passes the filter, and says whether it did. Text ends
 * with a line feed, Protobuf stands after its length, and Avro records lie back to back.
 */
export function compileRowScan(plan: RowPlan, format: RecordFormat, options: CodecOptions): () => boolean {
  const folderValues = plan.folderValues.length > 0 ? new FolderValues(plan, options) : undefined;
  const tested = plan.filter && compileWriter('avro', plan.row, plan.filter.type, options);
  const passes = plan.filter && compileFilter(tested!.node, plan.filter.condition);
  const writer = rowWriter(plan, format, options);
  const isDelimited = format === 'protobuf';
  const isLine = !isDelimited && format !== 'avro';
  return () => {
    try {
      folderValues?.add();
      if (passes !== undefined && !passes(resolveRecord(tested!))) return false;
      const mark = isDelimited ? beginDelimited() : 0;
      writeRecord(writer);
      if (isDelimited) endDelimited(mark);
      else if (isLine) writeByte(LINE_FEED);
      return true;
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    }
  };
}

/**
 * The function adds the folders' values to the record on the tape, and says whether it passes the plan's filter.
 * `onMiss` is for a filter that is one test of an integer column, and gets that column of each record that fails.
 */
export function compileRowTest(plan: RowPlan, options: CodecOptions, onMiss?: (value: number) => void): () => boolean {
  const { filter } = plan;
  const folderValues = plan.folderValues.length > 0 ? new FolderValues(plan, options) : undefined;
  const tested = filter && compileWriter('avro', plan.row, filter.type, options);
  const passes = filter && compileFilter(tested!.node, filter.condition);
  const column =
    onMiss && filter && 'fields' in filter.condition
      ? compileInteger(tested!.node, filter.condition.fields)
      : undefined;
  return () => {
    try {
      folderValues?.add();
      if (passes === undefined) return true;
      const slot = resolveRecord(tested!);
      if (passes(slot)) return true;
      if (column !== undefined) onMiss!(column(slot));
      return false;
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    }
  };
}

/** A message is made from the output and not from the row, since only the output knows its columns' earlier names. */
function rowWriter({ row, output, message }: RowPlan, format: RecordFormat, options: CodecOptions): Writer {
  if (message === undefined) return compileWriter(format, row, output, options);
  return compileWriterVia(format, row, output, message, options);
}

/** Widens the record's block, and fills the slots behind its own fields. */
class FolderValues {
  private readonly added: FieldNode[];
  private readonly ownWords: number;
  private readonly style: JsonStyle;
  private readonly texts: Literal[];
  /** Numbers are read once and then copied. Text lies in scratch space, which each record starts anew. */
  private words: Int32Array | undefined;

  constructor({ row, folderValues, folderZone }: RowPlan, options: CodecOptions) {
    const { fields } = nodeOf(row);
    this.added = fields.slice(-folderValues.length);
    this.ownWords = (fields.length - this.added.length) * SLOT_WORDS;
    this.style = compileReader('json', row, { ...options, json: 'plain', timeZone: folderZone }).style;
    this.texts = folderValues.map((text) => new Literal(text));
  }

  add(): void {
    const { ownWords, words } = this;
    const own = tape[ROOT_SLOT]!;
    const addedWords = this.added.length * SLOT_WORDS;
    // A record with nothing nested is the last thing on the tape, and grows where it is.
    const isLast = state.tapeTop === own + ownWords;
    const block = allocate(isLast ? addedWords - HEADER_WORDS : ownWords + addedWords);
    if (!isLast) {
      for (let word = -HEADER_WORDS; word < ownWords - HEADER_WORDS; word++) tape[block + word] = tape[own + word]!;
      tape[ROOT_SLOT] = block;
    }
    const first = tape[ROOT_SLOT]! + ownWords - HEADER_WORDS;
    if (words === undefined) this.read(first);
    else for (let word = 0; word < addedWords; word++) tape[first + word] = words[word]!;
  }

  private read(firstWord: number): void {
    const { added, texts } = this;
    useStyle(this.style);
    let hasSpans = false;
    for (let index = 0; index < added.length; index++) {
      const { node, offset, name } = added[index]!;
      const start = state.scratchTop;
      const slot = tape[ROOT_SLOT]! + offset;
      keepScratch(slot, start, writeLiteral(texts[index]!, start));
      try {
        readJson(node, start, slot);
      } catch (error) {
        throw inField(error, name);
      }
      hasSpans ||= !isInItsSlot(node);
    }
    if (!hasSpans) this.words = tape.slice(firstWord, firstWord + added.length * SLOT_WORDS);
  }
}
