import { FRAMING_NAMES } from '../../gateway/framings/table.js';
import { problem } from './problem.js';
import { count, flag, listOf, object, text } from './shapes.js';

const PART = object('ExplainedPart', {
  name: text('A field, an `[index]`, a `["key"]` or a part of the framing.'),
  depth: count('How many parts enclose it.'),
  role: { enum: ['framing', 'field', 'unknown'], description: '`unknown` is what the schema lacks.' },
  type: text('Its type in a few words. For a union, that of the branch.'),
  start: count('Its first byte.'),
  valueStart: count('The bytes before this are its tag, key, branch or length.'),
  end: count('The byte after its last.'),
  'value?': text('As JSON text, so that 64-bit numbers stay exact; cut with `…` when long. Binary framing is in hex.'),
  'note?': text('What the bytes around the value say.'),
  'isUnfinished?': flag('Reading stopped inside it.'),
});

const SECTION = object('ExplainedSection', {
  kind: { enum: ['file', 'record'], description: "`file` is the input's start, such as a container's header." },
  'record?': count("A record's place in the input, from 0."),
  bytes: text('In base64. A record has its framing, and is decoded and decompressed.'),
  'format?': {
    enum: ['json', 'avro', 'protobuf', 'csv'],
    description: 'A good row of CSV shows as the JSON that it becomes.',
  },
  'schemaFormat?': { enum: ['avro', 'protobuf', 'json'], description: 'The language of its schema.' },
  'framing?': { enum: [...FRAMING_NAMES, 'container'] },
  'schemaId?': count('The id of the registered schema.'),
  'typeName?': text('The full name of the record or message.'),
  parts: listOf(PART, 'In the order of the bytes, each before those within it.'),
  isCut: flag('There are more than the 2,000 parts that are given.'),
  'json?': text('The whole record as JSON text.'),
  'problem?': problem('ExplainedProblem', { 'offset?': count("The failing byte, within the section's bytes.") }),
});

export const EXPLANATION = object('Explanation', {
  sections: listOf(SECTION, 'In the order of the input.'),
  hasMore: flag('Further records follow.'),
});

const parts = [
  { name: 'value', depth: 0, role: 'field', type: 'string', start: 0, valueStart: 1, end: 3, value: '"r1"' },
];

export const EXPLANATION_EXAMPLE = {
  sections: [{ kind: 'record', bytes: 'BHIx', format: 'avro', framing: 'raw', parts, isCut: false, json: '"r1"' }],
  hasMore: false,
};
