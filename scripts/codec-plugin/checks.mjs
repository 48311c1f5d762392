// The printer is right only for the syntax listed here, so anything else stops the build.
import { childrenOf, contains, declaredNames, isFunction, isPlainName, namesIn } from './syntax.mjs';

const typesOf = (suffix, names) => names.split(' ').map((name) => name + suffix);

const INLINE_SYNTAX = new Set([
  ...typesOf('Statement', 'Block Break Continue DoWhile Empty Expression For If Return Switch Throw While'),
  ...typesOf('Expression', 'Array Assignment Binary Call Chain Conditional Logical Member New Object'),
  ...typesOf('Expression', 'Parenthesized Sequence Unary Update'),
  ...typesOf('', 'ArrayPattern Identifier Literal ObjectPattern Property SpreadElement SwitchCase'),
  ...typesOf('', 'TemplateElement TemplateLiteral VariableDeclaration VariableDeclarator'),
]);

/** A caller keeps its own frame and variables, so it may hold more. Its closures are copied as they are. */
const CALLER_SYNTAX = new Set([
  ...INLINE_SYNTAX,
  ...typesOf('Statement', 'ForIn ForOf Labeled Try'),
  ...typesOf('Expression', 'ArrowFunction Await Function This Yield'),
  ...typesOf('', 'AssignmentPattern CatchClause FunctionDeclaration PrivateIdentifier RestElement Super'),
]);

export function refuse(fn, cause) {
  throw new Error(`cannot expand inline functions in ${fn.id?.name ?? 'a method'}: ${cause}`);
}

/** Visits a function's own nodes: not those within its closures, and not the names of properties. */
function walk(node, visit, ancestors = [node]) {
  for (const { key, child } of childrenOf(node)) {
    if (isPlainName(node, key)) continue;
    visit(child, ancestors);
    if (!isFunction(child)) walk(child, visit, [child, ...ancestors]);
  }
}

function checkSyntax(fn, allowed) {
  walk(fn, ({ type, kind }) => {
    if (!allowed.has(type)) refuse(fn, `it holds a ${type}`);
    if (type === 'VariableDeclaration' && kind !== 'const' && kind !== 'let') refuse(fn, `it declares with ${kind}`);
  });
  if (contains(fn, ({ name }) => name === 'eval')) refuse(fn, 'it uses eval');
  if (contains(fn, ({ name }) => name?.startsWith?.('$'))) refuse(fn, 'names that start with $ are for expansions');
}

export function checkCaller(fn) {
  checkSyntax(fn, CALLER_SYNTAX);
}

export function checkInline(fn, inlineFunctions) {
  checkSyntax(fn, INLINE_SYNTAX);
  if (fn.async || fn.generator) refuse(fn, 'it is async or a generator');
  if (contains(fn, ({ name }) => name === 'arguments')) refuse(fn, 'it uses arguments');
  const returnsValue = contains(fn, ({ type, argument }) => type === 'ReturnStatement' && argument);
  if (returnsValue && !alwaysLeaves(fn.body)) refuse(fn, 'it returns a value, but may also fall off its end');
  checkScopes(fn);
  const reached = new Set(calleesOf(fn, inlineFunctions));
  for (const callee of reached) for (const next of calleesOf(callee, inlineFunctions)) reached.add(next);
  if (reached.has(fn)) refuse(fn, 'it calls itself through inline functions alone');
}

/** An expansion has one variable for each name, so a name must mean one thing throughout the function. */
function checkScopes(fn) {
  const names = declaredNames(fn);
  if (new Set(names).size < names.length) refuse(fn, 'a name is declared twice');
  const blocks = new Map();
  walk(fn, (node, [, block]) => {
    if (node.type === 'VariableDeclarator') for (const name of namesIn(node.id)) blocks.set(name, block);
  });
  walk(fn, ({ name }, ancestors) => {
    if (blocks.has(name) && !ancestors.includes(blocks.get(name))) refuse(fn, `\`${name}\` is used outside its block`);
  });
}

function calleesOf(fn, inlineFunctions) {
  const callees = [];
  walk(fn, ({ type, callee }) => type === 'CallExpression' && callees.push(inlineFunctions.get(callee.name)));
  return callees.filter(Boolean);
}

/** Whether every path through a statement returns or throws. In doubt, it says no. */
function alwaysLeaves(node) {
  const breaks = () => contains(node, ({ type }) => type === 'BreakStatement');
  switch (node?.type) {
    case 'ReturnStatement':
    case 'ThrowStatement':
      return true;
    case 'BlockStatement':
      return node.body.some(alwaysLeaves);
    case 'IfStatement':
      return alwaysLeaves(node.consequent) && alwaysLeaves(node.alternate);
    case 'SwitchStatement':
      return node.cases.some(({ test }) => !test) && alwaysLeaves(node.cases.at(-1).consequent.at(-1)) && !breaks();
    case 'ForStatement':
      return !node.test && !breaks();
    default:
      return false;
  }
}
