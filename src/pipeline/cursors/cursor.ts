import type { Problem } from '../../base/errors.js';
import type { Reader } from '../../codec/plan.js';
import type { FileHeader, Segment } from '../job.js';

/** Steps through the records of one segment. */
export interface Cursor {
  /** The current record with its framing is `bytes` from `start` to `end`. `end` holds once it is read or passed. */
  bytes: Uint8Array;
  start: number;
  end: number;
  /** Its index in a list of payloads, or among the rows of a table. */
  index: number;
  /** Which of the segment's frames it has. */
  frame: number;
  /** A record's bytes say nothing without the header of their file. */
  readonly needsHeader?: boolean;
  /** Moves to the next record. False at the end. */
  advance(): boolean;
  /** Puts the record on the codec's tape. With no reader it only checks that the record is not known to be bad. */
  read(reader: Reader | undefined): void;
  /** Finds the end of a record that failed. False when nothing after it can be told apart. */
  skip(): boolean;
  /** Turns an offset that the codec gave into one in the input. */
  locate(offset: number | undefined): number;
  /** The detail of the current record's problem in the format's own terms, such as its line and column. */
  describe?(problem: Problem): string;
  /** What the segment knows of its file's header. It is asked after `describe`. */
  header?(): FileHeader;
  /** What is left, from the current record on. */
  rest(): Segment | undefined;
}
