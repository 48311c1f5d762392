import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toCsv } from 'csv-stringify/sync';
import { stringify as toExactJson } from 'lossless-json';
import type { Conversion, Format } from './peer/codec.js';
import { encoderFor } from './peer/convert.js';
import { type SchemaFolder, type SchemaKind, subjectOf } from './schemas.js';
import type { Shape } from './shapes/shape.js';
import { scratchFile } from './support/processes.js';
import { Random } from './support/random.js';

export interface Route {
  name: string;
  from: Format;
  to: Format;
  /** The schemas of the input and of the output, where they have one. */
  source?: SchemaKind;
  target?: SchemaKind;
}

export const MAIN_ROUTES: Route[] = [
  { name: 'to_avro', from: 'json', to: 'avro', target: 'avro' },
  { name: 'from_avro', from: 'avro', to: 'json', source: 'avro' },
  { name: 'to_protobuf', from: 'json', to: 'protobuf', target: 'protobuf' },
  { name: 'from_protobuf', from: 'protobuf', to: 'json', source: 'protobuf' },
];

export const ROUTES: Route[] = [
  ...MAIN_ROUTES,
  { name: 'protobuf_to_avro', from: 'protobuf', to: 'avro', source: 'protobuf', target: 'avro' },
  { name: 'projection', from: 'avro', to: 'json', source: 'avro', target: 'projection' },
  { name: 'to_container', from: 'json', to: 'container', target: 'avro' },
  { name: 'from_container', from: 'container', to: 'json', source: 'avro' },
  { name: 'csv_to_avro', from: 'csv', to: 'avro', target: 'avro' },
];

export const CONTAINER_ROUTES = ROUTES.filter(({ from, to }) => from === 'container' || to === 'container');

/** Whether a route's input and output can be one record by itself. */
export function takesOne(route: Route): boolean {
  return route.from !== 'csv' && !CONTAINER_ROUTES.includes(route);
}

export function suits(shape: Shape, route: Route): boolean {
  if (!MAIN_ROUTES.includes(route)) return Boolean(shape.projection && (route.from !== 'csv' || shape.tabular));
  if (!shape.avro) return (route.source ?? route.target) === 'protobuf';
  if (shape.jsonOnly) return route.from === 'json';
  return !shape.schemas || route.from !== 'json';
}

let lastValues: { shape: Shape; values: object[] } | undefined;

/** Seeded records. The last are kept, since the routes of a shape follow each other. */
function valuesOf(shape: Shape, records: number): object[] {
  if (lastValues?.shape !== shape || lastValues.values.length !== records) {
    const random = new Random(1);
    lastValues = { shape, values: Array.from({ length: records }, (_, index) => shape.make(random, index)) };
  }
  return lastValues.values;
}

/** One shape on one route: the job, and its input in each form that an interface takes. Binary input is the peer's. */
export class Cell {
  readonly conversion: Conversion;
  private readonly values: object[];

  constructor(
    readonly shape: Shape,
    readonly route: Route,
    schemas: SchemaFolder,
    readonly records: number,
  ) {
    this.values = valuesOf(shape, records);
    this.conversion = {
      from: route.from,
      to: route.to,
      sources: route.source ? schemas.files(shape, route.source) : [],
      target: route.target && schemas.files(shape, route.target)[0],
    };
  }

  get label(): string {
    return `${this.shape.name}-${this.route.name}`;
  }

  /** The files of its schemas, the input's first. */
  get schemaPaths(): string[] {
    const { sources, target } = this.conversion;
    return [...sources, ...(target ? [target] : [])].map(({ folder, file }) => join(folder, file));
  }

  /** The type of `batch` and of a payload, or of `lines`. */
  contentType(asLines = false): string {
    const { from } = this.route;
    if (from === 'json') return asLines ? 'application/x-ndjson' : 'application/json';
    return from === 'csv' ? 'text/csv' : 'application/octet-stream';
  }

