import { checkCaller, refuse } from './checks.mjs';
import { copy, markOf } from './source-map.mjs';
import { assignedNames, childrenOf, closuresIn, contains, declaredNames, isFunction, isPlainName } from './syntax.mjs';

/** A body with no branch or loop can become an expression, and so stand anywhere. */
const isFlat = (fn) =>
  fn.body.body.every(({ type, argument }, index, { length }) =>
    type === 'ReturnStatement'
      ? argument && index === length - 1
      : /^(VariableDeclaration|ExpressionStatement)$/.test(type),
  );
const statementsOf = (fn) => fn.body.body.filter(({ directive }) => !directive);
const into = (variable) => (value) => `${variable} = ${value};`;

/**
 * Prints one function with the calls of inline functions expanded. The variables of an expansion are `$0`, `$1` and so
 * on, which later statements use again, since each variable takes room in every frame of a deep recursion.
 *
 * A `scope` is absent for the function's own text. Within an expansion it has `names`, the text for each of the
 * callee's variables, and `printReturn`. A `sink` makes the statement that takes a value.
 */
export class FunctionPrinter {
  #nextVariable = 0;
  #variableCount = 0;
  #labelCount = 0;
  #aliased = new Set();

  constructor(module, fn) {
    checkCaller(fn);
    this.module = module;
    this.fn = fn;
    /** These hide the module's names. */
    this.locals = new Set(declaredNames(fn));
    this.changedByClosures = new Set(closuresIn(fn).flatMap(assignedNames));
  }

  /** The function's body, with its braces. */
  printBody() {
    const { fn } = this;
    const body = statementsOf(fn).map((statement) => this.#print(statement));
    const variables = Array.from({ length: this.#variableCount }, (_, index) => `$${index}`);
    const preamble = [
      ...[...this.#aliased].map((name) => `const $${name} = ${name};`),
      ...(variables.length > 0 ? [`let ${variables};`] : []),
    ];
    return `{\n${[...preamble, ...body].join('\n')}\n}`;
  }

  #claimVariable() {
    this.#variableCount = Math.max(this.#variableCount, this.#nextVariable + 1);
    return `$${this.#nextVariable++}`;
  }

  #isLocal(name, scope) {
    return scope ? scope.names.has(name) : this.locals.has(name);
  }

  #calleeOf(node, scope) {
    if (node.type !== 'CallExpression' || this.#isLocal(node.callee.name, scope)) return undefined;
    const callee = this.module.inlineFunctions.get(node.callee.name);
    const isSpread = node.arguments.some(({ type }) => type === 'SpreadElement');
    if (callee && (isSpread || node.arguments.length !== callee.params.length))
      refuse(this.fn, `${callee.id.name} must be given one argument for each parameter`);
    return callee;
  }

  #print(node, scope, parent) {
    // V8 folds no constant into a closure's own code, but does into a function that the closure calls.
    if (isFunction(node)) return copy(this.module.code, node.start, node.end);
    if (node.type === 'Identifier')
      return markOf(node.start) + this.#printName(node.name, scope, parent?.object === node);
    if (node.type === 'Property' && node.shorthand) return `${node.key.name}: ${this.#print(node.value, scope)}`;
    const callee = this.#calleeOf(node, scope);
    if (callee && isFlat(callee)) return this.#expandAsExpression(callee, node, scope);
    if (!/Statement$|^VariableDeclaration$/.test(node.type)) return this.#printChildren(node, scope);
    const firstVariable = this.#nextVariable;
    const text = this.#printStatement(node, scope, parent);
    this.#nextVariable = firstVariable;
    return markOf(node.start) + text;
  }

  #printChildren(node, scope) {
    let text = '';
    let position = node.start;
    for (const { key, child } of childrenOf(node)) {
      if (isPlainName(node, key)) continue;
      text += copy(this.module.code, position, child.start) + this.#print(child, scope, node);
      position = child.end;
    }
    return text + copy(this.module.code, position, node.end);
  }

