// CPU time for awkward .proto schemas at three sizes, by default up to the size limit: it must grow in step.
import { GatewayError } from '../../src/base/errors.js';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { protobufIncompatibilities } from '../../src/schema/protobuf/compatibility.js';
import { parseProtobufSchema } from '../../src/schema/protobuf/schema.js';
import { serializeProtobufSchema } from '../../src/schema/protobuf/serialize.js';
import { printProtobufSchema } from '../../src/schema/protobuf/text/print-file.js';
import { AWKWARD_SCHEMAS } from '../../test/schema/protobuf/awkward.js';
import { figure, markdownTable } from '../support/table.js';

const bytes = Number(process.argv[2] ?? DEFAULT_LIMITS.maxSchemaBytes);

function register(text: string): string {
  const start = process.cpuUsage();
  let outcome = 'taken';
  try {
    const schema = parseProtobufSchema({ format: 'protobuf', text, references: [] });
    printProtobufSchema(schema, { normalize: true });
    serializeProtobufSchema(schema);
    protobufIncompatibilities(schema, schema);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    outcome = 'refused';
  }
  const { user, system } = process.cpuUsage(start);
  return `${outcome} in ${figure((user + system) / 1e6)} s`;
}

const sizes = [bytes / 16, bytes / 4, bytes];
const rows = Object.entries(AWKWARD_SCHEMAS).map(([name, build]) => [
  name,
  ...sizes.map((size) => register(build(size))),
]);
console.log(markdownTable(['Parsed, printed, serialized and compared', ...sizes.map((size) => `${size} bytes`)], rows));
