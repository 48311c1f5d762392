// Questions about ESTree nodes.

export const isFunction = ({ type }) => /^(FunctionDeclaration|FunctionExpression|ArrowFunctionExpression)$/.test(type);

/** A node's children in source order, each with the key that it has in its parent. */
export function childrenOf(node) {
  const children = [];
  for (const key in node) {
    const value = node[key];
    if (Array.isArray(value)) for (const child of value) child?.type && children.push({ key, child });
    else if (value?.type) children.push({ key, child: value });
  }
  return children.sort((a, b) => a.child.start - b.child.start);
}

export function contains(node, test) {
  return test(node) || childrenOf(node).some(({ child }) => contains(child, test));
}

export function closuresIn(node) {
  return childrenOf(node).flatMap(({ child }) => (isFunction(child) ? [child] : closuresIn(child)));
}

/** Whether the child under `key` names a property or a label, and so no variable. */
export function isPlainName(parent, key) {
  return key === 'label' || ((key === 'property' || key === 'key') && !parent.computed);
}

export function namesIn(pattern) {
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type === 'AssignmentPattern') return namesIn(pattern.left);
  if (pattern.type === 'Property') return namesIn(pattern.value);
  return pattern.type === 'MemberExpression' ? [] : childrenOf(pattern).flatMap(({ child }) => namesIn(child));
}

function collect(node, patternsOf) {
  return [...patternsOf(node).flatMap(namesIn), ...childrenOf(node).flatMap(({ child }) => collect(child, patternsOf))];
}

/** The parameters and variables of a function, with those of the functions within it. A name may repeat. */
export function declaredNames(fn) {
  return collect(fn, (node) => {
    if (isFunction(node))
      return node.id && (node !== fn || node.type === 'FunctionExpression') ? [node.id, ...node.params] : node.params;
    if (node.type === 'ClassDeclaration') return [node.id];
    if (node.type === 'CatchClause') return node.param ? [node.param] : [];
    return node.type === 'VariableDeclarator' ? [node.id] : [];
  });
}

export function assignedNames(root) {
  return collect(root, (node) => {
    if (node.type === 'AssignmentExpression') return [node.left];
    if (/^For(In|Of)Statement$/.test(node.type)) return node.left.type === 'VariableDeclaration' ? [] : [node.left];
    return node.type === 'UpdateExpression' ? [node.argument] : [];
  });
}
