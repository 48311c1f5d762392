import { deepStrictEqual } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, run } from '../../test/interop/support/install.js';
import { CORE_SHAPES, flat } from '../shapes/core.js';
import { JSON_SCHEMAS } from '../shapes/json-schemas.js';
import type { Shape } from '../shapes/shape.js';
import { figuresOf, type Place, type Suite } from '../suite.js';
import { bundle } from '../support/bundle.js';
import { type Job, measureWarm, type Timing } from '../support/measure.js';
import { OUR_NODE_FLAGS, scratchFolder } from '../support/processes.js';
import { Random } from '../support/random.js';
import { ask, startSide } from './library.js';

interface ValidationCell extends Place {
  shape: Shape;
}

const SHAPES = [...CORE_SHAPES, { ...flat, name: 'patterned' }];

export const validation = validationSuite('json-schema', 'Validating 1,000 records a call, on one core', 'json');
export const validationToAvro = validationSuite('json-schema-avro', 'The same, and writing them as Avro', 'avro');

function validationSuite(name: string, description: string, to: 'json' | 'avro'): Suite<ValidationCell> {
  return {
    name,
    description,
    cells: SHAPES.map((shape) => ({ shape, route: { name: to === 'json' ? 'validate' : 'to_avro' } })),
    async start(_cells, { pace, batchRecords }) {
      const program = await bundle('suites/library-side.ts');
      const libraryPath = join(PROJECT_ROOT, 'dist/index.js');
      return async ({ shape }) => {
        const random = new Random(1);
        const values = Array.from({ length: batchRecords }, (_, index) => shape.make(random, index));
        const input = { batch: Buffer.from(JSON.stringify(values)) };
        const schema = JSON.stringify(JSON_SCHEMAS[shape.name]);
        const target = to === 'avro' ? await mappedSchemaFile(schema) : undefined;
        const sides = [startSide([...OUR_NODE_FLAGS, program]), startSide([program])] as const;
        try {
          const side = { libraryPath, options: { to, schema }, contentType: 'application/json' };
          const ours = await ask<Buffer>(sides[0], { side, input });
          const peer = await ask<Buffer>(sides[1], { side: { jsonSchema: schema, target }, input });
          deepStrictEqual(
            ours,
            target ? peer : Buffer.from(values.map((value) => `${JSON.stringify(value)}\n`).join('')),
          );
          const jobs = sides.map(
            (child): Job =>
              (times) =>
                ask<Timing>(child, { times }),
          );
          return figuresOf(await measureWarm(jobs, pace, 1.1), batchRecords);
        } finally {
          for (const side of sides) if (side.connected) side.disconnect();
        }
      };
    },
  };
}

/** The peer writes the schema that serdegate maps to, so that the two outputs can be compared byte for byte. */
async function mappedSchemaFile(schema: string): Promise<{ folder: string; file: string }> {
  const command = [join(PROJECT_ROOT, 'dist/serdegate.js'), 'schema', 'convert', schema, '--to', 'avro'];
  const [folder, file] = [scratchFolder(), 'mapped.avsc'];
  writeFileSync(join(folder, file), await run(process.execPath, command));
  return { folder, file };
}
