/** The rules for the properties of objects and the items of arrays. */
import { listSome, quote } from '../../../base/hints.js';
import { memoized } from '../../../base/memoized.js';
import type { Incompatibility } from '../../incompatibility.js';
import { annotationOf, type Subschema } from '../model.js';
import { compilePattern, type Pattern } from '../pattern.js';
import { finding, type ShapeComparison } from './comparison.js';
import { itemsOf, type JsonShape, placeIn, shapeOf } from './shape.js';
import { errorTypeOf } from './values.js';

const USE_LENIENT = 'set compatibilityPolicy to LENIENT';
/** Compiling an instruction of a pattern takes about this many steps, and one step matches about as many. */
const PATTERN_COST = 8;

/** What a schema says of a property or position that it does not declare. Where it is partly open, a schema governs it. */
type ContentModel = 'open' | 'closed' | Subschema;

function isEmpty(schema: Subschema): boolean {
  return shapeOf(schema).kind === 'empty';
}

function hasDefault(schema: Subschema): boolean {
  return annotationOf(schema, 'default') !== undefined;
}

function contentModel(additional: Subschema | undefined, unevaluated: Subschema | undefined): ContentModel {
  if (additional && additional.json !== true) return additional.json === false ? 'closed' : additional;
  if (!unevaluated || isEmpty(unevaluated)) return 'open';
  return unevaluated.json === false ? 'closed' : unevaluated;
}

const patternsOf = memoized<ShapeComparison, Map<string, Pattern>>(() => new Map());

function propertyModel({ schema }: JsonShape, name: string, comparison: ShapeComparison): ContentModel {
  const patterns = patternsOf(comparison);
  for (const [source, governing] of schema.patternProperties ?? []) {
    const pattern = patterns.get(source) ?? compilePattern(source, governing.place);
    if (!patterns.has(source)) comparison.budget.spend((pattern.size + source.length) * PATTERN_COST);
    patterns.set(source, pattern);
    comparison.budget.spend(1 + (pattern.size * name.length) / PATTERN_COST);
    if (pattern.test(name)) return governing;
  }
  const model = contentModel(schema.additionalProperties, schema.unevaluatedProperties);
  return model === 'open' && schema.patternProperties?.size ? 'closed' : model;
}

function compareSubschemas(reader: Subschema, writer: Subschema, comparison: ShapeComparison): Incompatibility[] {
  return comparison.compare(shapeOf(reader), shapeOf(writer));
}

/** A property or position that one side declares, and that a schema for all the others governs on the other side. */
function compareGoverned(
  change: `${'PROPERTY' | 'ITEM'}_${'ADDED' | 'REMOVED'}`,
  declared: Subschema,
  governing: Subschema,
  comparison: ShapeComparison,
): Incompatibility[] {
  const isAdded = change.endsWith('ADDED');
  const [reader, writer] = isAdded ? [declared, governing] : [governing, declared];
  const causes = compareSubschemas(reader, writer, comparison);
  if (causes.length === 0 || (comparison.isLenient && change.startsWith('PROPERTY'))) return causes;
  const errorType = `${change}_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL`;
  const description = isAdded
    ? `only the reader declares this, and it accepts less than the writer allows by ${writer.place}`
    : `only the writer declares ${writer.place}, and this schema, which the reader applies to it, accepts less`;
  const cure = isAdded ? 'let it accept all of that' : 'keep it declared in both schemas';
  return [...finding(errorType, reader.place, description, cure), ...causes];
}

/** `additionalProperties` and its three like keywords. */
function compareUndeclared(
  keyword: `${'additional' | 'unevaluated'}${'Properties' | 'Items'}`,
  reader: Subschema | undefined,
  writer: Subschema | undefined,
  comparison: ShapeComparison,
): Incompatibility[] {
  if (!reader || writer?.json === false) return [];
  const isUnevaluated = keyword.startsWith('unevaluated');
  const allowsAll = (schema: Subschema): boolean => (isUnevaluated ? isEmpty(schema) : schema.json === true);
  if (allowsAll(reader) && (writer || !isUnevaluated)) return [];
  const isClosed = reader.json === false;
  if (!isClosed && writer && !allowsAll(writer)) return compareSubschemas(reader, writer, comparison);
  const isOfObject = keyword.endsWith('Properties');
  if (isOfObject && comparison.isLenient) return [];
  const others = `undeclared ${isOfObject ? 'properties' : 'items'}`;
  const description = `the writer allows ${others}, and the reader ${isClosed ? 'refuses' : 'has a schema for'} them`;
  const cure = `allow them as the writer does${isOfObject ? `, or ${USE_LENIENT}` : ''}`;
  return finding(errorTypeOf(keyword, isClosed ? 'REMOVED' : 'NARROWED'), reader.place, description, cure);
}

