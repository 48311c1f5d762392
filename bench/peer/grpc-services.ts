import { loadSync, type ServiceDefinition } from '@grpc/proto-loader';

export const NO_SIZE_LIMIT = { 'grpc.max_receive_message_length': -1 };

// The gateway's own services, which the peer serves too. The paths are from the project's root, where npm runs scripts.
const definitions = loadSync(['proto/serdegate/v1/codec.proto', 'proto/serdegate/v1/dataset.proto']);
export const codecService = definitions['serdegate.v1.CodecService'] as ServiceDefinition;
export const datasetService = definitions['serdegate.v1.DatasetService'] as ServiceDefinition;
