import { columnsConsumer } from './columns.js';
import type { ConsumerFactory } from './consumer.js';
import { lengthsConsumer } from './lengths.js';
import { matchesConsumer } from './matches.js';
import { outputConsumer } from './output.js';
import { partitionsConsumer } from './partitions.js';
import { rescuesConsumer } from './rescues.js';
import { rowsConsumer } from './rows.js';

/** Every consumer, under the name by which a job asks a thread for it. */
export const CONSUMERS = {
  columns: columnsConsumer,
  lengths: lengthsConsumer,
  matches: matchesConsumer,
  output: outputConsumer,
  partitions: partitionsConsumer,
  rescues: rescuesConsumer,
  rows: rowsConsumer,
} satisfies Record<string, ConsumerFactory<never, never, unknown>>;

export type ConsumerName = keyof typeof CONSUMERS;

type ConsumerOf<Name extends ConsumerName> = ReturnType<(typeof CONSUMERS)[Name]>;
export type SettingsOf<Name extends ConsumerName> = Parameters<(typeof CONSUMERS)[Name]>[0];
export type TargetOf<Name extends ConsumerName> = Parameters<ConsumerOf<Name>['bind']>[1];
export type ResultOf<Name extends ConsumerName> = Awaited<ReturnType<ConsumerOf<Name>['finish']>>;

export interface ConsumerSpec<Name extends ConsumerName = ConsumerName> {
  consumer: Name;
  settings: SettingsOf<Name>;
}
