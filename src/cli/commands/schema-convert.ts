import { existsSync } from 'node:fs';
import { text as readText } from 'node:stream/consumers';
import type { Command } from 'commander';
import { INPUT_OPTIONS, JSON_OUTPUT_OPTIONS } from '../../gateway/convert/options.js';
import { checkSchemaNames, findSchema, typeOf } from '../../gateway/convert/schemas.js';
import { invalidOption, type OptionDeclarations, type OptionsOf } from '../../gateway/options.js';
import { SCHEMA_LANGUAGES, type Translation, translateSchema } from '../../schema/mapping/translate.js';
import { printProtobufSchema } from '../../schema/protobuf/text/print-file.js';
import { parseSchema, type Schema } from '../../schema/schema.js';
import { isSparkDdl, parseSparkDdl } from '../../schema/spark/parse.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { refuseFlags } from '../arguments/refuse-flags.js';
import { addProtoPathFlag, refuseUnusedProtoPath } from '../arguments/schema-flag.js';
import { type FlagSource, readSchemaFlag } from '../arguments/schema-source.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { connectLookup } from '../wiring/connect-registry.js';

export const EXAMPLES = [
  'serdegate schema convert user.proto --to avro',
  "serdegate schema convert 'id BIGINT NOT NULL, tags ARRAY<STRING>' --to avro --record-name Item",
  'serdegate schema convert --subject review --to typescript',
];

const OPTIONS = {
  to: {
    type: 'keyword',
    values: SCHEMA_LANGUAGES,
    synonyms: {
      avsc: 'avro',
      protobuf: 'proto',
      json: 'json-schema',
      jsonschema: 'json-schema',
      ddl: 'spark',
      ts: 'typescript',
    },
    description: 'The language to print the schema in.',
  },
  schema: { type: 'text', description: 'The same as the argument.' },
  subject: INPUT_OPTIONS.subject,
  version: INPUT_OPTIONS.version,
  id: INPUT_OPTIONS.id,
  message: { type: 'text', description: 'The Protobuf message. Default: the only top-level one that no other uses.' },
  recordName: { type: 'text', description: 'The name of the record made from Spark DDL. Default: topLevelRecord.' },
  recordNamespace: { type: 'text', description: 'The namespace of that record.' },
  int64: JSON_OUTPUT_OPTIONS.int64,
  protoNames: JSON_OUTPUT_OPTIONS.protoNames,
} as const satisfies OptionDeclarations;

const { maxSchemaBytes, maxDepth } = LIMIT_SETTINGS;
const SETTINGS = { maxSchemaBytes, maxDepth, ...REGISTRY_CLIENT_SETTINGS };

type Options = OptionsOf<typeof OPTIONS>;
type Flags = Record<string, unknown> & { protoPath?: string[] };

export function define(command: Command): void {
  command.argument(
    '[schema]',
    'Avro, Protobuf, JSON Schema or Spark SQL DDL, as a path or as text. Default: standard input',
  );
  addSettingFlags(addProtoPathFlag(addOptionFlags(command, OPTIONS)), SETTINGS).action(convertSchema);
}

async function convertSchema(argument: string | undefined, flags: Flags): Promise<void> {
  const options = optionsFromFlags(OPTIONS, flags);
  const { to, message } = options;
  if (to === undefined) throw invalidOption(`give --to with one of ${SCHEMA_LANGUAGES.join(', ')}`);
  if (argument !== undefined && options.schema !== undefined) throw invalidOption('the schema is given twice');
  if (to !== 'typescript' && to !== 'json-schema')
    refuseFlags(flags, ['int64', 'protoNames'], 'needs --to typescript or json-schema');
  const { schema, ddlLosses, source } = await loadSchema({ ...options, schema: argument ?? options.schema }, flags);
  refuseUnusedProtoPath(flags, source?.isDescriptorSet ? [] : [source]);
  if (!ddlLosses)
    refuseFlags(flags, ['recordName', 'recordNamespace'], 'is for Spark DDL; this schema has its own names');
  if (schema.format !== 'protobuf') refuseFlags(flags, ['protoNames'], 'is for a Protobuf schema');
  if (schema.format === 'json') refuseFlags(flags, ['int64'], 'is for an Avro or Protobuf schema');
  const printsFile = schema.format === 'protobuf' && to === 'proto';
  if (printsFile && !source?.isDescriptorSet)
    refuseFlags(flags, ['message'], 'has no effect: the whole file is printed');
  const translation: Translation = printsFile
    ? { text: printProtobufSchema(schema), losses: [] }
    : translateSchema(schema, typeOf(schema, message), to, options);
  for (const loss of [...(ddlLosses ?? []), ...translation.losses]) process.stderr.write(`lossy: ${loss}\n`);
  process.stdout.write(translation.text);
}

async function loadSchema(
  options: Options,
  flags: Flags,
): Promise<{ schema: Schema; source?: FlagSource; ddlLosses?: string[] }> {
  checkSchemaNames(options);
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf(settings);
  if (options.subject !== undefined || options.id !== undefined) {
    return { schema: (await findSchema(options, connectLookup(settings, limits), limits)).schema };
  }
  refuseFlags(flags, Object.keys(REGISTRY_CLIENT_SETTINGS), 'needs --subject or --id');
  const given = await pathOrText(options.schema);
  const isInlineDdl = isSparkDdl(given) && !existsSync(given);
  const source = isInlineDdl ? undefined : readSchemaFlag(given, { ...options, protoPath: flags.protoPath, limits });
  if (source && !isSparkDdl(source.text)) return { schema: parseSchema(source, { limits }), source };
  const { type, losses } = parseSparkDdl(source?.text ?? given, options);
  return { schema: { format: 'avro', root: type }, ddlLosses: losses };
}

async function pathOrText(given: string | undefined): Promise<string> {
  if (given !== undefined && given !== '-') return given;
  if (given === undefined && process.stdin.isTTY) throw invalidOption('give a schema, --subject or --id');
  // The line break keeps it from being taken for a path.
  return `${await readText(process.stdin)}\n`;
}
