import { Cell, MAIN_ROUTES, takesOne } from '../cells.js';
import { SchemaFolder } from '../schemas.js';
import { CORE_SHAPES, flat, small } from '../shapes/core.js';
import { PAIRINGS, type Pairing, pairingsOf, shapesOf } from '../suite.js';
import { bundle } from '../support/bundle.js';
import { send } from '../support/load.js';
import { type Server, startGateway, startServer } from '../support/processes.js';

export interface Servers {
  ours: Server;
  peer: Server;
  /** Makes a cell, and has the peer compile its conversion, which it then serves under the cell's label. */
  prepare(pairing: Pairing, records: number): Promise<Cell>;
}

/** The cells of the suites that send one record a request. */
export const ONE_RECORD = {
  cells: [...pairingsOf([small]), ...PAIRINGS].filter(({ route }) => takesOne(route)),
  isUsual: ({ shape, route }: Pairing): boolean =>
    shape === small || shape === flat || (CORE_SHAPES.includes(shape) && MAIN_ROUTES.includes(route)),
};

/** Starts the gateway, on its default settings, and the peer's server, each in a process of its own. */
export async function startServers(cells: Pairing[]): Promise<Servers> {
  const schemas = new SchemaFolder(shapesOf(cells));
  const [ours, peer] = await Promise.all([startGateway(['--schemas', schemas.path]), startPeer()]);
  await schemas.learnIds(ours.url);
  const prepare: Servers['prepare'] = async ({ shape, route }, records) => {
    const cell = new Cell(shape, route, schemas, records);
    await send(`${peer.url}/prepare?subject=${cell.label}`, Buffer.from(JSON.stringify(cell.conversion)));
    return cell;
  };
  return { ours, peer, prepare };
}

export async function startPeer(): Promise<Server> {
  return startServer([await bundle('peer/server.ts')]);
}
