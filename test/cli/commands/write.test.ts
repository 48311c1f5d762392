import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openOutFolder } from '../../../src/cli/arguments/out-folder.js';
import { filesBelow, readFolder } from '../../support/avro-files.js';
import { runCli, startGateway } from '../../support/gateway.js';

const scratch = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

test('writes a CSV file as a partitioned folder, but not twice', async () => {
  const [input, out] = [join(scratch, 'bookings.csv'), join(scratch, 'bookings')];
  writeFileSync(input, '\uFEFFbooking_id;check_in;amount\r\n1;2026-03-01;1.50\r\n2;2026-04-01;2\r\nx;2026-04-01;2\r\n');
  const args = ['write', input, '--out', out, '--schema', 'examples/schemas/booking.avsc', '--mode', 'permissive'];
  expect(runCli([...args, '--partition-by', 'year(check_in)', '--partition-by', 'month(check_in)'])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/wrote 2 records.*1 .*_dead_letters/),
  });
  expect(await readFolder(out)).toMatchObject([
    { partition: 'year=2026/month=3', records: [{ booking_id: 1 }] },
    { partition: 'year=2026/month=4', records: [{ booking_id: 2 }] },
  ]);
  expect(filesBelow(join(out, '_dead_letters'))).toHaveLength(1);
  expect(runCli(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('--save-mode') });
});

test("a running gateway's folder is refused, and a stopped one's is not overwritten", async () => {
  const dataDir = join(scratch, 'data');
  const folder = join(dataDir, 'datasets/d');
  const server = await startGateway({ dataDir });
  await expect(openOutFolder(folder, {}, { saveMode: 'append' })).rejects.toThrow(
    /running gateway.*POST \/v1\/datasets/,
  );
  await server.stop();
  await expect(openOutFolder(folder, {}, { saveMode: 'overwrite' })).rejects.toThrow("a gateway's datasets");
  expect(await openOutFolder(folder, {}, { saveMode: 'append' })).toMatchObject({ location: folder });
});

test.each(['', 'package.json'])('--out %j is no folder', async (location) => {
  await expect(openOutFolder(location, {}, { saveMode: 'overwrite' })).rejects.toMatchObject({
    code: 'invalid_option',
  });
});

test('partition columns can be left out of the files', async () => {
  const out = join(scratch, 'left-out');
  const args = ['write', '--out', out, '--partition-by', 'k', '--no-keep-partition-columns'];
  expect(runCli(args, { input: '{"id":1,"k":"a"}' }).status).toBe(0);
  expect((await readFolder(out)).map(({ partition, records }) => [partition, records])).toEqual([['k=a', [{ id: 1 }]]]);
});
