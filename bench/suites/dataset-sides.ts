import { basename, join } from 'node:path';
import { printBookings } from '../peer/bookings.js';
import { BOOKING_SCHEMA } from '../support/bookings.js';
import { bundle } from '../support/bundle.js';
import { send } from '../support/load.js';
import { SERDEGATE_COMMAND, type Server, scratchFolder, startGateway } from '../support/processes.js';
import { startPeer } from './servers.js';

const BY_MONTH = ['year(check_in)', 'month(check_in)'];

/** How each interface of one side asks for a job. */
interface Requests {
  command: string[];
  http: string;
  grpc: object;
}

/** Ours or the peer. A dataset is known by its folder. */
export interface DatasetSide {
  server: Server;
  newDataset(): Promise<string>;
  /** Only the command takes `file`; the others send it. */
  write(folder: string, file: string, isLarge: boolean): Requests;
  scan(folder: string, minGuests: number): Requests;
  /** Resolves once all that the server has been sent is in the folder's files. */
  flush(folder: string): Promise<unknown>;
}

export async function ourSide(): Promise<DatasetSide> {
  const storage = scratchFolder();
  const server = await startGateway(['--storage', storage]);
  const pathOf = (folder: string): string => `/v1/datasets/${basename(folder)}`;
  let count = 0;
  return {
    server,
    async newDataset() {
      const folder = join(storage, `bookings${count++}`);
      const body = JSON.stringify({ subject: 'booking', partitionBy: BY_MONTH });
      await fetch(server.url + pathOf(folder), { method: 'PUT', body });
      return folder;
    },
    write: (folder, file) => ({
      command: [
        ...SERDEGATE_COMMAND,
        'write',
        file,
        '-o',
        folder,
        '--schema',
        BOOKING_SCHEMA,
        '--partition-by',
        BY_MONTH.join(),
      ],
      http: `${pathOf(folder)}/records`,
      grpc: { dataset: basename(folder), from: 'json' },
    }),
    scan(folder, minGuests) {
      // Every booking has a guest.
      const filter = minGuests > 1 ? `guests >= ${minGuests}` : '';
      return {
        command: [...SERDEGATE_COMMAND, 'read', folder, ...(filter ? ['--filter', filter] : [])],
        http: `${pathOf(folder)}/records${filter && `?filter=${encodeURIComponent(filter)}`}`,
        grpc: { dataset: basename(folder), filter },
      };
    },
    flush: (folder) => send(`${server.url}${pathOf(folder)}/flush`, Buffer.alloc(0)),
  };
}

export async function peerSide(): Promise<DatasetSide> {
  const command = [process.execPath, await bundle('peer/bookings-cli.ts')];
  return {
    server: await startPeer(),
    newDataset: async () => scratchFolder(),
    write: (dataset, file, isLarge) => ({
      command: [...command, 'write', dataset, file],
      http: `/${isLarge ? 'large-' : ''}records?${new URLSearchParams({ dataset })}`,
      grpc: { dataset },
    }),
    scan: (dataset, minGuests) => ({
      command: [...command, 'scan', dataset, String(minGuests)],
      http: `/records?${new URLSearchParams({ dataset, filter: String(minGuests) })}`,
      grpc: { dataset, filter: String(minGuests) },
    }),
    flush: async () => {},
  };
}

/** The bookings in a folder's files as NDJSON, read by avsc. */
export async function linesIn(folder: string): Promise<string> {
  const pieces: string[] = [];
  await printBookings(folder, 1, (text) => pieces.push(text));
  return pieces.join('');
}
