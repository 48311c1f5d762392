import type { Problem } from '../../base/errors.js';
import { compressHere, decompressHere } from '../container/codecs.js';
import { runPass } from '../pass.js';

/** What a worker thread can be asked to do. */
export const TASKS = { runPass, compressHere, decompressHere };

export type TaskName = keyof typeof TASKS;
export type TaskArguments<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>;
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

export interface TaskRequest {
  name: TaskName;
  args: unknown[];
}

export type TaskReply = { result: unknown } | { problem: Problem } | { failure: Error };
