/** The parts of one record, as a walk over its bytes finds them. Nothing here is on a conversion's path. */
import { clip } from '../../base/hints.js';
import { describeType } from '../../schema/model.js';
import { bytes, state } from '../arena.js';
import { writeJson } from '../json/writer.js';
import type { Node } from '../node.js';

const MAX_PARTS = 2000;
const MAX_NAME_LENGTH = 120;
const MAX_VALUE_BYTES = 1000;

/** A range of bytes and what it means. Parts come in the order of the bytes, each before those within it. */
export interface Part {
  name: string;
  /** How many parts enclose this one. */
  depth: number;
  role: 'framing' | 'field' | 'unknown';
  type: string;
  start: number;
  /** What lies before this is the value's tag, key, branch or length. */
  valueStart: number;
  end: number;
  /** As JSON text, cut with `…` when it is long. Absent for what has parts of its own. */
  value?: string;
  /** What the bytes around the value say. */
  note?: string;
  /** Reading stopped inside this part. */
  isUnfinished?: boolean;
}

/** Ends a walk. */
export class Stop {}

export class Outline {
  readonly parts: Part[] = [];
  /** Whether there were more parts than are kept. */
  isCut = false;
  private depth = 0;

  /** No part starts after `failsAt`, the byte that the reader refused. */
  constructor(private readonly failsAt: number) {}

  /** Adds the part that starts at `start`. `read` fills it in, and returns where it ends. */
  add(name: string, type: Node | string, start: number, read: (part: Part) => number): number {
    this.isCut = this.parts.length >= MAX_PARTS;
    if (this.isCut || start > this.failsAt || this.depth > state.limits.maxDepth) throw new Stop();
    const part: Part = {
      name: clip(name, MAX_NAME_LENGTH),
      depth: this.depth++,
      role: 'field',
      type: typeof type === 'string' ? clip(type, MAX_NAME_LENGTH) : typeName(type),
      start,
      valueStart: start,
      end: start,
    };
    this.parts.push(part);
    try {
      part.end = read(part);
      if (part.end > this.failsAt) throw new Stop();
      return part.end;
    } catch (error) {
      const reached = this.isCut || this.failsAt > state.end ? (this.parts.at(-1) ?? part).end : this.failsAt + 1;
      part.end = Math.min(Math.max(reached, part.valueStart, part.end), state.end);
      part.isUnfinished = true;
      throw error;
    } finally {
      this.depth--;
    }
  }
}

export function typeName({ type }: Node): string {
  return clip(describeType(type), MAX_NAME_LENGTH);
}

export function addNote(part: Part, note: string): void {
  part.note = part.note === undefined ? note : `${part.note}, ${note}`;
}

/** The value in `slot` as the JSON writer prints it. The output is left as it was. */
export function printed(node: Node, slot: number): string {
  const start = state.outputTop;
  const end = writeJson(node, slot, start);
  if (end - start <= MAX_VALUE_BYTES) return bytes.toString('utf8', start, end);
  return `${bytes.toString('utf8', start, start + MAX_VALUE_BYTES).replace(/\uFFFD$/, '')}…`;
}