  /** Each record by itself. */
  async payloads(): Promise<Buffer[]> {
    const { from: to, sources } = this.conversion;
    if (to === 'json') return this.values.map((value) => Buffer.from(this.jsonOf(value)));
    const encoders = await Promise.all(sources.map((target) => encoderFor({ to, target })));
    return this.values.map((value, at) => encoders[at % encoders.length]!.one!(this.forPeer(value)));
  }

  /** All records in one body: a JSON array, CSV, a container or delimited messages. */
  async batch(): Promise<Buffer> {
    switch (this.route.from) {
      case 'json':
        return Buffer.from(this.jsonOf(this.values));
      case 'csv':
        return Buffer.from(toCsv(this.values, { header: true, cast: { boolean: String } }));
      case 'container':
        return this.encodeBatch('container', this.conversion.sources[0]);
      default:
        return delimit(await this.payloads());
    }
  }

  /** As `batch`, with NDJSON in place of an array: the form of files and of large bodies. */
  async lines(): Promise<Buffer> {
    return this.route.from === 'json' ? this.ndjson() : this.batch();
  }

  /** A file with the records of `lines`, `copies` times over. */
  fileOf(lines: Buffer, copies: number): string {
    const { from } = this.route;
    // A container's header ends with the marker that also ends each block, and blocks may be repeated as they are.
    if (from === 'container') return scratchFile(lines, copies, lines.indexOf(lines.subarray(-16)) + 16);
    return scratchFile(lines, copies, from === 'csv' ? lines.indexOf('\n') + 1 : 0);
  }

  /** The right output, made from the values themselves and not from their JSON, for where the peer's is wrong. */
  async exactOutput(): Promise<Buffer> {
    return this.route.to === 'json' ? this.ndjson() : this.encodeBatch(this.route.to, this.conversion.target);
  }

  /** The gateway's options, where the schemas are registered. Binary input names its own schema. */
  options(isBatch: boolean): Record<string, string> {
    const { from, to, target } = this.conversion;
    const isText = from === 'json' || from === 'csv';
    return {
      from: from === 'container' ? 'avro' : from,
      to: to === 'container' ? 'avro' : to,
      ...(isBatch && (from === 'avro' || from === 'protobuf') && { batch: 'delimited' }),
      ...(to === 'container' && { framing: 'container' }),
      ...(target && { [isText ? 'subject' : 'toSubject']: subjectOf(target) }),
    };
  }

  /** The library's options for one raw record, with the schemas' text. */
  inlineOptions(): Record<string, string> {
    const [schema, toSchema] = this.schemaPaths.map((path) => readFileSync(path, 'utf8'));
    return { from: this.route.from, to: this.route.to, schema: schema!, ...(toSchema && { toSchema }) };
  }

  private ndjson(): Buffer {
    return Buffer.from(this.values.map((value) => `${this.jsonOf(value)}\n`).join(''));
  }

  private async encodeBatch(to: Format, target: Conversion['target']): Promise<Buffer> {
    const output = (await encoderFor({ to, target })).batch();
    for (const value of this.values) output.write(this.forPeer(value));
    return output.finish();
  }

  private get isProtobuf(): boolean {
    return (this.route.source ?? this.route.target) === 'protobuf';
  }

  private jsonOf(value: object): string {
    const quoteLongs = (_key: string, item: unknown): unknown => (typeof item === 'bigint' ? String(item) : item);
    return toExactJson(value, this.isProtobuf ? quoteLongs : undefined, this.shape.indent)!;
  }

  private forPeer(value: object): object {
    return this.isProtobuf ? JSON.parse(this.jsonOf(value)) : value;
  }
}

/** Messages as one body, each after its length. */
export function delimit(payloads: Buffer[]): Buffer {
  return Buffer.concat(payloads.flatMap((payload) => [varint(payload.length), payload]));
}

function varint(value: number): Buffer {
  const bytes = [];
  for (; value >= 128; value >>>= 7) bytes.push(value | 128);
  return Buffer.from([...bytes, value]);
}
