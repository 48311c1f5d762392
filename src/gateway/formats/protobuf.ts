import { type Format, messagesOutput } from './format.js';

export const PROTOBUF: Format = {
  title: 'Protobuf',
  codec: 'protobuf',
  mediaTypes: /proto/,
  endings: [],
  schemaFormat: 'protobuf',
  hasMessages: true,
  output: ({ batch }, many) => messagesOutput('protobuf', batch, many),
};
