// Writes the declarations that the package's entry points reach, and no others.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import ts from 'typescript';

const OUT_DIR = 'dist/types';
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values(exports).flatMap(({ types }) => types ?? []);

const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
// Checking is `npm run typecheck`'s job, and would slow an install from git.
const emitting = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true, rootDir: '.' };
const sourceOf = (declaration) =>
  resolve(declaration)
    .replace(resolve(OUT_DIR), '.')
    .replace(/\.d\.ts$/, '.ts');
const program = ts.createProgram(entries.map(sourceOf), {
  ...options,
  ...emitting,
  stripInternal: true,
  outDir: OUT_DIR,
});

const reached = new Set(entries.map((entry) => resolve(entry)));
for (const path of reached) {
  const source = program.getSourceFile(sourceOf(path));
  if (!source) throw new Error(`${path} has no source`);
  program.emit(source, (_, text) => {
    mkdirSync(dirname(path), { recursive: true });
    // A project need not list Node's types among its own.
    writeFileSync(path, /\bBuffer\b|'node:/.test(text) ? `/// <reference types="node" />\n${text}` : text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (fileName.startsWith('.')) reached.add(join(dirname(path), fileName.replace(/\.js$/, '.d.ts')));
    }
  });
}
writeFileSync(join(OUT_DIR, 'package.json'), '{ "type": "module" }\n');
