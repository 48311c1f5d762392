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
import { FunctionPrinter } from './function-printer.mjs';
import { childrenOf, contains, declaredNames, isFunction } from './syntax.mjs';

const isInline = (node) => node.type === 'FunctionDeclaration' && node.body.body[0]?.directive === 'use inline';

/** Refuses what an expansion could not keep the meaning of. */
function checkInline(fn) {
  const names = declaredNames(fn);
  const isUnsupported = (node) =>
    (node !== fn && isFunction(node)) ||
    /^(ForOf|ForIn|Try|Labeled)Statement$|^(AssignmentPattern|RestElement)$/.test(node.type);
  if (new Set(names).size < names.length || contains(fn, isUnsupported)) {
    throw new Error(
      `${fn.id.name} is inline, so it may hold no closure, for-of, try, label, default, rest or name declared twice`,
    );
  }
  return fn;
}

export function rewriteChunk(code, { body }) {
  const constants = body.filter(({ kind }) => kind === 'const');
  const module = {
    code,
    inlineFunctions: new Map(body.filter(isInline).map((fn) => [fn.id.name, checkInline(fn)])),
    constants: new Set(constants.flatMap(({ declarations }) => declarations.flatMap(({ id }) => id.name ?? []))),
  };
  const isHot = ({ callee, object }) => object?.name === 'tape' || module.inlineFunctions.has(callee?.name);
  const print = (node) => {
    if (node.type === 'ArrowFunctionExpression' || !contains(node, isHot)) return code.slice(node.start, node.end);
    if (isFunction(node)) return new FunctionPrinter(module, node).printFunction();
    const parts = childrenOf(node).filter(({ child }) => contains(child, isFunction));
    const before = (index) =>
      code.slice(parts[index - 1]?.child.end ?? node.start, parts[index]?.child.start ?? node.end);
    return parts.map(({ child }, index) => before(index) + print(child)).join('') + before(parts.length);
  };
  const isDeclaration = ({ type }) => type === 'FunctionDeclaration';
  return [
    // Declarations are hoisted, so their constants go first.
    ...body.filter(isDeclaration).map((fn) => `const ${fn.id.name} = ${print(fn).replace(` ${fn.id.name}(`, '(')};`),
    ...body.filter((node) => !isDeclaration(node)).map(print),
  ].join('\n');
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
