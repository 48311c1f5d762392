/**
 * A bundler plugin that rewrites the codec's chunk into the form that V8 compiles best. It changes no behaviour, so
 * the source also runs as it is.
 *
 * - A function that starts with the directive `'use inline'` is expanded into its callers. V8 inlines only about 900
 *   bytes into a function, and a call costs as much as reading a short value.
 * - Functions become constants. A declared function may be reassigned, so V8 checks it before every call.
 * - A function keeps the module's constants that it indexes in variables of its own. V8 folds an array's address and
 *   length only then, when the access is within a loop.
 */
import { checkInline, refuse } from './checks.mjs';
import { FunctionPrinter } from './function-printer.mjs';
import { copy, withSourceMap } from './source-map.mjs';
import { assignedNames, childrenOf, contains, declaredNames, isFunction, namesIn } from './syntax.mjs';

const isDeclaration = ({ type }) => type === 'FunctionDeclaration';
const isInline = (node) => isDeclaration(node) && node.body.body[0]?.directive === 'use inline';
/** These are copied as they are. The variables of a block could hide the module's from the functions in it. */
const COPIED = /^(ArrowFunctionExpression|StaticBlock|(Block|For|ForIn|ForOf|Switch|Try)Statement)$/;

function namesDeclaredBy(statements) {
  const patterns = statements.flatMap(({ declarations, specifiers }) => declarations ?? specifiers ?? []);
  return new Set(patterns.flatMap(({ id, local }) => namesIn(id ?? local)));
}

/** Returns the new `code` and its source `map`. */
export function rewriteChunk(code, { body }) {
  const module = {
    code,
    inlineFunctions: new Map(body.filter(isInline).map((fn) => [fn.id.name, fn])),
    constants: namesDeclaredBy(body.filter(({ kind }) => kind === 'const')),
    variables: namesDeclaredBy(
      body.filter(({ kind, type }) => /^(let|var)$/.test(kind) || type === 'ImportDeclaration'),
    ),
  };
  for (const fn of module.inlineFunctions.values()) checkInline(fn, module.inlineFunctions);
  const functionNames = new Set(body.filter(isDeclaration).map(({ id }) => id.name));
  for (const statement of body) {
    const own = new Set(declaredNames(statement));
    for (const name of assignedNames(statement))
      if (!own.has(name) && functionNames.has(name)) refuse(statement, `it assigns to the function ${name}`);
  }

  const isHot = ({ callee, object }) => object?.name === 'tape' || module.inlineFunctions.has(callee?.name);
  const print = (node, start = node.start) => {
    if (COPIED.test(node.type) || !contains(node, isHot)) return copy(code, start, node.end);
    if (isFunction(node)) return copy(code, start, node.body.start) + new FunctionPrinter(module, node).printBody();
    const parts = childrenOf(node).filter(({ child }) => contains(child, isFunction));
    const before = (index) => copy(code, parts[index - 1]?.child.end ?? start, parts[index]?.child.start ?? node.end);
    return parts.map(({ child }, index) => before(index) + print(child)).join('') + before(parts.length);
  };
  const asConstant = (fn) => `const ${fn.id.name} = ${copy(code, fn.start, fn.id.start)}${print(fn, fn.id.end)};`;
  // Declarations are hoisted, so their constants go first.
  const statements = [
    ...body.filter(isDeclaration).map(asConstant),
    ...body.filter((node) => !isDeclaration(node)).map((node) => print(node)),
  ];
  return withSourceMap(statements.join('\n'), code);
}

export function codecPlugin() {
  return {
    name: 'codec',
    renderChunk(code, { moduleIds }) {
      return moduleIds.some((id) => /src[\\/]codec[\\/]arena\.ts$/.test(id))
        ? rewriteChunk(code, this.parse(code))
        : null;
    },
  };
}
