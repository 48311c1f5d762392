import { type ErrorCode, type ErrorLocation, GatewayError } from './errors.js';

/** An error that one stored file caused. The log names the file, since a reply that has begun cannot. */
export class FileError extends GatewayError {
  readonly file: string;
  readonly dataset: string | undefined;

  /** `reason` says what is wrong without naming the file. An error in reading the file's bytes has an `offset`. */
  constructor(
    code: ErrorCode,
    readonly reason: string,
    { file, dataset, ...location }: { file: string; dataset?: string } & ErrorLocation & ErrorOptions,
  ) {
    super(code, `${file}: ${reason}`, location);
    this.file = file;
    this.dataset = dataset;
  }

  /** Whether the file's bytes are at fault, and neither its schema nor a store that does not answer. */
  get isDamage(): boolean {
    return this.offset !== undefined && this.category !== 'unavailable';
  }

  /** The reason is left out, since it may quote a record. */
  get logFields(): object {
    return { code: this.code, dataset: this.dataset, file: this.file, offset: this.offset };
  }
}
