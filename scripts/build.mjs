// Bundling is part of the codec's speed: within one chunk its typed arrays are plain constants, which V8 folds into
// the machine code, whereas an imported binding is loaded again on every use.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { isAbsolute } from 'node:path';
import { build } from 'rolldown';
import { buildConsole } from './build-console.mjs';
import { codecPlugin } from './codec-plugin/plugin.mjs';
import { writeThirdPartyFiles } from './third-party.mjs';

// The chunks are CommonJS, which loads sooner than modules do, and which V8's code cache can serve.
const ENTRIES = {
  'code-cache': 'src/cli/code-cache.ts',
  main: 'src/cli/main.ts',
  library: 'src/index.ts',
  passes: 'src/pipeline/worker.ts',
  'duckdb-process': 'src/pipeline/duckdb/process-main.ts',
  'duckdb-worker': 'src/pipeline/duckdb/worker.ts',
};

/** These have a hash in their names, as other chunks do, since the code cache goes by name. */
const CACHED_ENTRIES = ['main', 'passes'];

const stubs = (fileOf) => ({
  // This spares each command the start of Node's loader for modules.
  'package.json': '{ "type": "commonjs" }',
  'serdegate.js': `#!/usr/bin/env node
require('./code-cache.cjs').runCommand('./${fileOf('main')}');`,
  'index.js': "module.exports = require('./library.cjs');",
  'worker.cjs': `const { loadChunk, saveCodeCache } = require('./code-cache.cjs');
loadChunk('./${fileOf('passes')}');
saveCodeCache();`,
});

// A package that the manifest does not install for users is bundled, since finding and compiling hundreds of files one by
// one would be most of the start-up. Those that face the network are installed, so that users can audit and update them.
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const INSTALLED = Object.keys({
  ...manifest.dependencies,
  ...manifest.optionalDependencies,
  ...manifest.peerDependencies,
});

// Each takes along what it imports, unless an earlier one has that.
const CHUNKS = [
  // The parts of the codec that load on first use stay with the record loop, so its arrays are never exported.
  { name: 'codec', test: /[\\/]src[\\/](codec[\\/]|pipeline[\\/]pass)/ },
  // Every file that a command loads at its start costs about a millisecond.
  {
    name: 'converter',
    test: /[\\/]src[\\/](gateway[\\/]convert[\\/]converter|stream[\\/]sources|schema[\\/]source\.)/,
  },
  { name: 'command', test: /[\\/]src[\\/]cli[\\/]commands[\\/]convert/ },
  {
    name: 'folders',
    test: /[\\/]src[\\/](dataset[\\/](folder|dataset-snapshot|scan[\\/]scan)|store[\\/]files[\\/]open)\.ts/,
  },
  { name: 'protobuf', test: /[\\/]src[\\/](schema[\\/]schema|cli[\\/]arguments[\\/]schema-source)\.ts/ },
];

function isExternal(id, importer) {
  if (importer === undefined || /^[./\0]/.test(id) || isAbsolute(id)) return false;
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(id);
  return isBuiltin(id) || (!importer.includes('node_modules') && INSTALLED.includes(name));
}

rmSync('dist', { recursive: true, force: true });
const COMMON = { platform: 'node', external: isExternal };
const OUTPUT = {
  dir: 'dist',
  comments: false,
  // Node reads the maps only under --enable-source-maps. The sources' text would double the package.
  sourcemap: true,
  sourcemapExcludeSources: true,
  // One character past Latin-1 would double the memory that its chunk's text takes.
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
};
const { output } = await build({
  ...COMMON,
  input: ENTRIES,
  plugins: [codecPlugin()],
  optimization: { inlineConst: { mode: 'all', pass: 3 } },
  output: {
    ...OUTPUT,
    format: 'cjs',
    // Code that comes from a cache cannot call `import()`, and `require` is 5 ms quicker the first time.
    dynamicImportInCjs: false,
    // The codec's plugin moves functions above the usual place of this.
    postBanner: '"use strict";',
    entryFileNames: ({ name }) => (CACHED_ENTRIES.includes(name) ? '[name]-[hash].cjs' : '[name].cjs'),
    chunkFileNames: '[name]-[hash].cjs',
    codeSplitting: { groups: CHUNKS },
  },
});
const client = await build({
  ...COMMON,
  input: 'src/client/index.ts',
  output: { ...OUTPUT, entryFileNames: 'client.mjs' },
});
const fileOf = (entry) => output.find(({ isEntry, name }) => isEntry && name === entry).fileName;
for (const [name, code] of Object.entries(stubs(fileOf))) writeFileSync(`dist/${name}`, `${code}\n`);
writeThirdPartyFiles([...output, ...client.output, ...(await buildConsole())]);

cpSync('node_modules/grpc-health-check/proto', 'dist/proto/grpc', { recursive: true });
cpSync('node_modules/@grpc/reflection/build/proto/grpc', 'dist/proto/grpc', { recursive: true });

cpSync('src/http/docs-page', 'dist/docs', { recursive: true });
for (const file of ['swagger-ui-bundle.js', 'swagger-ui.css']) {
  cpSync(`node_modules/swagger-ui-dist/${file}`, `dist/docs/${file}`);
}