function addedProperty(
  name: string,
  property: Subschema,
  isRequired: boolean,
  model: ContentModel,
  comparison: ShapeComparison,
): Incompatibility[] {
  if (model === 'open' && isEmpty(property)) return [];
  const ofSchema = typeof model === 'string' ? [] : compareGoverned('PROPERTY_ADDED', property, model, comparison);
  if (isRequired && !hasDefault(property)) {
    const errorType = `REQUIRED_PROPERTY_ADDED_TO_${model === 'open' ? 'OPEN' : 'UNOPEN'}_CONTENT_MODEL`;
    const description = `the reader requires the property ${quote(name)}, which the writer does not declare`;
    const further = model === 'open' && !comparison.isLenient ? `, and ${USE_LENIENT}` : '';
    const cure = `make it optional or give it a default${further}`;
    return [...finding(errorType, property.place, description, cure), ...ofSchema];
  }
  if (model !== 'open' || comparison.isLenient) return ofSchema;
  return finding(
    `${isRequired ? 'REQUIRED_PROPERTY_WITH_DEFAULT' : 'OPTIONAL_PROPERTY'}_ADDED_TO_OPEN_CONTENT_MODEL`,
    property.place,
    `only the reader declares the property ${quote(name)}, and the writer's object is open, so its data may hold any value under that name`,
    `${USE_LENIENT}, or close objects with "additionalProperties": false from their first version on`,
  );
}

function removedProperty(
  name: string,
  property: Subschema,
  reader: JsonShape,
  comparison: ShapeComparison,
): Incompatibility[] {
  const model = propertyModel(reader, name, comparison);
  if (typeof model !== 'string') return compareGoverned('PROPERTY_REMOVED', property, model, comparison);
  if (model === 'open' || property.json === false || comparison.isLenient) return [];
  return finding(
    'PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL',
    placeIn(reader, 'properties', name),
    `only the writer declares the property ${quote(name)}, and the reader's object is closed, so it refuses it`,
    `keep the property in both schemas, or ${USE_LENIENT}`,
  );
}

function compareProperties(reader: JsonShape, writer: JsonShape, comparison: ShapeComparison): Incompatibility[] {
  const [read, written] = [reader.schema.properties, writer.schema.properties];
  const [required, alwaysWritten] = [new Set(reader.schema.required), new Set(writer.schema.required)];
  comparison.budget.spend((read?.size ?? 0) + (written?.size ?? 0) + required.size + alwaysWritten.size);
  const ofReader = [...(read ?? [])].flatMap(([name, property]) => {
    const counterpart = written?.get(name);
    if (!counterpart)
      return addedProperty(name, property, required.has(name), propertyModel(writer, name, comparison), comparison);
    const ofSchema = compareSubschemas(property, counterpart, comparison);
    if (!required.has(name) || alwaysWritten.has(name) || hasDefault(property)) return ofSchema;
    const description = `the reader requires the property ${quote(name)}, which the writer may leave out`;
    const cure = 'keep it optional, or give it a default';
    return [...finding('REQUIRED_ATTRIBUTE_ADDED', property.place, description, cure), ...ofSchema];
  });
  const removed = [...(written ?? [])].filter(([name]) => !read?.has(name));
  return [...ofReader, ...removed.flatMap(([name, property]) => removedProperty(name, property, reader, comparison))];
}

