// Lists the packages that are bundled into dist/, which users' own tools cannot see, with their licences.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// Files of these are copied, so no chunk names them.
const COPIED = ['node_modules/swagger-ui-dist', 'node_modules/grpc-health-check', 'node_modules/@grpc/reflection'];

const read = (...path) => readFileSync(join(...path), 'utf8');

// Licence texts that are not in a package's licence file.
const OTHER_TEXTS = {
  // The Apache licence is the same text as ours. Google's stands at the top of the one file that it covers.
  '@bufbuild/protobuf': (folder) => [read('LICENSE'), /^(\/\/.*\n)+/.exec(read(folder, 'dist/esm/wire/varint.js'))[0]],
  'swagger-ui-dist': (folder) => [read(folder, 'swagger-ui-bundle.js.LICENSE.txt')],
};

function describe(folder) {
  const { name, version, license } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = [...files.map((file) => read(folder, file)), ...(OTHER_TEXTS[name]?.(folder) ?? [])];
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence text to ship`);
  return { name, version, license, texts };
}

function component({ name, version, license }, type) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  return { type, name, version, purl, licenses: [{ expression: license }] };
}

export function writeThirdPartyFiles(chunks) {
  const paths = chunks.flatMap((chunk) => chunk.moduleIds ?? []).map((path) => path.replaceAll('\\', '/'));
  const folders = paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const found = [...new Set([...folders, ...COPIED])].map(describe);
  const byHeading = new Map(found.map((one) => [`${one.name} ${one.version} (${one.license})`, one]));
  const headings = [...byHeading.keys()].sort();
  const licenses = headings.map((heading) => [heading, ...byHeading.get(heading).texts].join('\n\n'));
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licenses.join('\n\n\n'));
  const sbom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: component(JSON.parse(read('package.json')), 'application') },
    components: headings.map((heading) => component(byHeading.get(heading), 'library')),
  };
  writeFileSync('dist/sbom.cdx.json', `${JSON.stringify(sbom, null, 2)}\n`);
}
