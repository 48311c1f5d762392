import { dirname, resolve } from 'node:path';
import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { readTextFile } from '../../base/text-file.js';
import { foldName } from '../../gateway/options.js';

/** `${env:NAME}` and `${file:PATH}`, and other tools' `${NAME}` and `${NAME:-default}`, which must not pass as text. */
const REFERENCE = /\$(\$?)\{([a-z_]\w*)(?::([^}]*))?\}/gi;
const YAML_NULL = /^(|~|null|Null|NULL)$/;

/** The settings in a YAML file, under their own spelling, with `${env:…}` and `${file:…}` filled in. */
export async function readConfigFile(
  path: string,
  knownKeys: string[],
  env: NodeJS.ProcessEnv,
): Promise<Record<string, unknown>> {
  const refuse = (why: string): GatewayError => new GatewayError('invalid_option', `${path}: ${why}`);

  function lookUp(source: string, name?: string): string {
    if (name === undefined || (source !== 'env' && source !== 'file')) {
      throw refuse(`write a variable as \${env:NAME} and a file as \${file:PATH}; for the text \${ itself, write $\${`);
    }
    if (source === 'file') return readTextFile(resolve(dirname(path), name)).replace(/\r?\n$/, '');
    const value = env[name];
    if (value === undefined) throw refuse(`the variable ${name} is not set`);
    return value;
  }

  function fillIn(_key: unknown, value: unknown): unknown {
    if (typeof value !== 'string') return value;
    return value.replace(REFERENCE, (whole, escaped, source, name) =>
      escaped ? whole.slice(1) : lookUp(source.toLowerCase(), name),
    );
  }

  const { isMap, isScalar, LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  // The failsafe schema keeps every scalar as typed, so a password of 007 stays 007. Pretty errors would quote secrets.
  const document = parseDocument(readTextFile(path), {
    schema: 'failsafe',
    merge: true,
    prettyErrors: false,
    lineCounter,
  });
  // A password that starts with ! would be read as a tag, and be lost.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error) {
    const { line, col } = lineCounter.linePos(error.pos[0]);
    // The rest of a message quotes the file.
    const [cause] = error.message.split(/: |(?<=sequence|resolve tag) | !/);
    throw refuse(`line ${line}, column ${col}: ${cause}; a value with special characters needs single quotes`);
  }
  // Generators such as Helm write `apiKey: null` for what is not set, which must not become the key "null".
  for (const pair of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(pair.value) && pair.value.type === 'PLAIN' && YAML_NULL.test(pair.value.source)) pair.value = null;
  }
  let content: unknown;
  try {
    content = document.toJS({ reviver: fillIn }) || {};
  } catch (cause) {
    throw cause instanceof GatewayError
      ? cause
      : refuse('an alias cannot be resolved; quote a value that starts with *');
  }
  if (typeof content !== 'object' || Array.isArray(content)) throw refuse('expected lines of `key: value`');
  return underKnownKeys(content as object, knownKeys, refuse);
}

/** A section's values under the keys' own spelling. An unknown or repeated key is refused. */
export function underKnownKeys(
  section: object,
  knownKeys: string[],
  refuse: (why: string) => GatewayError,
): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const [given, value] of Object.entries(section)) {
    const key = knownKeys.find((known) => foldName(known) === foldName(given));
    if (key === undefined) {
      // With the space after its colon missing, a key holds its value too.
      const [name = ''] = given.split(/[:=]/);
      if (name !== given) throw refuse(`expected a colon and a space after ${quote(name)}`);
      throw refuse(`unknown setting ${quote(given)}${didYouMean(given, knownKeys)}`);
    }
    if (key in settings) throw refuse(`${key} is set twice`);
    settings[key] = value ?? undefined;
  }
  return settings;
}
