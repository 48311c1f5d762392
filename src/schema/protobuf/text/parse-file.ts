import { create } from '@bufbuild/protobuf';
import {
  Edition,
  type FileDescriptorProto,
  FileDescriptorProtoSchema,
  type MethodDescriptorProto,
  MethodDescriptorProtoSchema,
  type ServiceDescriptorProto,
  ServiceDescriptorProtoSchema,
} from '@bufbuild/protobuf/wkt';
import { quote } from '../../../base/hints.js';
import { EDITIONS, type SourceFile, sourceFile } from '../source-file.js';
import { parseBody, startElement } from './parse-block.js';
import { acceptType, parseExtend } from './parse-message.js';
import { acceptOptionStatement } from './parse-options.js';
import { ProtoTokens } from './tokens.js';

/** Checks the grammar of a `.proto` text. What its names mean is for the linker to check. */
export function parseProtoText(path: string, text: string): SourceFile {
  const proto = create(FileDescriptorProtoSchema);
  const tokens = new ProtoTokens(sourceFile(path, proto, text));
  parseSyntax(tokens, proto);
  while (tokens.kind !== 'end') parseStatement(tokens, proto);
  return tokens.file;
}

function parseSyntax(tokens: ProtoTokens, proto: FileDescriptorProto): void {
  if (!tokens.is('syntax') && !tokens.is('edition')) return;
  const keyword = tokens.next();
  tokens.expect('=');
  const { at } = tokens;
  const name = tokens.string(`the ${keyword} in quotes`);
  if (keyword === 'edition') {
    proto.syntax = 'editions';
    proto.edition =
      EDITIONS.get(name) ?? tokens.fail(`edition ${quote(name)} is not supported; use "2023" or "2024"`, at);
  } else if (name === 'proto3') proto.syntax = name;
  else if (name !== 'proto2') tokens.fail(`the syntax must be "proto2" or "proto3", not ${quote(name)}`, at);
  tokens.expect(';');
}

function parseStatement(tokens: ProtoTokens, proto: FileDescriptorProto): void {
  if (tokens.accept(';') || acceptOptionStatement(tokens, proto)) return;
  if (acceptType(tokens, proto.messageType, proto.enumType, 0)) return;
  if (tokens.accept('service')) proto.service.push(parseService(tokens));
  else if (tokens.accept('extend')) parseExtend(tokens, proto.extension, proto.messageType, 0);
  else if (tokens.accept('import')) parseImport(tokens, proto);
  else if (tokens.accept('package')) parsePackage(tokens, proto);
  else if (tokens.is('syntax') || tokens.is('edition')) tokens.fail(`"${tokens.text}" must be the first statement`);
  else if (tokens.is('{') || tokens.is('[')) tokens.fail('this is JSON, not .proto text; is it an Avro schema?');
  else tokens.expected('"message", "enum", "service", "extend", "import", "package" or "option"');
}

function parseImport(tokens: ProtoTokens, proto: FileDescriptorProto): void {
  const isModern = proto.edition >= Edition.EDITION_2024;
  if (tokens.is(isModern ? 'weak' : 'option')) {
    tokens.fail('edition 2024 has "import option" in place of the "import weak" of earlier ones');
  }
  const paths = tokens.accept('option') ? proto.optionDependency : proto.dependency;
  if (paths === proto.dependency && proto.optionDependency.length > 0) tokens.fail('option imports must come last');
  if (paths === proto.dependency && tokens.accept('public')) proto.publicDependency.push(paths.length);
  else if (!isModern && tokens.accept('weak')) proto.weakDependency.push(paths.length);
  tokens.file.importOffsets.push(tokens.at);
  paths.push(tokens.string('the path to import, in quotes'));
  tokens.expect(';');
}

function parsePackage(tokens: ProtoTokens, proto: FileDescriptorProto): void {
  if (proto.package) tokens.fail('a file has one package at most');
  tokens.file.offsets.set(proto, tokens.at);
  proto.package = tokens.dottedName('a package name');
  tokens.expect(';');
}

function parseService(tokens: ProtoTokens): ServiceDescriptorProto {
  const service = startElement(tokens, ServiceDescriptorProtoSchema);
  service.name = tokens.identifier('a service name');
  parseBody(tokens, service, () => service.method.push(parseMethod(tokens)));
  return service;
}

function parseMethod(tokens: ProtoTokens): MethodDescriptorProto {
  tokens.expect('rpc');
  const method = startElement(tokens, MethodDescriptorProtoSchema);
  method.name = tokens.identifier('a method name');
  tokens.expect('(');
  if (tokens.accept('stream')) method.clientStreaming = true;
  method.inputType = tokens.reference('a message name');
  for (const text of [')', 'returns', '(']) tokens.expect(text);
  if (tokens.accept('stream')) method.serverStreaming = true;
  method.outputType = tokens.reference('a message name');
  tokens.expect(')');
  if (tokens.is('{')) parseBody(tokens, method, () => tokens.expected('"option" or "}"'));
  else tokens.expect(';');
  return method;
}
