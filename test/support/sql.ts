import { vi } from 'vitest';
import { DiskStore } from '../../src/store/files/disk.js';
import type { TestGateway } from './gateway.js';

/** Calls of a gateway's SQL and datasets, with a key if one is given. */
export function sqlClient(server: () => Pick<TestGateway, 'fetch'>, key?: string) {
  const headers = key ? { authorization: `Bearer ${key}` } : {};
  const send = (query: string, options = {}, init = {}) =>
    server().fetch('/v1/sql', { json: { query, ...options }, headers, ...init });
  async function text(path: string, init = {}) {
    const response = await server().fetch(path, { headers, ...init });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }
  return {
    send,
    text,
    rows: async (query: string, options = {}) =>
      (await text('/v1/sql', { json: { query, ...options } }))
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    async refusal(query: string, options = {}) {
      const response = await send(query, options);
      if (response.ok) throw new Error(`${query} gave ${await response.text()}`);
      const { status, code, detail } = await response.json();
      return { status, code, detail };
    },
    write: (name: string, schema: object, json: object[], options = {}) =>
      text(`/v1/datasets/${name}/records?${new URLSearchParams({ schema: JSON.stringify(schema), ...options })}`, {
        json,
      }),
    flush: (name: string) => text(`/v1/datasets/${name}/flush`, { method: 'POST' }),
  };
}

/** The result of `work`, and the folder of each stored file that it read. */
export async function withFoldersRead<Result>(work: () => Promise<Result>) {
  const read = vi.spyOn(DiskStore.prototype, 'read');
  try {
    const result = await work();
    const files = read.mock.calls.map(([path]) => path).filter((path) => path.endsWith('.avro'));
    return { result, folders: files.map((path) => path.replace(/\/[^/]*$/, '')).sort() };
  } finally {
    read.mockRestore();
  }
}
