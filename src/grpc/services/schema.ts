import { ANY_READER, type Caller } from '../../base/access.js';
import { invalidOption, optionParser } from '../../gateway/options.js';
import { requireReferences, requireSchema } from '../../registry/access.js';
import type { Reference, SchemaRequest, StoredSchema, SubjectVersion } from '../../registry/protocol.js';
import { OTHER_FORMS, renderSchema } from '../../registry/render.js';
import { TYPE_OF_FORMAT } from '../../registry/sources.js';
import { qualify } from '../../registry/subjects.js';
import { givenFields, type Rpc, type Service } from '../rpc.js';

interface OfferedSchema {
  subject?: string;
  schema?: string;
  schemaType?: string;
  references: Partial<Reference>[];
  normalize?: boolean;
  version?: string;
}

const parseOptions = optionParser({
  schemaType: { type: 'keyword', values: ['avro', 'protobuf', 'json'], description: 'The language of the schema.' },
  format: { type: 'keyword', values: ['serialized', 'resolved'], description: 'Another form of the text.' },
  version: { type: 'version', description: 'A version of the subject.' },
} as const);

const subjectOf = ({ subject = '' }: { subject?: string }): string => qualify(subject);

function toSchemaRequest(offer: OfferedSchema, caller: Caller): SchemaRequest {
  const { schemaType = 'avro' } = parseOptions({ schemaType: offer.schemaType || undefined });
  const references = offer.references.map(({ name = '', subject = '', version }) => ({
    name,
    subject,
    version: version || -1,
  }));
  const request = { schemaType: TYPE_OF_FORMAT[schemaType], schema: offer.schema, references };
  requireReferences(caller, subjectOf(offer), request);
  return request;
}

const RegisterSchema: Rpc<OfferedSchema> = {
  access: { scope: 'write', resource: subjectOf },
  async handle(offer, { caller }, { registry }) {
    const { id, version } = await registry.backend.register(
      subjectOf(offer),
      toSchemaRequest(offer, caller),
      offer.normalize,
    );
    return { id, version };
  },
};

const GetSchema: Rpc<{ id?: number; subject?: string; version?: string; format?: string }> = {
  access: ANY_READER,
  async handle(request, { caller }, { registry: { backend }, limits }) {
    const { version, format } = parseOptions(givenFields({ version: request.version, format: request.format }));
    let stored: StoredSchema & Partial<SubjectVersion>;
    if (request.id && version === undefined) {
      stored = await backend.schemaById(request.id, request.subject || undefined);
      await requireSchema(caller, backend, async () => stored);
    } else if (request.subject && !request.id) {
      caller.require('read', subjectOf(request));
      stored = await backend.version(subjectOf(request), version ?? 'latest');
    } else {
      throw invalidOption('give either an id, or a subject and perhaps its version');
    }
    if (format !== undefined && format !== OTHER_FORMS[stored.schemaType]) {
      throw invalidOption(`a schema of type ${stored.schemaType} has no format ${format}; leave format out`);
    }
    return { ...stored, schema: await renderSchema(stored, format, backend, limits) };
  },
};

const CheckCompatibility: Rpc<OfferedSchema> = {
  access: { scope: 'read', resource: subjectOf },
  async handle(offer, { caller }, { registry }) {
    const options = { ...parseOptions({ version: offer.version || undefined }), normalize: offer.normalize };
    const messages = await registry.backend.check(subjectOf(offer), toSchemaRequest(offer, caller), options);
    return { isCompatible: messages.length === 0, messages };
  },
};

export const SCHEMA_SERVICE: Service = {
  name: 'SchemaService',
  file: 'schema.proto',
  rpcs: { RegisterSchema, GetSchema, CheckCompatibility },
};
