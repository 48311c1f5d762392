import type { Eventually } from '../base/eager.js';
import type { SchemaLookup } from './lookup.js';

/** Asking more than this again would cost as much as planning anew. */
const MAX_QUESTIONS = 8;

interface Question {
  key: string;
  ask(): Promise<unknown>;
  answer: unknown;
  /** The last promise that gave the answer. */
  promise?: Promise<unknown>;
}

/**
 * Notes what some work asks a registry. What was made of the answers may be used again only if the registry, asked
 * again, gives the very same. So freshness and access are decided where they always are.
 */
export class LookupLog implements SchemaLookup {
  readonly #questions: Question[] = [];
  #isSpoilt = false;

  constructor(private readonly lookup: SchemaLookup) {}

  byId = this.#noted('byId');
  byGuid = this.#noted('byGuid');
  byForeignId = this.#noted('byForeignId');
  bySubject = this.#noted('bySubject');
  isVersionOf = this.#noted('isVersionOf');
  byFingerprint = this.#noted('byFingerprint');
  byMessageName = this.#noted('byMessageName');

  #noted<Name extends keyof SchemaLookup>(name: Name): SchemaLookup[Name] {
    return (async (subject: never, detail: never) => {
      const ask = (): Promise<unknown> => this.lookup[name](subject, detail);
      const key = JSON.stringify([name, subject, detail]);
      try {
        const answer = await ask();
        const earlier = this.#questions.find((question) => question.key === key);
        this.#isSpoilt ||= earlier ? earlier.answer !== answer : this.#questions.length === MAX_QUESTIONS;
        if (!earlier && !this.#isSpoilt) this.#questions.push({ key, ask, answer });
        return answer;
      } catch (error) {
        this.#isSpoilt = true;
        throw error;
      }
    }) as SchemaLookup[Name];
  }

  /** Whether the questions were few, and each had one answer. */
  get isRepeatable(): boolean {
    return !this.#isSpoilt;
  }

  /** Whether every answer is still the same. The work itself reports a failure, once it is done anew. */
  holds(first = 0): Eventually<boolean> {
    for (let index = first; index < this.#questions.length; index++) {
      const question = this.#questions[index] as Question;
      const promise = question.ask();
      if (promise === question.promise) continue;
      return promise.then(
        (answer) => {
          if (answer !== question.answer) return false;
          question.promise = promise;
          return this.holds(index + 1);
        },
        () => false,
      );
    }
    return true;
  }
}
