import { Ajv } from 'ajv';
import { avroEncoder } from './avro.js';
import type { SchemaFile } from './codec.js';

/** Validates a JSON array, and encodes it if there is a `target`. Otherwise it writes nothing, and returns its input. */
export function peerValidator(schema: string, target?: SchemaFile): (body: Buffer) => Buffer | Promise<Buffer> {
  const isValid = new Ajv({ allowUnionTypes: true }).compile<object>(JSON.parse(schema));
  const encoder = target && avroEncoder(target);
  return (body) => {
    const output = encoder?.batch();
    for (const value of JSON.parse(body.toString())) {
      if (!isValid(value)) throw new Error(JSON.stringify(isValid.errors));
      output?.write(value);
    }
    return output?.finish() ?? body;
  };
}
