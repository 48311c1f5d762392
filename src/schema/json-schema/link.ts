/** Resolves references, within a schema and to the schemas that are registered as its references. Nothing is fetched. */
import { unescape as decodePercents } from 'node:querystring';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { parseJson } from '../avro/json.js';
import type { SchemaSource } from '../source.js';
import { DEFAULT_BASE, type DocumentContext, type Resource, resolveUri, SchemaDocument } from './document.js';
import { metaSchemaText } from './drafts.js';
import { invalidAt, placeOf, unexpected } from './keywords.js';
import { annotationOf, reachableSubschemas, type Subschema } from './model.js';

/** Checks a schema, and resolves every reference that it can come to use. */
export function linkJsonSchema(source: SchemaSource, limits: Limits, json = parseJson(source.text)): Subschema {
  return new SchemaLinker(source, json, limits).link();
}

class SchemaLinker implements DocumentContext {
  readonly owners = new Map<Subschema, Resource>();
  private readonly main: SchemaDocument;
  private readonly documents = new Map<SchemaSource, SchemaDocument>();
  /** What the `$ref`s of each resource have been found to name, by their text before the fragment. */
  private readonly found = new Map<Resource, Map<string, Resource | undefined>>();

  constructor(
    source: SchemaSource,
    json: unknown,
    readonly limits: Limits,
  ) {
    this.main = new SchemaDocument(source, json, '', DEFAULT_BASE, { draft: 7, hasAssertions: true }, this);
    this.documents.set(source, this.main);
  }

  resourceOf(schema: Subschema): Resource {
    return this.owners.get(schema) as Resource;
  }

  link(): Subschema {
    reachableSubschemas(this.main.root, (schema) => {
      const { dynamicAnchors } = this.resourceOf(schema);
      if (dynamicAnchors.size > 0) schema.dynamicAnchors = dynamicAnchors;
      const ref = this.follow(schema, '$ref');
      if (ref) schema.ref = ref.target;
      const dynamicRef = schema.draft > 7 && this.follow(schema, schema.draft > 2019 ? '$dynamicRef' : '$recursiveRef');
      if (dynamicRef) schema.dynamicRef = dynamicRef;
    });
    return this.main.root;
  }

  private follow(schema: Subschema, keyword: string): Subschema['dynamicRef'] {
    const reference = annotationOf(schema, keyword);
    if (reference === undefined) return undefined;
    const place = placeOf(schema.place, keyword);
    if (typeof reference !== 'string') throw unexpected('a string', reference, place);
    const [path = '', ...rest] = reference.split('#');
    const resource = this.resourceNamed(path, this.resourceOf(schema));
    if (resource === undefined) {
      const cure = 'nothing is fetched, so register it and list it among the references under that name';
      throw invalidAt(place, `the schema ${quote(path)} is unknown; ${cure}`);
    }
    const fragment = decodePercents(rest.join('#'));
    const isPointer = fragment === '' || fragment.startsWith('/');
    const target = resource.anchors.get(fragment) ?? (isPointer ? resource.document.at(resource, fragment) : undefined);
    if (target === undefined) throw invalidAt(place, `${quote(reference)} leads to nothing`);
    return { target, anchor: resource.dynamicAnchors.get(fragment) === target ? fragment : undefined };
  }

  private resourceNamed(path: string, from: Resource): Resource | undefined {
    if (path === '') return from;
    const found = this.found.get(from) ?? new Map<string, Resource | undefined>();
    this.found.set(from, found);
    if (!found.has(path)) found.set(path, this.search(path, from));
    return found.get(path);
  }

  /** A document's own resources and references come first, since two documents may mean two versions by one name. */
  private search(path: string, from: Resource): Resource | undefined {
    const [uri] = resolveUri(path, from.uri);
    const documents = new Set([from.document, ...this.documents.values()]);
    for (const document of documents) {
      const own = document.resources.get(uri);
      if (own) return own;
      const base = this.resourceOf(document.root).uri;
      const { references } = document.source;
      const named =
        references.find(({ name }) => resolveUri(name, base)[0] === uri) ??
        references.find(({ name }) => name === path);
      if (named) return this.open(named.source, named.name, uri, from);
    }
    const text = metaSchemaText(uri);
    if (text !== undefined) return this.open({ format: 'json', text, references: [] }, uri, uri, from);
    // A reference may also be known by an `$id` in it.
    for (const { name, source } of from.document.source.references) {
      const identified = this.open(source, name, resolveUri(name, from.uri)[0], from).document.resources.get(uri);
      if (identified) return identified;
    }
    return undefined;
  }

  private open(source: SchemaSource, name: string, uri: string, { draft }: Resource): Resource {
    if (source.format !== 'json')
      throw new GatewayError('invalid_schema', `the reference ${quote(name)} is not a JSON Schema`);
    const document =
      this.documents.get(source) ??
      new SchemaDocument(source, parseJson(source.text), name, uri, { draft, hasAssertions: true }, this);
    this.documents.set(source, document);
    return this.resourceOf(document.root);
  }
}
