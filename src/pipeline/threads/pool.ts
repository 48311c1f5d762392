import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { GatewayError } from '../../base/errors.js';
import { packageFile } from '../../base/package-file.js';
import { createMailboxes, type Parcel, TASKS_PER_THREAD, ThreadChannel } from './channel.js';
import type { TaskArguments, TaskName, TaskReply, TaskRequest, TaskResult } from './tasks.js';

/** Past four, the one thread that receives and cuts the input is the limit. */
export const THREAD_COUNT = Math.min(availableParallelism(), 4);
const IDLE_MS = 30_000;
/** Memory that a thread has touched is given back only when it ends, so one that has held this much ends sooner. */
const GROWN_BYTES = 16 * 1024 * 1024;
/** Not at once: the next pass of a large block is about to arrive. */
const GROWN_IDLE_MS = 250;
const MAX_TYPES_PER_THREAD = 2000;

interface Task {
  request: TaskRequest;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const threads = new Set<Thread>();
const waiting: Task[] = [];
/** Threads past this many start only when the others are full. */
let usualThreads = THREAD_COUNT;

/** A worker with the types that it has been sent, which is why this is not a general-purpose pool. */
class Thread {
  readonly tasks: Task[] = [];
  readonly #mailboxes = createMailboxes();
  readonly #channel = new ThreadChannel('pool', this.#mailboxes);
  readonly #worker = new Worker(packageFile('dist/worker.js'), {
    workerData: this.#mailboxes,
    // Flags such as --input-type or --inspect are meant for the main thread.
    execArgv: [],
    // A small nursery is swept often, and with it the buffers of finished tasks.
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  #idleTimer?: NodeJS.Timeout;

  constructor() {
    this.#worker.on('message', (parcel: Parcel) => this.#finish(this.#channel.unpack(parcel) as TaskReply));
    this.#worker.on('error', (error) => this.#end(error));
    this.#worker.on('exit', (code) => this.#end(new Error(`a worker thread stopped with status ${code}`)));
    this.#worker.unref();
    threads.add(this);
  }

  /** It takes no more tasks, and is replaced once it has done those that it has. */
  get retired(): boolean {
    return this.#channel.typesSent > MAX_TYPES_PER_THREAD;
  }

  start(task: Task): void {
    try {
      this.#channel.send(this.#worker, task.request);
    } catch (error) {
      task.reject(error);
      // Types that count as sent have not arrived.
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
      this.#worker.unref();
      const idleMs = this.#channel.largestBytes > GROWN_BYTES ? GROWN_IDLE_MS : IDLE_MS;
      this.#idleTimer = setTimeout(() => this.#end(), idleMs).unref();
      if (this.retired) this.#end();
    }
    dispatch();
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
    if (!thread.retired && thread.tasks.length < (best?.tasks.length ?? TASKS_PER_THREAD)) best = thread;
  }
  const wanted = best === undefined ? THREAD_COUNT : usualThreads;
  return best?.tasks.length === 0 || threads.size >= wanted ? best : new Thread();
}

/** Leaves one core to the main thread, which converts too. */
export function leaveCoreToMainThread(): void {
  usualThreads = Math.min(availableParallelism() - 1, THREAD_COUNT);
}

/** Starts the threads ahead of their first task, since each takes as long to start as several megabytes to convert. */
export function startThreads(): void {
  while (threads.size < usualThreads) new Thread();
}

function dispatch(): void {
  while (waiting.length > 0) {
    const thread = freeThread();
    if (thread === undefined) return;
    thread.start(waiting.shift()!);
  }
}

function taskCount(): number {
  let count = waiting.length;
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
  return taskCount() < usualThreads * TASKS_PER_THREAD;
}

/** Runs a task on a worker thread. Threads start on first need, end when idle, and never keep the process alive. */
export function runOnThread<Name extends TaskName>(
  name: Name,
  ...args: TaskArguments<Name>
): Promise<TaskResult<Name>> {
  return new Promise((resolve, reject) => {
    waiting.push({ request: { name, args }, resolve: resolve as Task['resolve'], reject });
    dispatch();
  });
}
