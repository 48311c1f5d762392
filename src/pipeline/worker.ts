import { parentPort, workerData } from 'node:worker_threads';
import { GatewayError } from '../base/errors.js';
import { release } from './memory.js';
import { ThreadChannel, type ThreadMessage } from './threads/channel.js';
import { TASKS, type TaskReply, type TaskRequest } from './threads/tasks.js';

const port = parentPort!;
const channel = new ThreadChannel('worker', workerData);

async function perform({ name, args }: TaskRequest): Promise<TaskReply> {
  try {
    return { result: await (TASKS[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    if (error instanceof GatewayError) return { problem: error.toProblem() };
    return { failure: error instanceof Error ? error : new Error(String(error)) };
  }
}

// Tasks run one at a time, so that replies leave in the order of their requests.
let previous = Promise.resolve();
port.on('message', (request: ThreadMessage) => {
  previous = previous.then(async () => {
    channel.send(port, await perform(channel.unpack(request) as TaskRequest));
    for (const memory of request.transferred) if (memory.byteLength > 0) release(new Uint8Array(memory));
  });
});
