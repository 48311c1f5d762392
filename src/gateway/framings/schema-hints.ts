import { asBuffer } from '../../pipeline/bytes.js';
import type { MessageHeader, MessagePart, SchemaHint, SchemaHintRun } from '../../pipeline/split/payloads.js';
import { FRAMING_NAMES, FRAMINGS } from './table.js';

const NO_HEADERS: MessageHeader[] = [];

/** Gathers what Kafka's topics and headers say of the schemas of a list of keys, or of values. */
export class SchemaHints {
  /** For `Payloads.hints`. */
  readonly runs: SchemaHintRun[] = [];
  readonly #known = new Map<string, SchemaHint>();
  readonly #names: ReadonlySet<string>;
  #count = 0;
  #topic: string | undefined = undefined;
  #headers = NO_HEADERS;

  constructor(private readonly part: MessagePart) {
    const names = FRAMING_NAMES.flatMap((name) => FRAMINGS[name].headers?.names(part) ?? []);
    this.#names = new Set(names.flatMap(({ ids, others = [] }) => [...ids, ...others]));
  }

  /** Called once for each payload, in order. Each of the `given` headers is an object with one member. */
  add(topic: string, given?: readonly Record<string, Uint8Array | string | null>[]): void {
    const first = this.#count++;
    const headers = given === undefined ? NO_HEADERS : this.#select(given);
    if (topic === this.#topic && areSame(headers, this.#headers)) return;
    this.#topic = topic;
    this.#headers = headers;
    const key = [topic, ...headers.map(([name, value]) => name + value.toString('hex'))].join();
    const hint = this.#known.get(key) ?? { part: this.part, subject: `${topic}-${this.part}`, headers };
    this.#known.set(key, hint);
    this.runs.push({ first, hint });
  }

  /** An empty header counts as absent, since Kafka's client does not tell it from a null one. */
  #select(given: readonly Record<string, Uint8Array | string | null>[]): MessageHeader[] {
    let headers = NO_HEADERS;
    for (const header of given) {
      for (const name in header) {
        const value = header[name];
        if (!value?.length || !this.#names.has(name)) continue;
        headers = [...headers, [name, typeof value === 'string' ? Buffer.from(value) : asBuffer(value)]];
      }
    }
    return headers;
  }
}

function areSame(these: readonly MessageHeader[], those: readonly MessageHeader[]): boolean {
  if (these === those) return true;
  const isSame = ([name, value]: MessageHeader, index: number): boolean =>
    name === those[index]?.[0] && value.equals(those[index][1]);
  return these.length === those.length && these.every(isSame);
}
