/** One JSON Schema text as subschemas, with the identifiers by which references find them. */
import { type Limits, limitExceeded } from '../../base/limits.js';
import { isJsonObject, type JsonObject, parseJson } from '../avro/json.js';
import type { SchemaSource } from '../source.js';
import { draftNamed } from './drafts.js';
import { invalidAt, KeywordReader, placeOf, unexpected } from './keywords.js';
import type { Draft, Subschema } from './model.js';

/** The base of a schema that has no `$id`. */
export const DEFAULT_BASE = 'mem://input/';
/** A relative `$id` repeats its base, so memory needs this bound. */
const MAX_URI_LENGTH = 2000;

export interface SchemaDialect {
  draft: Draft;
  /** False under a meta-schema that leaves out the validation vocabulary. */
  hasAssertions: boolean;
}

/** A schema with a URI of its own, and all that is in it up to the next such schema. */
export interface Resource extends SchemaDialect {
  uri: string;
  root: Subschema;
  document: SchemaDocument;
  anchors: Map<string, Subschema>;
  dynamicAnchors: Map<string, Subschema>;
}

export interface DocumentContext {
  limits: Limits;
  /** The resource that each subschema belongs to, across documents. */
  owners: Map<Subschema, Resource>;
  resourceOf(schema: Subschema): Resource;
}

/** The URI without its fragment, and the fragment. */
export function resolveUri(reference: string, base: string): [uri: string, fragment: string] {
  const hash = reference.includes('#') ? reference.indexOf('#') : reference.length;
  const path = reference.slice(0, hash);
  const uri = path === '' ? base : URL.canParse(path, base) ? new URL(path, base).href : path;
  return [uri, reference.slice(hash + 1)];
}

export class SchemaDocument {
  readonly root: Subschema;
  readonly resources = new Map<string, Resource>();
  private readonly subschemas = new Map<JsonObject, Subschema>();

  /** `json` is the source's text, parsed. `name` starts the places of its subschemas. `dialect` holds unless the text names another. */
  constructor(
    readonly source: SchemaSource,
    json: unknown,
    name: string,
    private readonly uri: string,
    private readonly dialect: SchemaDialect,
    private readonly context: DocumentContext,
  ) {
    this.root = this.read(json, `${name}#`, undefined, 0);
    this.resources.set(uri, context.resourceOf(this.root));
  }

  /** The subschema that a JSON Pointer leads to. It may lie under a keyword that no draft knows. */
  at(start: Resource, pointer: string): Subschema | undefined {
    let resource = start;
    let value: unknown = start.root.json;
    let { place } = start.root;
    const keys = pointer
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    for (let [index, key] of keys.entries()) {
      if (!isJsonObject(value) && !Array.isArray(value)) return undefined;
      const members = value as JsonObject;
      // Confluent's registry finds `#/$defs/X` among the top-level `definitions` too.
      if (index === 0 && key === '$defs' && !Object.hasOwn(members.$defs ?? {}, keys[1] ?? '')) key = 'definitions';
      if (!Object.hasOwn(members, key)) return undefined;
      value = members[key];
      place = placeOf(place, key);
      const passed = this.subschemas.get(value as JsonObject);
      if (passed) resource = this.context.resourceOf(passed);
    }
    return this.read(value, place, resource, 0);
  }

  private read(json: unknown, place: string, outer: Resource | undefined, depth: number): Subschema {
    const { limits, owners } = this.context;
    if (depth > limits.maxDepth) throw limitExceeded("the schema's nesting", 'maxDepth', limits);
    if (typeof json !== 'boolean' && !isJsonObject(json)) throw unexpected('a schema as an object', json, place);
    const members = typeof json === 'boolean' ? {} : json;
    const known = this.subschemas.get(members);
    if (known) return known;
    const schema: Subschema = { place, draft: this.dialect.draft, json };
    const resource = this.identify(schema, members, outer);
    const { draft } = resource;
    schema.draft = draft;
    this.subschemas.set(members, schema);
    owners.set(schema, resource);

    const keywords = new KeywordReader(members, place, draft, (part, at) => this.read(part, at, resource, depth + 1));
    keywords.readAnnotations();
    addAnchors(schema, keywords, resource);
    // Up to draft 7, whatever stands beside `$ref` is ignored.
    if (keywords.text('$ref') !== undefined && draft <= 7) return schema;
    if (resource.hasAssertions) keywords.readAssertions(schema);
    keywords.readApplicators(schema);
    return schema;
  }

  /** The resource that a subschema belongs to, which is a new one if it has an `$id`. */
  private identify(schema: Subschema, json: JsonObject, outer: Resource | undefined): Resource {
    const mayStartResource = outer === undefined || json.$id !== undefined;
    const { draft, hasAssertions } = (mayStartResource && this.dialectOf(json, schema.place)) || outer || this.dialect;
    const idKeyword = draft === 4 ? 'id' : '$id';
    const isIgnored = outer !== undefined && draft <= 7 && json.$ref !== undefined;
    const id = isIgnored ? '' : (json[idKeyword] ?? '');
    if (typeof id !== 'string') throw unexpected('a string', id, placeOf(schema.place, idKeyword));
    const [uri, anchor] = resolveUri(id, outer?.uri ?? this.uri);
    if (uri.length > MAX_URI_LENGTH) throw invalidAt(schema.place, `its URI is over ${MAX_URI_LENGTH} characters long`);
    const resource: Resource =
      outer?.uri === uri
        ? outer
        : { uri, draft, hasAssertions, root: schema, document: this, anchors: new Map(), dynamicAnchors: new Map() };
    if (!this.resources.has(uri)) this.resources.set(uri, resource);
    if (anchor !== '') resource.anchors.set(anchor, schema);
    return resource;
  }

  /** `$schema` names a draft, or a meta-schema among the references. Any other value says nothing. */
  private dialectOf({ $schema }: JsonObject, place: string): SchemaDialect | undefined {
    if ($schema === undefined) return undefined;
    if (typeof $schema !== 'string') throw unexpected('a string', $schema, placeOf(place, '$schema'));
    const named = draftNamed($schema);
    if (named) return { draft: named, hasAssertions: true };
    const custom = this.source.references.find(({ name }) => name === $schema.replace(/#$/, ''));
    const meta = custom && parseJson(custom.source.text);
    if (!isJsonObject(meta)) return undefined;
    const vocabularies = isJsonObject(meta.$vocabulary) ? Object.keys(meta.$vocabulary) : undefined;
    const hasAssertions = vocabularies?.some((uri) => uri.endsWith('/vocab/validation')) ?? true;
    return { draft: draftNamed(String(meta.$schema)) ?? this.dialect.draft, hasAssertions };
  }
}

function addAnchors(schema: Subschema, keywords: KeywordReader, resource: Resource): void {
  const dynamic = keywords.text('$dynamicAnchor', 2020);
  for (const name of [keywords.text('$anchor', 2019), dynamic]) if (name) resource.anchors.set(name, schema);
  if (dynamic) resource.dynamicAnchors.set(dynamic, schema);
  const isRecursive = resource.draft === 2019 && (schema.json as JsonObject).$recursiveAnchor === true;
  if (isRecursive && schema === resource.root) resource.dynamicAnchors.set('', schema);
}
