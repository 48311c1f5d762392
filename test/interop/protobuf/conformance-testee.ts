// The program that Google's conformance runner tests: requests on standard input, responses on standard output, each
// after its length. Its argument is the folder of the runner's .proto files.
import { readSync, writeSync } from 'node:fs';
import { GatewayError } from '../../../src/base/errors.js';
import { compileReader, compileWriter, DEFAULT_CODEC_OPTIONS } from '../../../src/codec/plan.js';
import { loadInput, readRecord, rewindOutput, viewOutput, writeRecord } from '../../../src/codec/transcode.js';
import { parseProtobufSchema } from '../../../src/schema/protobuf/schema.js';
import { transcode } from '../../codec/support.js';
import { sourceFromFolder } from './support.js';

const FILES = ['proto2', 'proto3', 'proto2_editions', 'proto3_editions', 'edition2023']
  .map((name) => `google/protobuf/test_messages_${name}.proto`)
  .concat('conformance/conformance.proto');
const messages = new Map(
  FILES.flatMap((file) => [...parseProtobufSchema(sourceFromFolder(process.argv[2], file)).messages]),
);

function respond(request) {
  if (request.messageType === 'conformance.FailureSet') return { protobufPayload: '' };
  const from = 'protobufPayload' in request ? 'protobuf' : 'jsonPayload' in request ? 'json' : undefined;
  const to = { PROTOBUF: 'protobuf', JSON: 'json' }[request.requestedOutputFormat];
  if (!from || !to) return { skipped: 'the gateway has no text format' };
  const type = messages.get(request.messageType);
  if (!type) return { runtimeError: `no message ${request.messageType}` };

  const ignores = request.testCategory === 'JSON_IGNORE_UNKNOWN_PARSING_TEST';
  const options = { ...DEFAULT_CODEC_OPTIONS, unknownFields: ignores ? 'ignore' : 'reject' } as const;
  const input = from === 'json' ? Buffer.from(request.jsonPayload) : Buffer.from(request.protobufPayload, 'base64');
  let failure = 'parseError';
  try {
    rewindOutput(0);
    loadInput(input);
    readRecord(compileReader(from, type, options), 0, input.length);
    failure = 'serializeError';
    writeRecord(compileWriter(to, type, type, options));
  } catch (error) {
    return { [error instanceof GatewayError ? failure : 'runtimeError']: String(error).toWellFormed() };
  }
  return to === 'json'
    ? { jsonPayload: viewOutput().toString() }
    : { protobufPayload: viewOutput().toString('base64') };
}

function readExactly(length) {
  const buffer = Buffer.alloc(length);
  for (let filled = 0; filled < length; ) {
    const count = readSync(0, buffer, filled, length - filled, null);
    if (count === 0) process.exit();
    filled += count;
  }
  return buffer;
}

const [requestType, responseType] = ['Request', 'Response'].map((name) =>
  messages.get(`conformance.Conformance${name}`),
);
for (;;) {
  const request = transcode('protobuf', requestType, 'json', requestType, readExactly(readExactly(4).readUInt32LE()));
  const json = JSON.stringify(respond(JSON.parse(request.toString())));
  const response = transcode('json', responseType, 'protobuf', responseType, Buffer.from(json));
  const frame = Buffer.concat([Buffer.alloc(4), response]);
  frame.writeUInt32LE(response.length);
  for (let written = 0; written < frame.length; ) written += writeSync(1, frame, written);
}