  #printName(name, scope, isObject) {
    if (this.#isLocal(name, scope)) return scope?.names.get(name) ?? name;
    if (this.locals.has(name)) refuse(this.fn, `its \`${name}\` hides the one that an inline function uses`);
    if (!isObject || !this.module.constants.has(name)) return name;
    this.#aliased.add(name);
    return `$${name}`;
  }

  #printStatement(node, scope, parent) {
    switch (node.type) {
      case 'VariableDeclaration': {
        if (!parent?.type.startsWith('For')) return this.#printDeclaration(node, scope);
        return scope ? this.#assignments(node, scope).join(', ') : this.#printChildren(node, scope);
      }
      case 'ExpressionStatement': {
        const { operator, left, right } = node.expression;
        if (operator === '=' && left.type === 'Identifier')
          return this.#lower(right, scope, into(this.#print(left, scope)));
        return this.#lower(node.expression, scope, (value) => `(${value});`);
      }
      case 'ReturnStatement': {
        if (scope) return scope.printReturn(node);
        return node.argument ? this.#lower(node.argument, scope, (value) => `return ${value};`) : 'return;';
      }
      case 'IfStatement':
        return this.#test(node.test, scope, (test) => {
          const otherwise = node.alternate ? ` else { ${this.#print(node.alternate, scope)} }` : '';
          return `if (${test}) { ${this.#print(node.consequent, scope)} }${otherwise}`;
        });
      default:
        return this.#printChildren(node, scope);
    }
  }

  #printDeclaration(node, scope) {
    const declarations = node.declarations.map(({ id, init }) => {
      const target = this.#print(id, scope);
      if (scope) return init ? this.#lower(init, scope, (value) => `(${target} = ${value});`) : into(target)('void 0');
      if (!init) return `let ${target};`;
      if (!this.#needsStatements(init, scope)) return `${node.kind} ${target} = (${this.#print(init, scope)});`;
      const result = this.#claimVariable();
      return `${this.#lower(init, scope, into(result))}\n${node.kind} ${target} = ${result};`;
    });
    return declarations.join('\n');
  }

  #assignments({ declarations }, scope) {
    return declarations.map(
      ({ id, init }) => `(${this.#print(id, scope)} = ${init ? `(${this.#print(init, scope)})` : 'void 0'})`,
    );
  }

  #needsStatements(node, scope) {
    return contains(node, (part) => {
      const callee = this.#calleeOf(part, scope);
      return (
        callee && (!isFlat(callee) || this.#needsStatements(callee.body, { names: new Set(declaredNames(callee)) }))
      );
    });
  }

  /** One statement that evaluates `node` and hands its value to `sink`. */
  #lower(node, scope, sink) {
    if (node.type === 'ParenthesizedExpression') return this.#lower(node.expression, scope, sink);
    if (!this.#needsStatements(node, scope)) return sink(`(${this.#print(node, scope)})`);
    const callee = this.#calleeOf(node, scope);
    if (callee) return this.#expandAsBlock(callee, node, scope, sink);
    const choose = (test, whenTrue, whenFalse) => `if (${test}) { ${whenTrue} } else { ${whenFalse} }`;
    if (node.type === 'ConditionalExpression') {
      return this.#test(node.test, scope, (test) =>
        choose(test, this.#lower(node.consequent, scope, sink), this.#lower(node.alternate, scope, sink)),
      );
    }
    if (node.type === 'BinaryExpression' && node.right.type === 'Literal')
      return this.#lower(node.left, scope, (value) => sink(`(${value} ${node.operator} ${node.right.raw})`));
    if (node.operator === '!') return this.#test(node.argument, scope, (value) => sink(`!${value}`));
    if (node.operator === '&&' || node.operator === '||') {
      const left = this.#claimVariable();
      const isUndecided = node.operator === '&&' ? left : `!${left}`;
      const first = this.#lower(node.left, scope, into(left));
      return `{ ${first}\n${choose(isUndecided, this.#lower(node.right, scope, sink), sink(left))} }`;
    }
    // Anywhere else, a call that needs statements stays a call.
    return sink(`(${this.#print(node, scope)})`);
  }

  /** Like `#lower`, for a sink whose text must not be repeated. */
  #test(node, scope, sink) {
    if (!this.#needsStatements(node, scope)) return sink(`(${this.#print(node, scope)})`);
    const result = this.#claimVariable();
    return `{ ${this.#lower(node, scope, into(result))}\n${sink(result)} }`;
  }

  /** Whether an argument has the same value, at no cost, wherever the callee looks at it. */
  #isStable({ type, regex, name }, call, scope) {
    if (type === 'Literal') return !regex;
    if (!this.#isLocal(name, scope)) return this.module.constants.has(name);
    // A name that the function declares in one block may be the module's variable in another.
    if (this.changedByClosures.has(name) || this.module.variables.has(name)) return false;
    return call.arguments.every((argument) => assignedNames(argument).length === 0);
  }

  /**
   * Gives each of the callee's variables its text. `pending` lists the arguments that have to be evaluated first, each
   * with its variable. `unpacking` follows them all, since a later argument may change what a pattern takes apart.
   */
  #bind(callee, call, scope) {
    const changed = new Set(assignedNames(callee));
    const inner = { names: new Map() };
    const pending = [];
    const values = callee.params.map(({ name }, index) => {
      const argument = call.arguments[index];
      const isSubstituted = !changed.has(name) && this.#isStable(argument, call, scope);
      const value = isSubstituted ? `(${this.#print(argument, scope)})` : this.#claimVariable();
      if (!isSubstituted) pending.push({ variable: value, argument });
      if (name !== undefined) inner.names.set(name, value);
      return value;
    });
    for (const name of declaredNames(callee)) if (!inner.names.has(name)) inner.names.set(name, this.#claimVariable());
    const unpacking = callee.params.flatMap((parameter, index) =>
      parameter.type === 'Identifier' ? [] : `(${this.#print(parameter, inner)} = ${values[index]})`,
    );
    return { inner, pending, unpacking };
  }

  #expandAsExpression(callee, call, scope) {
    const { inner, pending, unpacking } = this.#bind(callee, call, scope);
    const parts = [
      ...pending.map(({ variable, argument }) => `(${variable} = (${this.#print(argument, scope)}))`),
      ...unpacking,
      ...statementsOf(callee).flatMap((statement) => {
        if (statement.type === 'VariableDeclaration') return this.#assignments(statement, inner);
        return this.#print(statement.expression ?? statement.argument, inner);
      }),
    ];
    const result = callee.body.body.at(-1).argument;
    if (!result) parts.push('void 0');
    // A lone member would stay a reference, which a call takes its `this` from and `delete` removes.
    else if (parts.length === 1 && /^(Member|Chain|Parenthesized)/.test(result.type)) parts.unshift('0');
    return `(${parts.join(', ')})`;
  }

  #expandAsBlock(callee, call, scope, sink) {
    const { inner, pending, unpacking } = this.#bind(callee, call, scope);
    const label = `$${callee.id.name}_${this.#labelCount++}`;
    inner.printReturn = ({ argument }) =>
      `{ ${argument ? this.#lower(argument, inner, sink) : sink('void 0')} break ${label}; }`;
    const statements = [
      ...pending.map(({ variable, argument }) => this.#lower(argument, scope, into(variable))),
      ...unpacking.map((assignment) => `${assignment};`),
      ...statementsOf(callee).map((statement) => this.#print(statement, inner)),
      ...(contains(callee, ({ type, argument }) => type === 'ReturnStatement' && argument) ? [] : [sink('void 0')]),
    ];
    return `${label}: {\n${statements.join('\n')}\n}`;
  }
}
