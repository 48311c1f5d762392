import { promisify } from 'node:util';
import { credentials, loadPackageDefinition, Metadata } from '@grpc/grpc-js';
import { loadDefinitions } from '../../src/grpc/definitions.js';
import { SERVICES } from '../../src/grpc/services/all.js';

/** A client of one service. `call` makes a unary call, and `stub` is the grpc-js client, for streams. */
export function grpcClient(address: string, service: string, channel = credentials.createInsecure()) {
  const Stub = loadPackageDefinition(loadDefinitions(SERVICES)).serdegate.v1[service];
  const stub = new Stub(address, channel, { 'grpc.max_receive_message_length': -1, 'grpc.enable_http_proxy': 0 });
  return {
    stub,
    call: (method: string, request: object, headers = {}) =>
      promisify(stub[method].bind(stub))(request, Metadata.fromHttp2Headers(headers)),
    close: () => stub.close(),
  };
}
