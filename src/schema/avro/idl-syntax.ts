import { type Lexicon, quoted, refuserOf, Tokens } from '../tokens.js';
import { isJsonObject, type JsonObject, parseJson } from './json.js';
import { declaredNamespace, isPrimitiveName, namespaceOf } from './names.js';

/** An IDL file as the JSON of its types, which may name each other in any order. */
export interface IdlFile {
  namespace: string;
  /** What `schema …;` declares. */
  main?: unknown;
  types: JsonObject[];
  imports: { kind: string; path: string }[];
}

/** Made on need, since their classes of letters take a millisecond. */
const namePattern = (): RegExp => /^[\p{L}_`]/u;
const idlLexicon = (): Lexicon => ({
  blank: /\s+|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/y,
  token: new RegExp(`${quoted('"')}|[-+\\p{L}\\p{N}_.\`]+|.`, 'suy'),
});

const DECLARATION = /^(record|error|enum|fixed)$/;

const KEYWORD_TYPES = new Map<string, JsonObject>([
  ['date', { type: 'int', logicalType: 'date' }],
  ['time_ms', { type: 'int', logicalType: 'time-millis' }],
  ['timestamp_ms', { type: 'long', logicalType: 'timestamp-millis' }],
  ['local_timestamp_ms', { type: 'long', logicalType: 'local-timestamp-millis' }],
  ['uuid', { type: 'string', logicalType: 'uuid' }],
]);

function tokensOf(text: string): Tokens {
  return new Tokens(text, idlLexicon(), refuserOf('Avro IDL', text));
}

function docOf({ docComment }: Tokens): string | undefined {
  return docComment
    ?.slice(3, -2)
    .replace(/^[ \t]*\* ?|\r/gm, '')
    .trim();
}

/** Whether a schema's text starts as IDL does, which JSON never can. */
export function isIdl(text: string): boolean {
  if (/^\s*["[{]/.test(text)) return false;
  return /^(@|protocol|namespace|schema|import|record|error|enum|fixed)$/.test(tokensOf(text).text);
}

/** avsc's reader lacks `decimal(p,s)`, `T?`, the schema syntax and exact longs, and misreads `time_ms`. */
class IdlParser {
  private readonly file: IdlFile = { namespace: '', types: [], imports: [] };

  constructor(private readonly tokens: Tokens) {}

  readFile(): IdlFile {
    if (this.tokens.accept('namespace')) this.file.namespace = this.endStatement(this.readName());
    if (this.tokens.accept('schema')) this.file.main = this.endStatement(this.readType());
    while (!this.tokens.is('')) this.readStatement(false);
    return this.file;
  }

  private endStatement<Value>(value: Value): Value {
    this.tokens.expect(';');
    return value;
  }

  private readStatement(isInProtocol: boolean): void {
    const { tokens } = this;
    const doc = docOf(tokens);
    const annotations = this.readAnnotations();
    if (tokens.accept('import')) {
      const kind = tokens.takeMatching(/^(idl|protocol|schema)$/, 'idl, protocol or schema');
      const path = String(parseJson(tokens.takeMatching(/^"/, 'a quoted path')));
      this.file.imports.push(this.endStatement({ kind, path }));
    } else if (DECLARATION.test(tokens.text)) {
      this.file.types.push({ doc, ...annotations, ...this.readDeclaration() });
    } else if (isInProtocol) {
      this.skipMessage();
    } else {
      tokens.takeMatching(/^protocol$/, 'protocol, record, enum, fixed or import');
      const name = this.readName();
      this.file.namespace = declaredNamespace(annotations, namespaceOf(name));
      tokens.expect('{');
      while (!tokens.accept('}')) this.readStatement(true);
    }
  }

  /** A protocol's calls describe no data. */
  private skipMessage(): void {
    this.readType();
    this.readName();
    this.tokens.expect('(');
    while (!this.tokens.accept(';')) this.tokens.takeMatching(/./, '";"');
  }

  private readDeclaration(): JsonObject {
    const { tokens } = this;
    const head = { type: tokens.next(), name: this.readName() };
    if (head.type === 'fixed') {
      tokens.expect('(');
      const size = this.readJson();
      tokens.expect(')');
      return this.endStatement({ ...head, size });
    }
    tokens.expect('{');
    if (head.type === 'enum') {
      const symbols = tokens.list('}', () => {
        this.readAnnotations();
        return this.readName();
      });
      return { ...head, symbols, default: tokens.accept('=') ? this.endStatement(this.readName()) : undefined };
    }
    const statements: JsonObject[][] = [];
    while (!tokens.accept('}')) statements.push(this.readFields());
    return { ...head, fields: statements.flat() };
  }

  /** One statement, which may declare several fields of a type. */
  private readFields(): JsonObject[] {
    const { tokens } = this;
    const sharedDoc = docOf(tokens);
    const type = this.readPlainType();
    const isOptional = tokens.accept('?');
    return tokens.list(';', () => {
      const doc = docOf(tokens) ?? sharedDoc;
      const field = { ...this.readAnnotations(), name: this.readName(), doc };
      const value = tokens.accept('=') ? this.readJson() : undefined;
      const optional = value == null ? ['null', type] : [type, 'null'];
      return { ...field, type: isOptional ? optional : type, default: value };
    });
  }

  private readType(): unknown {
    const type = this.readPlainType();
    return this.tokens.accept('?') ? ['null', type] : type;
  }

  private readPlainType(): unknown {
    const annotations = this.readAnnotations();
    const type = this.readBareType();
    if (isJsonObject(type)) return { ...annotations, ...type };
    const isAnnotated = typeof type === 'string' && isPrimitiveName(type) && Object.keys(annotations).length > 0;
    return isAnnotated ? { ...annotations, type } : type;
  }

  private readBareType(): unknown {
    const { tokens } = this;
    if (tokens.accept('union')) {
      tokens.expect('{');
      return tokens.list('}', () => this.readType());
    }
    if (tokens.is('array') || tokens.is('map')) {
      const type = tokens.next();
      tokens.expect('<');
      const inner = this.readType();
      tokens.expect('>');
      return { type, [type === 'map' ? 'values' : 'items']: inner };
    }
    if (tokens.accept('decimal')) {
      tokens.expect('(');
      const [precision, scale] = tokens.list(')', () => this.readJson());
      return { type: 'bytes', logicalType: 'decimal', precision, scale };
    }
    const name = tokens.takeMatching(namePattern(), 'a type');
    return KEYWORD_TYPES.get(name) ?? name.replaceAll('`', '');
  }

  private readName(): string {
    return this.tokens.takeMatching(namePattern(), 'a name').replaceAll('`', '');
  }

  private readAnnotations(): JsonObject {
    const entries: [string, unknown][] = [];
    while (this.tokens.accept('@')) {
      const name = this.readName();
      this.tokens.expect('(');
      entries.push([name, this.readJson()]);
      this.tokens.expect(')');
    }
    return Object.fromEntries(entries);
  }

  private readJson(): unknown {
    const { tokens } = this;
    if (tokens.accept('[')) return tokens.list(']', () => this.readJson());
    if (!tokens.accept('{')) {
      return parseJson(tokens.takeMatching(/^(["\d-]|(true|false|null|NaN|Infinity)$)/, 'a JSON value'));
    }
    const entries = tokens.list('}', () => {
      const key = parseJson(tokens.takeMatching(/^"/, 'a quoted key'));
      tokens.expect(':');
      return [key, this.readJson()];
    });
    return Object.fromEntries(entries);
  }
}

export function parseIdlFile(text: string): IdlFile {
  return new IdlParser(tokensOf(text)).readFile();
}
