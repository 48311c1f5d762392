import { expect, onTestFinished, test, vi } from 'vitest';
import { MergedSchema } from '../../../src/schema/avro/merged-schema.js';
import { parseAvroType } from '../../../src/schema/avro/parse.js';
import { startGateway } from '../../support/gateway.js';

vi.mock('../../../src/schema/avro/parse.js', { spy: true });

test('after the first read, one with a limit does no work for the versions that it does not reach', async () => {
  const server = await startGateway();
  onTestFinished(server.stop);
  const fields: object[] = [{ name: 'id', type: 'int' }];
  for (let id = 0; id < 40; id++) {
    fields.push({ name: `f${id}`, type: ['null', 'int'], default: null });
    const schema = JSON.stringify({ type: 'record', name: 'R', fields });
    expect((await server.fetch(`/v1/datasets/d/records?schema=${schema}`, { json: { id } })).status).toBe(200);
  }
  const views = vi.spyOn(MergedSchema.prototype, 'viewOf');
  onTestFinished(() => views.mockRestore());
  const read = async (query: string) => (await server.fetch(`/v1/datasets/d/records?limit=1&${query}`)).json();

  for (const query of ['', 'columns=id,f39&filter=id>=0']) {
    views.mockClear();
    const first = await read(query);
    expect(first).toMatchObject({ id: 0, f39: null });
    expect(views.mock.calls.length).toBeGreaterThanOrEqual(40);
    views.mockClear();
    vi.mocked(parseAvroType).mockClear();
    expect(await read(query)).toEqual(first);
    // A few files are read ahead.
    expect(views.mock.calls.length).toBeLessThan(16);
    expect(parseAvroType).not.toHaveBeenCalled();
  }
});
