import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PROJECT_ROOT } from '../../test/interop/support/install.js';
import { debianProgram } from '../../test/interop/support/programs.js';
import { freePort, type Service, startService } from '../../test/interop/support/service.js';
import type { Timing } from './measure.js';

/** The built command: `npm run bench` builds it first. */
export const SERDEGATE = join(PROJECT_ROOT, 'dist/serdegate.js');

/** Node's flags for our side. With PROFILE_DIR set, each of its processes and threads leaves a CPU profile there. */
export const OUR_NODE_FLAGS = process.env.PROFILE_DIR ? ['--cpu-prof', '--cpu-prof-dir', process.env.PROFILE_DIR] : [];

export const SERDEGATE_COMMAND = [process.execPath, ...OUR_NODE_FLAGS, SERDEGATE];

export interface Server extends Service {
  url: string;
  grpcAddress: string;
}

const cleanUps = new Set<() => unknown>();

/** Has `cleanUp` call `undo`, which must not wait for anything before it acts. */
export function atCleanUp(undo: () => unknown): void {
  cleanUps.add(undo);
}

/** Ends the processes and removes the folders that were made since the last call. It also runs at exit. */
export async function cleanUp(): Promise<void> {
  const undoing = [...cleanUps].reverse().map(async (undo) => undo());
  cleanUps.clear();
  await Promise.allSettled(undoing);
}
process.once('exit', cleanUp);

/** An empty folder, until `cleanUp`. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-bench-'));
  atCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A file in a folder of its own, which holds `bytes` and then `copies - 1` times all of them but the header. */
export function scratchFile(bytes: Buffer, copies = 1, headerLength = 0): string {
  const file = join(scratchFolder(), 'input');
  for (let copy = 0; copy < copies; copy++) appendFileSync(file, bytes.subarray(copy && headerLength));
  return file;
}

/** Starts `serdegate serve` on free ports, with the example schemas and an empty data folder unless `flags` differ. */
export function startGateway(flags: string[] = [], launcher: string[] = []): Promise<Server> {
  const defaults = { '--data-dir': scratchFolder(), '--schemas': join(PROJECT_ROOT, 'examples/schemas') };
  const unset = Object.entries(defaults).filter(([flag]) => !flags.includes(flag));
  return startServer([...OUR_NODE_FLAGS, SERDEGATE, 'serve', ...unset.flat(), ...flags], launcher);
}

/** Starts a Node program that takes `--port` and `--grpc-port` and answers `/readyz`. */
export async function startServer(args: string[], launcher: string[] = []): Promise<Server> {
  const [port, grpcPort] = await Promise.all([freePort(), freePort()]);
  const url = `http://127.0.0.1:${port}`;
  const ready = async (): Promise<boolean> => (await fetch(`${url}/readyz`)).ok;
  const ports = ['--port', String(port), '--grpc-port', String(grpcPort)];
  const [program, ...rest] = [...launcher, process.execPath, ...args, ...ports];
  const service = await startService(program!, rest, ready);
  // A profile is written only at an orderly exit.
  atCleanUp(() => service.stop(process.env.PROFILE_DIR ? 'SIGTERM' : 'SIGKILL'));
  return { ...service, url, grpcAddress: `127.0.0.1:${grpcPort}` };
}

export function allowedCores(): number[] {
  const ranges = /Cpus_allowed_list:\s+(\S+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1]!.split(',');
  return ranges.flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last! - first! + 1 }, (_, step) => first! + step);
  });
}

/** A launcher that confines a command to the first `count` cores that this process may use. */
export function onCores(count: number): string[] {
  return ['taskset', '--cpu-list', allowedCores().slice(0, count).join(',')];
}

/** Runs a command under GNU time, from its start to its exit, with standard output going to a file. */
export async function timeCommand(command: string[], output = '/dev/null'): Promise<Required<Timing>> {
  const time = await debianProgram('/usr/bin/time', 'time');
  const descriptor = openSync(output, 'w');
  // In a process group of its own, since ending `time` would leave the command running.
  const child = spawn(time, ['-f', '\\n%U %S %M', ...command], {
    stdio: ['ignore', descriptor, 'pipe'],
    detached: true,
  });
  // Only now, since forking takes longer as this process grows.
  const start = performance.now();
  atCleanUp(() => child.exitCode === null && process.kill(-child.pid!, 'SIGKILL'));
  const [[status], messages] = await Promise.all([once(child, 'exit'), text(child.stderr!)]);
  const wallSeconds = (performance.now() - start) / 1000;
  closeSync(descriptor);
  if (status !== 0) throw new Error(`${command.join(' ')} exited with ${status}:\n${messages}`);
  const [user, system, kibibytes] = messages.trim().split('\n').at(-1)!.split(' ').map(Number);
  return { wallSeconds, cpuSeconds: user! + system!, peakMegabytes: kibibytes! * 1024e-6 };
}
