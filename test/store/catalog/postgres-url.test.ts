import { expect, test } from 'vitest';
import { postgresTargets } from '../../../src/store/catalog/postgres-url.js';

test.each([
  ['postgres://u:p%2C@db/lake', ['postgres://u:p%2C@db/lake']],
  ['postgres://u:a,b@c@db/lake', ['postgres://u:a,b@c@db/lake']],
  ['postgres://u@/lake?host=/run/db', ['postgres://u@/lake?host=%2Frun%2Fdb']],
  [
    'postgres://u:p@a:1,[::1]:2,c/lake',
    ['postgres://u:p@a:1/lake', 'postgres://u:p@[::1]:2/lake', 'postgres://u:p@c/lake'],
  ],
  [
    'postgres://db?sslmode=prefer',
    ['postgres://db?sslmode=require&uselibpqcompat=true', 'postgres://db?sslmode=disable&uselibpqcompat=true'],
  ],
  ['postgres://db?sslrootcert=system', ['postgres://db?uselibpqcompat=true&sslmode=verify-full']],
])('%s', (url, urls) => {
  expect(postgresTargets(url).urls).toEqual(urls);
});

test.each([
  ['postgres://u:hunter2#@db/lake', 'percent-encode'],
  ['postgres://u:hunter2/@db/lake', 'percent-encode'],
  ['postgres://u:hunter2@db/lake?sslmode=requier', 'sslmode that is none of'],
  ['postgres://u:hunter2@db/lake?sslmode=verify-ca', 'sslrootcert=FILE'],
  ['postgres://u:hunter2@a,b/lake?target_session_attrs=standby', 'target_session_attrs'],
  ['postgres://u:hunter2@/lake?host=a,b', 'several hosts'],
])('%s is refused with its cause', (url, cause) => {
  expect(() => postgresTargets(url)).toThrow(cause);
  expect(() => postgresTargets(url)).not.toThrow('hunter2');
});
