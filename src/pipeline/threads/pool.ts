import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { GatewayError } from '../../base/errors.js';
import { isMemorySmall, threadsWithinMemory } from '../../base/memory-bounds.js';
import { packageFile } from '../../base/package-file.js';
import { createChannelMemory, TASKS_PER_THREAD, ThreadChannel, type ThreadMessage } from './channel.js';
import type { TaskArguments, TaskName, TaskReply, TaskRequest, TaskResult } from './tasks.js';

/** More than four gain nothing, since the main thread cannot receive and split the input any faster. */
const MAX_THREADS = Math.min(availableParallelism(), 4);
/** One core is left to the main thread, which converts too. */
const CORES_FOR_THREADS = availableParallelism() - 1;
const IDLE_MS = 30_000;
/** A thread returns its memory to the system only when it ends, so one that has held this much ends sooner. */
const LARGE_TASK_BYTES = 16 * 1024 * 1024;
/** Such a thread still waits briefly, since the next pass of a large block may be about to arrive. */
const IDLE_AFTER_LARGE_TASK_MS = 250;
/** Long enough for the last of what the main thread gathered to be converted. */
const OCCUPIED_MS = 500;
const MAX_TYPES_PER_THREAD = 2000;

interface Task {
  request: TaskRequest;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const threads = new Set<Thread>();
/** By owner, in the order of their turns. */
const waiting = new Map<object, Task[]>();
let occupiedUntil = 0;

export function threadCount(): number {
  return Math.min(MAX_THREADS, threadsWithinMemory());
}

/** Threads past this many start only when the others are full. */
function usualThreads(): number {
  return Math.min(CORES_FOR_THREADS, threadCount());
}

/** Says that the main thread fills its core with other work for now, so that a further thread would only slow it. */
export function occupyMainThread(): void {
  occupiedUntil = performance.now() + OCCUPIED_MS;
}

export function isMainThreadOccupied(): boolean {
  return threadCount() > 1 && performance.now() < occupiedUntil;
}

/** A worker thread. It remembers the types that it has been sent, which a general-purpose pool would not allow. */
class Thread {
  readonly tasks: Task[] = [];
  readonly #memory = createChannelMemory();
  readonly #channel = new ThreadChannel('pool', this.#memory);
  readonly #worker = new Worker(packageFile('dist/worker.cjs'), {
    workerData: this.#memory,
    // Flags such as --input-type or --inspect are meant for the main thread.
    execArgv: [],
    // A small young generation is collected often, which frees the buffers of finished tasks early.
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  #idleTimer?: NodeJS.Timeout;

  constructor() {
    this.#worker.on('message', (message: ThreadMessage) => this.#finish(this.#channel.unpack(message) as TaskReply));
    this.#worker.on('error', (error) => this.#end(error));
    this.#worker.on('exit', (code) => this.#end(new Error(`a worker thread stopped with status ${code}`)));
    this.#rest();
    threads.add(this);
  }

  /** A thread that holds too many types takes no more tasks, and is replaced once it has finished its own. */
  get isRetired(): boolean {
    return this.#channel.typesSent > MAX_TYPES_PER_THREAD;
  }

  start(task: Task): void {
    try {
      this.#channel.send(this.#worker, task.request);
    } catch (error) {
      task.reject(error);
      // The channel counts types as sent that never arrived, so the thread must be retired.
      this.#channel.typesSent = Number.POSITIVE_INFINITY;
      if (this.tasks.length === 0) this.#end();
      return;
    }
    clearTimeout(this.#idleTimer);
    this.tasks.push(task);
    this.#worker.ref();
  }

  #finish(reply: TaskReply): void {
    const task = this.tasks.shift();
    if ('result' in reply) task?.resolve(reply.result);
    else task?.reject('problem' in reply ? GatewayError.from(reply.problem) : reply.failure);
    if (this.tasks.length === 0) {
      this.#rest();
      if (this.isRetired) this.#end();
    }
    dispatch();
  }

  #rest(): void {
    this.#worker.unref();
    const idleMs = this.#channel.largestBytes > LARGE_TASK_BYTES ? IDLE_AFTER_LARGE_TASK_MS : IDLE_MS;
    this.#idleTimer = setTimeout(() => this.#end(), idleMs).unref();
  }

  #end(error?: unknown): void {
    if (!threads.delete(this)) return;
    clearTimeout(this.#idleTimer);
    void this.#worker.terminate();
    for (const task of this.tasks.splice(0)) task.reject(error);
    dispatch();
  }
}

function freeThread(): Thread | undefined {
  let best: Thread | undefined;
  for (const thread of threads) {
    if (!thread.isRetired && thread.tasks.length < (best?.tasks.length ?? TASKS_PER_THREAD)) best = thread;
  }
  const wanted = best === undefined && !isMainThreadOccupied() ? threadCount() : usualThreads();
  return best?.tasks.length === 0 || threads.size >= wanted ? best : new Thread();
}

/** Starts the threads before their first task, since starting one takes as long as converting several megabytes. */
export function startThreads(): void {
  if (isMemorySmall()) return;
  while (threads.size < usualThreads()) new Thread();
}

/** Takes one task from each owner in rotation. An owner that is set again comes round again in the same loop. */
function dispatch(): void {
  for (const [owner, tasks] of waiting) {
    const thread = freeThread();
    if (thread === undefined) return;
    const task = tasks.shift()!;
    waiting.delete(owner);
    if (tasks.length > 0) waiting.set(owner, tasks);
    thread.start(task);
  }
}

function taskCount(): number {
  let count = 0;
  for (const tasks of waiting.values()) count += tasks.length;
  for (const thread of threads) count += thread.tasks.length;
  return count;
}

export function hasThreads(): boolean {
  return threads.size > 0;
}

export function hasRunningTasks(): boolean {
  return taskCount() > 0;
}

export function hasFreeThread(): boolean {
  return taskCount() < usualThreads() * TASKS_PER_THREAD;
}

/** Runs a task on a worker thread. Threads start on first need, end when idle, and never keep the process alive. */
export function runOnThread<Name extends TaskName>(
  name: Name,
  ...args: TaskArguments<Name>
): Promise<TaskResult<Name>> {
  return runOnThreadFor(args, name, ...args);
}

/** The same for one of a job's many tasks, which wait for their `owner`'s turns. */
export function runOnThreadFor<Name extends TaskName>(
  owner: object,
  name: Name,
  ...args: TaskArguments<Name>
): Promise<TaskResult<Name>> {
  return new Promise((resolve, reject) => {
    const tasks = waiting.get(owner) ?? [];
    tasks.push({ request: { name, args }, resolve: resolve as Task['resolve'], reject });
    waiting.set(owner, tasks);
    dispatch();
  });
}

/** Drops an owner's tasks that no thread has yet. Their promises never settle. */
export function withdrawTasks(owner: object): void {
  waiting.delete(owner);
}
