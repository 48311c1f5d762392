// Bundling is part of the codec's speed: within one chunk its typed arrays are plain constants, which V8 folds into
// the machine code, whereas an imported binding is loaded again on every use.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { build } from 'rolldown';
import { buildConsole } from './build-console.mjs';
import { codecPlugin } from './codec-plugin/plugin.mjs';

const ENTRIES = {
  serdegate: 'src/cli/main.ts',
  index: 'src/index.ts',
  client: 'src/client/index.ts',
  worker: 'src/pipeline/worker.ts',
  'duckdb-worker': 'src/pipeline/duckdb/worker.ts',
};

// A package that the manifest does not install for users is bundled. The large ones are left out of it on purpose:
// each is hundreds of files, and finding and compiling those one by one would be most of the start-up.
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const INSTALLED = Object.keys({
  ...manifest.dependencies,
  ...manifest.optionalDependencies,
  ...manifest.peerDependencies,
});
// What bundled packages require only for features that are not used here.
const NEVER_LOADED = [
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  '@grpc/proto-loader',
  'light-my-request',
];

// Each takes along what it imports, unless an earlier one has that.
const CHUNKS = [
  // The parts of the codec that load on first use stay with the record loop, so its arrays are never exported.
  { name: 'codec', test: /[\\/]src[\\/](codec[\\/]|pipeline[\\/]pass)/ },
  // Every file that a command loads at its start costs about a millisecond.
  { name: 'converter', test: /[\\/]src[\\/](gateway[\\/]convert[\\/]converter|stream[\\/]sources)/ },
];

function isExternal(id, importer) {
  if (importer === undefined || /^[./\0]/.test(id) || isAbsolute(id)) return false;
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(id);
  return isBuiltin(id) || (importer.includes('node_modules') ? NEVER_LOADED : INSTALLED).includes(name);
}

function licensesOf(chunks) {
  const paths = chunks.flatMap((chunk) => chunk.moduleIds ?? []).map((path) => path.replaceAll('\\', '/'));
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return [...folders, 'node_modules/swagger-ui-dist', 'node_modules/grpc-health-check'].map((folder) => {
    const read = (file) => readFileSync(join(folder, file), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
}

rmSync('dist', { recursive: true, force: true });
const { output } = await build({
  input: ENTRIES,
  platform: 'node',
  external: isExternal,
  plugins: [codecPlugin()],
  optimization: { inlineConst: { mode: 'all', pass: 3 } },
  output: {
    dir: 'dist',
    format: 'esm',
    codeSplitting: { groups: CHUNKS },
    comments: false,
    // Node reads the maps only under --enable-source-maps. The sources' text would double the package.
    sourcemap: true,
    sourcemapExcludeSources: true,
    // One character past Latin-1 would double the memory that its chunk's text takes.
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
  },
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licensesOf([...output, ...(await buildConsole())]).join('\n\n\n'));

cpSync('node_modules/grpc-health-check/proto', 'dist/proto/grpc', { recursive: true });
cpSync('node_modules/@grpc/reflection/build/proto/grpc', 'dist/proto/grpc', { recursive: true });

cpSync('src/http/docs-page', 'dist/docs', { recursive: true });
for (const file of ['swagger-ui-bundle.js', 'swagger-ui.css']) {
  cpSync(`node_modules/swagger-ui-dist/${file}`, `dist/docs/${file}`);
}
