import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { ErrorCode, GatewayError } from '../../base/errors.js';
import { FileError } from '../../base/file-error.js';
import { gauge, type Metric, type Sample } from '../../base/metrics.js';
import type { Admission } from './admission.js';
import type { RequestHeaders } from './headers.js';

const BUCKET_SECONDS = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, Infinity];
/** A flood of bad requests must not become a flood of log lines. The metrics count them all. */
const MAX_FAILURE_LINES_PER_SECOND = 50;
const REQUEST_ID = /^[\w.:/=+-]{1,128}$/;
const TRACE_PARENT = /^[\da-f]{2}-([\da-f]{32})-[\da-f]{16}-[\da-f]{2}/;

/** The counts of one route or RPC. Its handler holds on to this, so counting involves no lookup of labels. */
export class Tally {
  succeeded = 0;
  readonly failed = new Map<ErrorCode, number>();
  readonly durations = BUCKET_SECONDS.map(() => 0);
  seconds = 0;
  receivedBytes = 0;
  sentBytes = 0;
  records = 0;
  rejected = 0;

  constructor(readonly labels: { transport: string; operation: string }) {}
}

/** Counts and logs requests. */
export class Traffic {
  private readonly tallies = new Map<string, Tally>();
  private readonly logsEverything: boolean;
  private loggedSecond = 0;
  private failureLines = 0;

  constructor(private readonly log: Logger) {
    this.logsEverything = log.isLevelEnabled('debug');
  }

  tally(transport: 'http' | 'grpc', operation: string): Tally {
    const tally = this.tallies.get(operation) ?? new Tally({ transport, operation });
    this.tallies.set(operation, tally);
    return tally;
  }

  /** The id for the reply and the log: the caller's own, or a new one when the request will be logged. */
  requestId(headers: RequestHeaders, failed: boolean): string | undefined {
    const given = headers['x-request-id'];
    if (typeof given === 'string' && REQUEST_ID.test(given)) return given;
    return failed || this.logsEverything ? randomUUID() : undefined;
  }

  finish(tally: Tally, startedAt: number, headers: RequestHeaders, requestId?: string, error?: GatewayError): void {
    const seconds = (performance.now() - startedAt) / 1000;
    let bucket = 0;
    while (seconds > (BUCKET_SECONDS[bucket] as number)) bucket++;
    (tally.durations[bucket] as number)++;
    tally.seconds += seconds;
    if (error) tally.failed.set(error.code, (tally.failed.get(error.code) ?? 0) + 1);
    else tally.succeeded++;

    if (!this.logsEverything && !(error && this.mayLogFailure())) return;
    // An error's detail and path quote the payload, so only its code goes in.
    const line = {
      ...tally.labels,
      requestId: requestId ?? this.requestId(headers, true),
      traceId: TRACE_PARENT.exec(String(headers.traceparent))?.[1],
      code: error?.code ?? 'ok',
      ...(error instanceof FileError && error.logFields),
      ms: Math.round(seconds * 1e5) / 100,
    };
    if (!error) this.log.debug(line, 'request served');
    else if (error instanceof FileError && error.isDamage) this.log.error(line, 'a file cannot be read');
    else if (error.category === 'internal') this.log.error({ ...line, err: error.cause ?? error }, 'request failed');
    else if (error.category === 'unavailable' && error.code !== 'shutting_down')
      this.log.warn({ ...line, err: error.cause ?? error }, 'request failed');
    else this.log.info(line, 'request refused');
  }

  metrics(admission: Admission): Metric[] {
    const each = (samplesOf: (tally: Tally) => Sample[]) => (): Sample[] =>
      [...this.tallies.values()]
        .filter((tally) => tally.succeeded > 0 || tally.failed.size > 0)
        .flatMap((tally) =>
          samplesOf(tally).map((sample) => ({ ...sample, labels: { ...tally.labels, ...sample.labels } })),
        );
    const counter = (name: string, help: string, count: (tally: Tally) => number): Metric => ({
      name,
      help,
      type: 'counter',
      collect: each((tally) => [{ value: count(tally) }]),
    });
    return [
      { name: 'requests_total', help: 'Requests, by error code or ok', type: 'counter', collect: each(outcomes) },
      { name: 'request_duration_seconds', help: 'Time to serve a request', type: 'histogram', collect: each(buckets) },
      counter('received_bytes_total', 'Bytes of request bodies', (tally) => tally.receivedBytes),
      counter('sent_bytes_total', 'Bytes of reply bodies', (tally) => tally.sentBytes),
      counter('records_total', 'Records converted or written', (tally) => tally.records),
      counter('rejected_records_total', 'Records that PERMISSIVE mode left out', (tally) => tally.rejected),
      gauge('in_flight_requests', 'Requests being served', () => admission.tickets.size),
      gauge('waiting_requests', 'Requests that wait for room in memory', () => admission.waiting.length),
      gauge('in_flight_bytes', 'Bytes counted against maxInFlightBytes', () => admission.heldBytes),
    ];
  }

  private mayLogFailure(): boolean {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.loggedSecond) this.failureLines = 0;
    this.loggedSecond = second;
    return ++this.failureLines <= MAX_FAILURE_LINES_PER_SECOND;
  }
}

function outcomes({ succeeded, failed }: Tally): Sample[] {
  return [['ok', succeeded] as const, ...failed].map(([code, value]) => ({ value, labels: { code } }));
}

function buckets({ durations, seconds }: Tally): Sample[] {
  let count = 0;
  const samples = BUCKET_SECONDS.map((bound, index) => {
    count += durations[index] ?? 0;
    return { suffix: '_bucket', value: count, labels: { le: bound === Infinity ? '+Inf' : String(bound) } };
  });
  return [...samples, { suffix: '_sum', value: seconds }, { suffix: '_count', value: count }];
}
