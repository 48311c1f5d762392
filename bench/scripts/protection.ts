// Writes of profiles with one field dropped and one hashed, and with two of each, beside a plain write. Argument: records (1,000,000).
import { join } from 'node:path';
import { median } from '../support/measure.js';
import { SERDEGATE_COMMAND, scratchFile, scratchFolder, timeCommand } from '../support/processes.js';
import { figure, markdownTable } from '../support/table.js';

const records = Number(process.argv[2] ?? 1_000_000);
const DISTINCT = 50_000;
const ROUNDS = 5;

const profileOf = (id: number) => ({
  id,
  name: `User ${id.toString(36)}`,
  phone: `+4915${String(id * 7919).padStart(9, '0')}`,
  email: `user.${id}@example.com`,
  token: Math.sqrt(id + 2)
    .toString(36)
    .repeat(3),
  refresh_token: Math.cbrt(id + 2)
    .toString(36)
    .repeat(3),
  country: ['DE', 'NO', 'IT', 'JP'][id % 4],
  score: (id % 1000) / 8,
});
const fields = Object.entries(profileOf(1)).map(([name, value]) => ({
  name,
  type: typeof value === 'string' ? 'string' : name === 'id' ? 'long' : 'double',
}));
const schema = JSON.stringify({ type: 'record', name: 'Profile', fields });
const lines = Array.from({ length: DISTINCT }, (_, id) => `${JSON.stringify(profileOf(id))}\n`);
const copies = Math.ceil(records / DISTINCT);
const input = scratchFile(Buffer.from(lines.join('')), copies);

const KEY = ['--hash-key', 'benchmark'];
const WRITES = {
  Plain: [],
  'Drop one field, hash one': ['--drop', 'token', '--hash', 'phone', ...KEY],
  'Drop two fields, hash two': ['--drop', '**.*token', '--hash', 'phone,email', ...KEY],
};
const write = [...SERDEGATE_COMMAND, 'write', input, '--from', 'json', '--schema', schema, '--partition-by', 'country'];

// Each has a folder of its own, since a folder goes on protecting the fields that an earlier write protected.
const sides = Object.entries(WRITES).map(([name, flags]) => ({
  name,
  flags: ['--out', join(scratchFolder(), 'out'), '--save-mode', 'overwrite', ...flags],
  wall: [] as number[],
  cpu: [] as number[],
}));
for (let round = 0; round < ROUNDS; round++) {
  for (const side of sides) {
    const { wallSeconds, cpuSeconds } = await timeCommand([...write, ...side.flags]);
    side.wall.push((copies * DISTINCT) / wallSeconds);
    side.cpu.push((copies * DISTINCT) / cpuSeconds);
  }
}

const rates = sides.map(({ name, wall, cpu }) => ({ name, wall: median(wall), cpu: median(cpu) }));
const share = (rate: number, plain = 1): string => `${figure((100 * rate) / plain)}%`;
console.log(
  markdownTable(
    ['`serdegate write` of NDJSON', 'Records a second', 'Of plain', 'A CPU second', 'Of plain'],
    rates.map(({ name, wall, cpu }) => [
      name,
      figure(wall),
      share(wall, rates[0]?.wall),
      figure(cpu),
      share(cpu, rates[0]?.cpu),
    ]),
  ),
);
