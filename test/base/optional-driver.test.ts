import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { loadDriver } from '../../src/base/optional-driver.js';

test('a missing driver is reported with the command that installs it', async () => {
  const load = async () => createRequire(import.meta.url)('absent-driver');
  await expect(loadDriver('absent-driver', 'This feature', load)).rejects.toMatchObject({
    code: 'missing_driver',
    detail: 'This feature needs the package absent-driver; run: npm install absent-driver',
  });
});

test('any other failure passes through', async () => {
  await expect(loadDriver('x', 'X', () => Promise.reject(new RangeError('broken')))).rejects.toThrow(RangeError);
});

test('the command names the releases that work', async () => {
  const absent = () => Promise.reject(Object.assign(new Error(), { code: 'ERR_MODULE_NOT_FOUND' }));
  await expect(loadDriver('@google-cloud/pubsub', 'Pub/Sub', absent)).rejects.toThrow(
    /npm install @google-cloud\/pubsub@\d/,
  );
});

test('a package without its addon is named with the command that builds it', async () => {
  const load = () => Promise.reject(new Error('Could not locate the bindings file. Tried:'));
  await expect(loadDriver('client', 'Kafka', load)).rejects.toThrow('run: npm explore client -- npm run install');
});
