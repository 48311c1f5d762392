import type { Node } from '../node.js';

/** Makes a value once for each pair of nodes, and keeps it for as long as both are kept. */
export function cachedByPair<Value>(make: (source: Node, target: Node) => Value): typeof make {
  const bySource = new WeakMap<Node, WeakMap<Node, Value>>();
  return (source, target) => {
    let byTarget = bySource.get(source);
    if (!byTarget) {
      byTarget = new WeakMap();
      bySource.set(source, byTarget);
    }
    if (!byTarget.has(target)) byTarget.set(target, make(source, target));
    return byTarget.get(target)!;
  };
}
