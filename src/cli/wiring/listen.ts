import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { GatewayError } from '../../base/errors.js';

/** A Unix socket when `path` is set, else a port. */
export interface Address {
  host: string;
  port: number;
  path?: string;
}

/** The operating system silently truncates a longer path. */
const MAX_SOCKET_PATH_BYTES = 103;

const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'something else is listening there',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the name is not known',
  EACCES: 'permission is denied, or the folder is missing',
};

export interface Listener {
  /** `127.0.0.1:8081`, or `unix:/run/serdegate.sock`. */
  address: string;
  /** Closes the connections that are still open. */
  destroy(): void;
}

/** The error names `flag` when the address is not available. */
export async function listen(server: Server, { host, port, path }: Address, flag: string): Promise<Listener> {
  const refuse = (cause: string): GatewayError =>
    new GatewayError('invalid_option', `cannot listen on ${path ?? `${host}:${port}`}: ${cause}; change ${flag}`);
  if (path && Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) throw refuse('the path is too long for a socket');
  if (path) await removeDeadSocket(path);

  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(path ? { path } : { host, port, backlog: 4096 }), 'listening').catch((error) => {
    throw refuse(CAUSES[error.code] ?? error.message);
  });
  // A connection that cannot be accepted, for want of memory or descriptors, must not end the process.
  server.on('error', () => {});
  const bound = server.address() as AddressInfo;
  return {
    address: path ? `unix:${resolve(path)}` : `${host.includes(':') ? `[${host}]` : host}:${bound.port}`,
    destroy(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A process that was killed leaves its socket file behind. */
async function removeDeadSocket(path: string): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isSocket()) return;
  const probe = connect(path);
  await once(probe, 'connect').catch((error) => error.code === 'ECONNREFUSED' && rmSync(path));
  probe.destroy();
}
