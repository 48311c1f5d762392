import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { resolveSettings } from '../../src/cli/settings/resolve.js';
import { SETTINGS } from '../../src/cli/settings/settings.js';
import { createLog } from '../../src/cli/wiring/log.js';
import { startServer } from '../../src/cli/wiring/start-server.js';

const BIN = resolve('dist/serdegate.js');

/** The folder that the caller gave, which outlives the gateway, or a fresh one that goes with it. */
function dataFolder(given?: string) {
  const dataDir = given ?? mkdtempSync(join(tmpdir(), 'serdegate-test-'));
  return { dataDir, remove: () => given ?? rmSync(dataDir, { recursive: true, force: true }) };
}

/** `fetch` against a gateway. A body makes it a POST, and `json` is a body sent as JSON. */
function clientOf(url: string) {
  return (path: string, { json, ...init }: RequestInit & { json?: unknown } = {}) => {
    const body = json === undefined ? init.body : JSON.stringify(json);
    const headers = { ...(json !== undefined && { 'content-type': 'application/json' }), ...init.headers };
    return fetch(url + path, { method: body === undefined ? 'GET' : 'POST', duplex: 'half', ...init, body, headers });
  };
}

/** A gateway in this process, on free ports. Settings are given as they would be typed. */
export async function startGateway(given: Record<string, unknown> & { dataDir?: string } = {}) {
  const { dataDir, remove } = dataFolder(given.dataDir);
  const typed = Object.entries({ port: 0, grpcPort: 0, ...given, dataDir }).map(([key, value]) => [
    key,
    typeof value === 'object' || value === undefined ? value : String(value),
  ]);
  const logs: Record<string, unknown>[] = [];
  function write(line: string) {
    logs.push(JSON.parse(line));
    if (line.includes('"level":"error"')) process.stderr.write(line);
  }
  try {
    const settings = await resolveSettings(SETTINGS, Object.fromEntries(typed), {});
    const server = await startServer(settings, createLog(settings.logLevel, { write }));
    return { ...server, dataDir, logs, fetch: clientOf(server.url), stop: () => server.stop().finally(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}

export type TestGateway = Awaited<ReturnType<typeof startGateway>>;

/** The built `serdegate serve` as a child process, on free ports. `stop` gives its exit status. */
export async function spawnGateway(flags: string[] = [], options: { dataDir?: string; env?: object } = {}) {
  const { dataDir, remove } = dataFolder(options.dataDir);
  const args = [BIN, 'serve', '--port', '0', '--grpc-port', '0', '--data-dir', dataDir, ...flags];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...options.env }, stdio: 'pipe' });
  const exited = once(child, 'close').finally(remove);
  const logs: string[] = [];
  const ready = await new Promise<{ url: string; grpcAddress: string; adminUrl?: string }>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      logs.push(line);
      if (line.includes('"msg":"ready"')) resolve(JSON.parse(line));
    });
    exited.then(([status]) => reject(new Error(`the gateway exited with ${status}:\n${logs.join('\n')}`)), reject);
  });
  async function stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    child.kill(signal);
    return (await exited)[0];
  }
  const { url, grpcAddress, adminUrl } = ready;
  return { url, grpcAddress, adminUrl, dataDir, logs, child, fetch: clientOf(url), stop };
}

/** Runs the built command to its end. It blocks, so it cannot talk to a gateway in this process. */
export function runCli(args: string[], options: { input?: string | Uint8Array; cwd?: string; env?: object } = {}) {
  const env = { ...process.env, ...options.env };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
    ...options,
    env,
    maxBuffer: 2 ** 28,
  });
  return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
}
