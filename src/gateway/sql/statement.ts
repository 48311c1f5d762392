/** Takes a statement as Spark's users write it. DuckDB's own parser reads the SELECT in it. */
import { GatewayError } from '../../base/errors.js';
import { sqlName } from '../../pipeline/duckdb/text.js';
import { type Lexicon, Tokens } from '../../schema/tokens.js';

export interface NewTable {
  name: string;
  ifNotExists: boolean;
  /** As the option `partitionBy`. */
  partitionBy: string | undefined;
}

export interface Statement {
  /** In DuckDB's spelling. */
  select: string;
  /** What `CREATE TABLE … AS` makes of its result. */
  creates?: NewTable;
}

const WORD = String.raw`[\p{L}\p{N}_][\p{L}\p{N}_$]*`;
const QUOTED_NAME = '(?:"[^"]*")+';
/** The start of a comment, and whatever may hold a semicolon, a backtick or such a start as mere text. */
const PIECE = new RegExp(
  [
    String.raw`--[^\r\n]*|/\*`,
    String.raw`[eE]'(?:[^'\\]+(?![^'\\])|\\.|'')*'|'[^']*'?`,
    String.raw`\$(?<tag>(?:[\p{L}_][\p{L}\p{N}_]*)?)\$.*?(?:\$\k<tag>\$|$)`,
    `${QUOTED_NAME}|(?:\`[^\`]*\`)+|${WORD}|\\s+|.`,
  ].join('|'),
  'suy',
);
const HEADER: Lexicon = { blank: /\s+/y, token: new RegExp(`${QUOTED_NAME}|${WORD}|\\S`, 'uy'), ignoresCase: true };
const NAME = new RegExp(`^(?:${QUOTED_NAME}|${WORD})$`, 'u');
const FORM = 'CREATE TABLE [IF NOT EXISTS] name USING AVRO [PARTITIONED BY (a, b)] AS SELECT …';

export function invalidQuery(detail: string): GatewayError {
  return new GatewayError('invalid_query', detail);
}

export function parseStatement(given: string): Statement {
  const text = onlyStatementOf(given);
  const tokens = new Tokens(text, HEADER, (cause) => invalidQuery(`${cause}; the form is ${FORM}`));
  if (!tokens.accept('create')) return { select: text };
  tokens.expect('table');
  const ifNotExists = tokens.accept('if');
  if (ifNotExists) for (const word of ['not', 'exists']) tokens.expect(word);
  let name = tokens.takeMatching(NAME, "the table's name");
  while (tokens.is('.') || tokens.is('-')) name += tokens.next() + tokens.takeMatching(NAME, 'the rest of the name');
  if (tokens.accept('using')) tokens.expect('avro');
  const partitionBy = tokens.accept('partitioned') ? partitionsIn(tokens) : undefined;
  tokens.expect('as');
  return { select: tokens.rest(), creates: { name: name.replaceAll('"', ''), ifNotExists, partitionBy } };
}

function partitionsIn(tokens: Tokens): string {
  tokens.expect('by');
  const start = tokens.at;
  const rest = tokens.rest();
  tokens.expect('(');
  if (tokens.is(')')) tokens.expected('a column');
  for (let depth = 1; depth > 0; tokens.next()) {
    if (tokens.text === '') tokens.expect(')');
    depth += Number(tokens.is('(')) - Number(tokens.is(')'));
  }
  return rest.slice(1, tokens.previousEnd - start - 1).replaceAll('"', '');
}

/** Without its comments and semicolons, and with double quotes for backticks. */
function onlyStatementOf(given: string): string {
  // DuckDB would end the text there.
  if (given.includes('\0')) throw invalidQuery('the query has a NUL character; write chr(0)');
  const statements = [''];
  for (let at = 0; at < given.length; ) {
    PIECE.lastIndex = at;
    let [piece] = PIECE.exec(given) as RegExpExecArray;
    if (piece === '/*') piece = given.slice(at, endOfComment(given, at));
    at += piece.length;
    if (piece === ';') statements.push('');
    else statements[statements.length - 1] += respelt(piece);
  }
  const [first, second] = statements.filter((statement) => statement.trim() !== '');
  if (second !== undefined) throw invalidQuery('there are several statements, and none was run; send each by itself');
  if (first === undefined) throw invalidQuery('the query is empty');
  return first.trimEnd();
}

function respelt(piece: string): string {
  // Errors count the lines as they were written.
  if (/^(?:--|\/\*|\uFEFF)/.test(piece)) return piece.replace(/[^\n]+/g, ' ');
  return /^`./s.test(piece) ? sqlName(piece.slice(1, -1).replaceAll('``', '`')) : piece;
}

/** Comments nest, in Spark and DuckDB alike. */
function endOfComment(text: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(text); mark !== null; mark = marks.exec(text)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  throw invalidQuery('a comment that starts with /* has no end');
}
