import { once } from 'node:events';
import { Client, credentials, type MethodDefinition } from '@grpc/grpc-js';
import { run } from '../../test/interop/support/install.js';
import { debianProgram } from '../../test/interop/support/programs.js';
import { NO_SIZE_LIMIT } from '../peer/grpc-services.js';
import { type Job, timed } from './measure.js';
import { type Server, scratchFile } from './processes.js';

/** The same request, again and again. */
export interface Load {
  server: Server;
  path: string;
  contentType?: string;
  /** Without one, the request is a GET. */
  bodyFile?: string;
  /** Requests in flight. */
  concurrency: number;
  /** The size of a right reply. gRPC reports errors under status 200, so only the size shows them. */
  replyBytes: number;
}

const GRPC = 'application/grpc';
/** Each gRPC message goes after a flag byte and its length. */
const FRAME_HEADER_BYTES = 5;
const SECONDS_IN: Record<string, number> = { us: 1e-6, ms: 1e-3, s: 1 };

let h2load: Promise<string> | undefined;

/** A job that makes the load with h2load, under `launcher` if one is given, and fails unless every reply is right in size. */
export function loadJob(load: Load, launcher: string[] = []): Job {
  const { server, path, contentType, bodyFile, concurrency, replyBytes } = load;
  const url = (contentType === GRPC ? `http://${server.grpcAddress}` : server.url) + path;
  const body = bodyFile ? ['-d', bodyFile, '-H', `content-type: ${contentType}`] : [];
  const job: Job = async (times) => {
    h2load ??= debianProgram('h2load', 'nghttp2-client');
    const [program, ...prefix] = [...launcher, await h2load];
    const inFlight = String(Math.min(times, concurrency));
    const transport = contentType === GRPC ? ['-m', inFlight, '-H', 'te: trailers'] : ['--h1', '-c', inFlight];
    let report = '';
    const { cpuSeconds } = await timed(async () => {
      report = await run(program!, [...prefix, ...transport, '-n', String(times), ...body, url]);
    }, server.pid);

    // A container's size moves a little with its block boundaries; an error is far shorter.
    const received = Number(/\((\d+)\) data/.exec(report)?.[1]);
    if (!report.includes(`status codes: ${times} 2xx`) || !(Math.abs(received / times / replyBytes - 1) < 0.02)) {
      throw new Error(`Some replies from ${url} were not ${replyBytes} bytes with status 2xx:\n${report}`);
    }
    const [, duration, unit] = /finished in ([\d.]+)(us|ms|s)/.exec(report)!;
    return { wallSeconds: Number(duration) * SECONDS_IN[unit!]!, cpuSeconds };
  };
  return Object.assign(job, { concurrency });
}

/** A GET, or with a body a POST. */
export async function send(url: string, body?: Buffer, contentType = 'application/json'): Promise<Buffer> {
  const response = await fetch(url, body && { method: 'POST', headers: { 'content-type': contentType }, body });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return Buffer.from(await response.arrayBuffer());
}

/** Posts a file with curl, which leaves this process idle, and drops the reply. */
export async function upload(url: string, file: string, contentType: string): Promise<void> {
  const request = ['-X', 'POST', '-H', `content-type: ${contentType}`, '-T', file, url];
  await run(await debianProgram('curl'), ['-sSf', '--noproxy', '*', '-o', '/dev/null', ...request]);
}

/** Sends a request once, and gives the reply with the load that repeats it. */
export async function httpLoad(
  { server, path, contentType, concurrency }: Omit<Load, 'bodyFile' | 'replyBytes'>,
  body?: Buffer,
): Promise<{ reply: Buffer; load: Load }> {
  const reply = await send(server.url + path, body, contentType);
  const bodyFile = body && scratchFile(body);
  return { reply, load: { server, path, contentType, concurrency, bodyFile, replyBytes: reply.length } };
}

export interface Traffic {
  method: MethodDefinition<object, { payloads?: Buffer[] }>;
  messagesPerCall: number;
  concurrency: number;
}

/** Sends a message once, and gives the payloads of its replies with the load that repeats it. */
export async function grpcLoad(
  server: Server,
  request: object,
  { method, messagesPerCall, concurrency }: Traffic,
): Promise<{ payloads: Buffer[]; load: Load }> {
  const { path } = method;
  const message = method.requestSerialize(request);
  const options = { ...NO_SIZE_LIMIT, 'grpc.enable_http_proxy': 0 };
  const client = new Client(server.grpcAddress, credentials.createInsecure(), options);
  const asIs = (bytes: Buffer): Buffer => bytes;
  const replies: Buffer[] = [];
  // On the wire, one message is the same for every kind of call.
  const call = client.makeBidiStreamRequest(path, asIs, asIs).on('data', (reply) => replies.push(reply));
  await once(call.end(message), 'end').finally(() => client.close());

  const bodyFile = grpcBodyFile(message, messagesPerCall);
  const replyBytes = messagesPerCall * replies.reduce((sum, { length }) => sum + FRAME_HEADER_BYTES + length, 0);
  return {
    payloads: replies.flatMap((reply) => method.responseDeserialize(reply).payloads ?? []),
    load: { server, path, contentType: GRPC, bodyFile, concurrency, replyBytes },
  };
}

export function grpcBodyFile(message: Buffer, copies = 1): string {
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return scratchFile(Buffer.concat([header, message]), copies);
}