function compareDependencies(reader: JsonShape, writer: JsonShape, comparison: ShapeComparison): Incompatibility[] {
  const cure = 'keep the dependency as the writer has it';
  const keyword = annotationOf(reader.schema, 'dependencies') ? 'dependencies' : 'dependentRequired';
  const ofNames = [...(reader.schema.dependentRequired ?? [])].flatMap(([name, names]) => {
    const counterpart = writer.schema.dependentRequired?.get(name);
    const [read, written] = [new Set(names), new Set(counterpart)];
    comparison.budget.spend(1 + names.length + (counterpart?.length ?? 0));
    const added = [...read].filter((other) => !written.has(other));
    if (counterpart && added.length === 0) return [];
    const change = !counterpart ? 'ADDED' : counterpart.every((other) => read.has(other)) ? 'EXTENDED' : 'CHANGED';
    const description = `only the reader requires [${listSome(added.map(quote))}] beside ${quote(name)}`;
    return finding(`DEPENDENCY_ARRAY_${change}`, placeIn(reader, keyword, name), description, cure);
  });
  const ofSchemas = [...(reader.schema.dependentSchemas ?? [])].flatMap(([name, schema]) => {
    comparison.budget.spend(1);
    const counterpart = writer.schema.dependentSchemas?.get(name);
    if (counterpart) return compareSubschemas(schema, counterpart, comparison);
    const description = `only the reader applies a further schema to objects that have ${quote(name)}`;
    return finding('DEPENDENCY_SCHEMA_ADDED', schema.place, description, cure);
  });
  return [...ofNames, ...ofSchemas];
}

export function compareObjects(reader: JsonShape, writer: JsonShape, comparison: ShapeComparison): Incompatibility[] {
  return [
    ...compareProperties(reader, writer, comparison),
    ...(['additionalProperties', 'unevaluatedProperties'] as const).flatMap((keyword) =>
      compareUndeclared(keyword, reader.schema[keyword], writer.schema[keyword], comparison),
    ),
    ...compareDependencies(reader, writer, comparison),
  ];
}

function itemModel({ schema }: JsonShape): ContentModel {
  return contentModel(itemsOf(schema).additional, schema.unevaluatedItems);
}

function addedItem(item: Subschema, model: ContentModel, comparison: ShapeComparison): Incompatibility[] {
  if (typeof model !== 'string') return compareGoverned('ITEM_ADDED', item, model, comparison);
  if (model === 'closed' || isEmpty(item)) return [];
  const description = "only the reader declares this position, and the writer's array may hold any value there";
  return finding('ITEM_ADDED_TO_OPEN_CONTENT_MODEL', item.place, description, 'leave it out, or give it the schema {}');
}

function removedItem(item: Subschema, reader: JsonShape, comparison: ShapeComparison): Incompatibility[] {
  const model = itemModel(reader);
  if (typeof model !== 'string') return compareGoverned('ITEM_REMOVED', item, model, comparison);
  if (model === 'open' || item.json === false) return [];
  const description = `only the writer declares the position ${item.place}, and the reader refuses further items`;
  const cure = 'keep the position in both schemas';
  return finding('ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL', placeIn(reader), description, cure);
}

function compareAllItems(
  reader: Subschema | undefined,
  writer: Subschema | undefined,
  comparison: ShapeComparison,
): Incompatibility[] {
  if (!reader) return [];
  if (writer) return compareSubschemas(reader, writer, comparison);
  const description = 'the reader has a schema for all items, and the writer has none';
  return finding('SCHEMA_ADDED', reader.place, description, 'give both the same items, or leave it out of the reader');
}

export function compareArrays(reader: JsonShape, writer: JsonShape, comparison: ShapeComparison): Incompatibility[] {
  const [read, written] = [itemsOf(reader.schema), itemsOf(writer.schema)];
  comparison.budget.spend(read.tuple.length + written.tuple.length);
  return [
    ...compareAllItems(read.all, written.all, comparison),
    ...read.tuple.flatMap((item, index) => {
      const counterpart = written.tuple[index];
      return counterpart
        ? compareSubschemas(item, counterpart, comparison)
        : addedItem(item, itemModel(writer), comparison);
    }),
    ...written.tuple.slice(read.tuple.length).flatMap((item) => removedItem(item, reader, comparison)),
    ...compareUndeclared('additionalItems', read.additional, written.additional, comparison),
    ...compareUndeclared(
      'unevaluatedItems',
      reader.schema.unevaluatedItems,
      writer.schema.unevaluatedItems,
      comparison,
    ),
  ];
}
