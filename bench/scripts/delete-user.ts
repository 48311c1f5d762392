// Deleting one user's records from 50 files, beside scans of the same dataset. Argument: records (5,000,000)
import { deepEqual, equal } from 'node:assert/strict';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { send } from '../support/load.js';
import { median, type Timing, timed } from '../support/measure.js';
import { startGateway } from '../support/processes.js';
import { figure, markdownTable } from '../support/table.js';

const FILES = 50;
const ROUNDS = 3;
/** A rare user has records in this many files. */
const RARE_FILES = 3;
const records = Number(process.argv[2] ?? 5_000_000);
const perFile = Math.floor(records / FILES);
const FIELDS = { id: 'long', user: 'string', day: 'int', page: 'string', amount: 'double' };
const schema = {
  type: 'record',
  name: 'Visit',
  fields: Object.entries(FIELDS).map(([name, type]) => ({ name, type })),
};

/** A frequent user has a record in every block of every file. */
function userOf(day: number, row: number): string {
  if (row % 1000 < ROUNDS) return `frequent${row % 1000}`;
  return row === ROUNDS && day < ROUNDS * RARE_FILES ? `rare${day % ROUNDS}` : `user${(row * 7919 + day) % 500_000}`;
}

function linesOf(day: number): Buffer {
  const lineOf = (_: unknown, row: number): string =>
    `{"id":${day * perFile + row},"user":"${userOf(day, row)}","day":${day},"page":"/items/${row % 9973}","amount":${(row % 5000) / 4}}`;
  return Buffer.from(Array.from({ length: perFile }, lineOf).join('\n'));
}

const { url, pid, stop } = await startGateway();
try {
  const dataset = `${url}/v1/datasets/visits`;
  await fetch(dataset, { method: 'PUT', body: JSON.stringify({ schema, partitionBy: ['day'] }) });
  for (let day = 0; day < FILES; day++) await send(`${dataset}/records`, linesOf(day), 'application/x-ndjson');
  await send(`${dataset}/flush`, Buffer.alloc(0));

  const paths = async (): Promise<string[]> =>
    (JSON.parse(String(await send(dataset))) as { files: { path: string }[] }).files.map(({ path }) => path);
  const ofUser = (user: string): string => `${dataset}/records?${new URLSearchParams({ filter: `user = '${user}'` })}`;
  async function scan(address: string): Promise<void> {
    const { body } = await fetch(address);
    await pipeline(body as AsyncIterable<Uint8Array>, new Writable({ write: (_chunk, _encoding, done) => done() }));
  }
  async function remove(user: string, deleted: number, files: number): Promise<Timing> {
    const before = await paths();
    const timing = await timed(
      async () => deepEqual(await (await fetch(ofUser(user), { method: 'DELETE' })).json(), { deleted }),
      pid,
    );
    equal((await paths()).filter((path) => !before.includes(path)).length, files, 'Other files were rewritten');
    return timing;
  }
  const jobs: Record<string, (round: number) => Promise<Timing>> = {
    'Scan of all records, as JSON': () => timed(() => scan(`${dataset}/records`), pid),
    "Scan for one user's records": (round) => timed(() => scan(ofUser(`rare${round}`)), pid),
    [`Deleting a user who is in ${RARE_FILES} files`]: (round) => remove(`rare${round}`, RARE_FILES, RARE_FILES),
    'Deleting a user who is in every block': (round) =>
      remove(`frequent${round}`, FILES * Math.ceil((perFile - round) / 1000), FILES),
  };
  const timings = Object.values(jobs).map((): Timing[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, job] of Object.values(jobs).entries()) timings[index]!.push(await job(round));
  }
  const seconds = timings.map((rounds) => median(rounds.map((timing) => timing.wallSeconds)));
  const cpu = timings.map((rounds) => median(rounds.map((timing) => timing.cpuSeconds)));
  const rows = Object.keys(jobs).map((name, index) => [
    name,
    ...[seconds[index]!, cpu[index]!, cpu[0]! / cpu[index]!, cpu[1]! / cpu[index]!].map(figure),
  ]);
  console.log(
    `The dataset has ${figure(perFile * FILES)} records. Each deletion rewrote only the files that held its user.\n`,
  );
  console.log(
    markdownTable(
      [
        'Median of 3',
        'Seconds',
        'CPU seconds',
        'Speed per core against the whole scan',
        'Against the scan for one user',
      ],
      rows,
    ),
  );
} finally {
  await stop();
}
