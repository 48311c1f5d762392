// The programs in other languages. Each reads orders, a line each with tabs between: how many times to do a job, the
// file for its output, and the job as route, schema, input file and what else it needs. It answers with the seconds.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { PROJECT_ROOT, run } from '../../test/interop/support/install.js';
import { protocPath, pythonPath } from '../../test/interop/support/python.js';
import { javaAvroClassPath, javaPath } from '../../test/interop/support/spark.js';
import { assertSameAnswer } from '../answers.js';
import { Cell } from '../cells.js';
import { peerConverter } from '../peer/convert.js';
import { SchemaFolder } from '../schemas.js';
import { CORE_SHAPES } from '../shapes/core.js';
import type { Pairing, Settings } from '../suite.js';
import { fileJob, outputOf, printing } from '../support/file-jobs.js';
import { coldnessGauge, type Job, measureInTurns, measureWarm } from '../support/measure.js';
import { atCleanUp, scratchFolder } from '../support/processes.js';

export const RIVALS = join(PROJECT_ROOT, 'bench/rivals');

type Program = (words: string[], output: string) => Job;
export type Check = (output: Buffer) => Promise<void>;

function startProgram([program, ...args]: string[]): Program {
  const child = spawn(program!, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  atCleanUp(() => child.kill('SIGKILL'));
  child.stdin.on('error', () => {});
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return (words, output) => async (times) => {
    child.stdin.write(`${[times, output, ...words].join('\t')}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error(`${program} has ended`);
    return { wallSeconds: Number(value), cpuSeconds: Number.NaN };
  };
}

async function compileJava(): Promise<string[]> {
  const built = scratchFolder();
  const classPath = built + delimiter + (await javaAvroClassPath());
  const java = await javaPath();
  await run('javac', ['-cp', classPath, '-d', built, join(RIVALS, 'Convert.java')]);
  return [java, '-Dslf4j.internal.verbosity=ERROR', '-cp', classPath, 'Convert'];
}

/** The rates that could be measured. A rival that cannot be installed, fails or gives another answer is left out. */
export async function ratesOf(rivals: Record<string, () => Promise<number>>): Promise<Record<string, number>> {
  const rates: Record<string, number> = {};
  for (const [name, measure] of Object.entries(rivals)) {
    try {
      rates[name] = await measure();
    } catch (error) {
      console.error(`Leaving out ${name}: ${String(error).slice(0, 4000)}`);
    }
  }
  return rates;
}

export class Rivals {
  private javaCommand?: Promise<string[]>;
  private java?: Program;
  private python?: Program;
  private readonly javaColdness = coldnessGauge(0.6);

  constructor(private readonly settings: Settings) {}

  /** Records a second in process. Given a large file, Java converts that as a command instead. */
  async convert(
    { shape, route }: Pairing,
    records: number,
    large?: { file: string; records: number },
  ): Promise<Record<string, number> | undefined> {
    // They know the types of the core shapes alone.
    if (!this.settings.rivals || !CORE_SHAPES.includes(shape)) return undefined;
    if (route.from === 'csv' || route.name === 'protobuf_to_avro') return undefined;
    const cell = new Cell(shape, route, new SchemaFolder([shape]), records);
    const expected = await (await peerConverter(cell.conversion)).batch(await cell.batch());
    const check: Check = (output) => assertSameAnswer(cell, output, expected);
    const input = cell.fileOf(await cell.lines(), 1);
    const [schema, ...wanted] = cell.schemaPaths as [string];

    if (schema.endsWith('.proto')) {
      return ratesOf({
        'Python protobuf': async () => {
          await run(await protocPath(), ['-I', join(schema, '..'), '--include_imports', '-o', `${input}.pb`, schema]);
          return records * (await this.inPython([route.name, `${input}.pb`, input], check));
        },
      });
    }
    const words = [route.name, schema, input, ...wanted];
    return ratesOf({
      fastavro: async () => records * (await this.inPython(words, check)),
      'Java Avro': async () => {
        this.javaCommand ??= compileJava();
        const command = await this.javaCommand;
        if (large) {
          const convert = printing([...command, route.name, schema]);
          await check(await outputOf(convert, input));
          const [rate] = await measureInTurns([fileJob(convert, large.file)], this.settings.pace);
          return large.records * rate!.perSecond;
        }
        this.java ??= startProgram(command);
        return records * (await this.measure(this.java, words, check, this.javaColdness(route.name, shape.name)));
      },
    });
  }

  /** How many times a second Python does a job. */
  async inPython(words: string[], check: Check): Promise<number> {
    this.python ??= startProgram([await pythonPath(), join(RIVALS, 'convert.py')]);
    return this.measure(this.python, words, check);
  }

  private async measure(program: Program, words: string[], check: Check, coldness = 0): Promise<number> {
    const output = join(scratchFolder(), 'output');
    const job = program(words, output);
    const [rate] = await measureWarm([job], this.settings.pace, coldness);
    await check(readFileSync(output));
    return rate!.perSecond;
  }
}
