import { existsSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { installDebian, installOnce, PROJECT_ROOT } from './install.js';
import { freeze, givenBy, startService } from './service.js';

const require = createRequire(import.meta.url);
const MANIFEST = require.resolve('@confluentinc/kafka-javascript/package.json');
const CLIENT = dirname(MANIFEST);

export interface Kafka {
  bootstrapServers: string;
  /** Calls a function of librdkafka's `rdkafka_mock.h` on the cluster, such as `topic_delete`. */
  control(name: string, ...args: (string | number)[]): Promise<unknown>;
  freeze(ms: number): Promise<void>;
  /** Freezes it until it is stopped. */
  suspend(): Promise<void>;
  stop(): Promise<void>;
}

/**
 * Starts librdkafka's mock cluster. It has real sockets, groups and offsets, and creates a topic of four partitions
 * for a producer. It has no SASL, and keeps only 5 MiB a partition.
 */
export async function startKafka(): Promise<Kafka> {
  const given = process.env.INTEROP_KAFKA_BROKERS;
  const { crash: refuse, stop } = givenBy('INTEROP_KAFKA_BROKERS');
  if (given) return { bootstrapServers: given, control: refuse, freeze: refuse, suspend: refuse, stop };

  const script = join(PROJECT_ROOT, 'test/interop/support/kafka_mock.py');
  const library = join(await compileClient(), 'build/deps/librdkafka.so.1');
  const announced = /brokers (\S+) control (\d+) ready/;
  const mock = await startService('python3', [script, library], announced);
  const [, bootstrapServers, port] = announced.exec(mock.log())!;
  return {
    bootstrapServers: bootstrapServers!,
    control: (...call) => fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: JSON.stringify(call) }),
    freeze: (ms) => freeze(mock.pid, ms),
    suspend: async () => void process.kill(mock.pid, 'SIGSTOP'),
    stop: () => mock.stop('SIGKILL'),
  };
}

/** The mock of an older librdkafka, which speaks only early versions of the protocol and has no controller. */
export async function startOldKafka(): Promise<Pick<Kafka, 'bootstrapServers' | 'stop'>> {
  await installDebian('kcat');
  const announced = /Mock cluster enabled.* replaced with (\S+)\s/;
  // kcat insists on a broker list, which the mock replaces before anything connects.
  const args = ['-b', '127.0.0.1:1', '-X', 'test.mock.num.brokers=1', '-C', '-t', 'keepalive'];
  const kcat = await startService('kcat', args, announced);
  return { bootstrapServers: announced.exec(kcat.log())![1]!, stop: () => kcat.stop('SIGKILL') };
}

/** Links the Kafka client's addon, which an install without scripts leaves out, into node_modules. */
export async function buildKafkaAddon(): Promise<void> {
  const build = join(CLIENT, 'build');
  if (existsSync(build)) return;
  const folder = await compileClient();
  if (!existsSync(build)) symlinkSync(join(folder, 'build'), build);
}

async function compileClient(): Promise<string> {
  await installDebian('g++', 'make', 'libzstd-dev', 'zlib1g-dev');
  const nodePrefix = join(process.execPath, '../..');
  return installOnce(
    `kafka-addon-${require(MANIFEST).version}-abi${process.versions.modules}`,
    `cp -R "$CLIENT/." .
    nice node "${nodePrefix}/lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js" rebuild --nodedir="${nodePrefix}"`,
    { CLIENT, NODE_PATH: join(CLIENT, '../..'), CKJS_LINKING: 'dynamic' },
  );
}
