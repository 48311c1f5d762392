import { readFileSync, rmSync } from 'node:fs';
import type { Job, Timing } from './measure.js';
import { timeCommand } from './processes.js';

/** Runs a command that converts one file into another. */
export type FileConversion = (input: string, output: string) => Promise<Timing>;

/** For a command that takes the input as its last argument, and prints. */
export function printing(command: string[]): FileConversion {
  return (input, output) => timeCommand([...command, input], output);
}

export async function outputOf(convert: FileConversion, input: string): Promise<Buffer> {
  await convert(input, `${input}.out`);
  return readFileSync(`${input}.out`);
}

/** The output is removed at once, before the system writes it to disk during another side's turn. */
export function fileJob(convert: FileConversion, input: string): Job {
  return () => convert(input, `${input}.out`).finally(() => rmSync(`${input}.out`, { force: true }));
}
