import { NULL_PARTITION } from '../../base/folder-names.js';
import type { FolderRule } from './folder-rule.js';

interface Node {
  /** The path, if files have been put in this folder itself. */
  folder?: string;
  children?: Map<string, Node>;
  /** The names of the children by their keys, for the rules that have this `keying`. */
  index?: { keying: string; names: Map<string | undefined, string[]>; unindexed: string[] };
}

/** A dataset's partition folders. Those that a filter names are found without a look at the others. */
export class FolderTree {
  size = 0;
  private readonly root: Node = {};
  /** The folders that lie in or below a null folder, by its name. */
  private readonly belowNull = new Map<string, string[]>();

  add(folder: string): void {
    const names = folder.split('/');
    let node = this.root;
    for (const name of names) {
      node.children ??= new Map();
      if (!node.children.has(name)) {
        node.children.set(name, {});
        node.index?.unindexed.push(name);
      }
      node = node.children.get(name) as Node;
    }
    if (node.folder !== undefined) return;
    node.folder = folder;
    this.size++;
    for (const name of names) if (name.endsWith(NULL_PARTITION)) append(this.belowNull, name, folder);
  }

  foldersLeftBy(rule: FolderRule): string[] {
    const left = new Set<string>();
    const visit = (node: Node, names: string[]): void => {
      if (node.folder !== undefined) left.add(node.folder);
      for (const name of candidatesIn(node, rule, names.length)) {
        const path = [...names, name];
        if (!rule.isRuledOut(path.join('/'))) visit(node.children?.get(name) as Node, path);
      }
    };
    visit(this.root, []);
    for (const [name, folders] of this.belowNull) {
      if (rule.decidesType(name)) for (const folder of folders) left.add(folder);
    }
    return [...left];
  }
}

function candidatesIn(node: Node, { keying, keyOf, keysAt }: FolderRule, depth: number): Iterable<string> {
  const keys = keysAt[depth];
  if (!node.children || !keys) return node.children?.keys() ?? [];
  if (node.index?.keying !== keying) node.index = { keying, names: new Map(), unindexed: [...node.children.keys()] };
  const { names, unindexed } = node.index;
  for (const name of unindexed.splice(0)) append(names, keyOf(name, depth), name);
  return [...keys, undefined].flatMap((key) => names.get(key) ?? []);
}

function append<Key>(lists: Map<Key, string[]>, key: Key, item: string): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
