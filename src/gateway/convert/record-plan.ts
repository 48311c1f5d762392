/** The part of a plan that serves a body of one record, which needs no cutting and gives one piece of output. */
import { isInputFault } from '../../base/errors.js';
import { asBuffer } from '../../pipeline/bytes.js';
import type { Frame } from '../../pipeline/job.js';
import { type BoundConsumers, consumeRecord } from '../../pipeline/record-loop.js';
import type { BodyOutput } from '../formats/format.js';
import type { Body, Converted, Counts, FrameFinder, Segmenter } from './contract.js';
import { type Signature, signatureOf } from './form.js';

/** `model` is a body in memory that has just been converted. */
export function planRecord(
  model: Body,
  { records }: Counts,
  { many, frameFinder }: Segmenter,
  consumers: BoundConsumers,
  { contentType }: BodyOutput,
): RecordPlan | undefined {
  const signature = signatureOf(asBuffer(model.bytes as Uint8Array));
  // An empty body is rejected as one record even where any other would be a batch.
  if (many || records !== 1 || frameFinder === undefined || signature === 'wrapped') return undefined;
  const { contentType: type, name, contentEncoding, wasString } = model;
  return new RecordPlan(
    { contentType: type, name, contentEncoding, wasString },
    signature,
    frameFinder(),
    consumers,
    contentType,
  );
}

/** A body is resolved by its options, its label and its signature. One that shares all three needs no resolving again. */
export class RecordPlan {
  constructor(
    private readonly label: Omit<Body, 'bytes'>,
    private readonly signature: Signature,
    private readonly findFrame: FrameFinder,
    private readonly consumers: BoundConsumers,
    private readonly outputType: string,
  ) {}

  /** Nothing unless the body is described as the model was, and starts as it did. */
  frameOf(body: Body, bytes: Buffer): Frame | undefined {
    const { label } = this;
    const isAlike =
      body.contentType === label.contentType &&
      body.name === label.name &&
      body.contentEncoding === label.contentEncoding &&
      body.wasString === label.wasString &&
      signatureOf(bytes) === this.signature;
    return isAlike ? this.findFrame(bytes) : undefined;
  }

  /** Nothing if the bytes are not one good record. They may be several, so only resolving them tells what is wrong. */
  convert(frame: Frame, bytes: Buffer): Converted | undefined {
    try {
      const { output: body, lossy } = consumeRecord(this.consumers, frame, bytes);
      const contentType = this.outputType;
      return {
        contentType,
        body,
        byteLength: body.length,
        records: 1,
        rejected: 0,
        lossy,
        problems: [],
        stored: undefined,
      };
    } catch (error) {
      if (isInputFault(error)) return undefined;
      throw error;
    }
  }
}
