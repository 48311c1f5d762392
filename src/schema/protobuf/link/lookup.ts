import type { ProtoDeclaration, ProtoFile, ProtoScope } from './declarations.js';

type Filter = (declaration: ProtoDeclaration) => boolean;

export function isType(declaration: ProtoDeclaration): boolean {
  return declaration.kind === 'message' || declaration.kind === 'enum';
}

/** What `name` means to `file` inside `scope`. A simple name passes over declarations that are not `wanted`. */
export function lookup(
  file: ProtoFile,
  scope: ProtoScope,
  name: string,
  wanted: Filter = () => true,
): ProtoDeclaration | undefined {
  return search(scope, name, wanted, (found) =>
    found.kind === 'package' ? file.visiblePackages.has(found) : file.visibleFiles.has(found.file),
  );
}

/** What `name` would mean inside `scope` if every file of the schema were imported. */
export function lookupUnimported(scope: ProtoScope, name: string): ProtoDeclaration | undefined {
  return search(scope, name, (found) => found.kind !== 'package', everything);
}

/** A declaration of any file of the schema, by its full name. */
export function findByFullName(scope: ProtoScope, fullName: string): ProtoDeclaration | undefined {
  return search(scope, `.${fullName}`, everything, everything);
}

function everything(): boolean {
  return true;
}

/** The innermost scope that holds the first part of a name settles it: outer scopes are not tried for the rest. */
function search(start: ProtoScope, name: string, wanted: Filter, visible: Filter): ProtoDeclaration | undefined {
  const absolute = name.startsWith('.');
  const [first = '', ...rest] = name.slice(absolute ? 1 : 0).split('.');
  for (let scope: ProtoScope | undefined = start; scope; scope = scope.scope) {
    let found = absolute && scope.scope ? undefined : scope.members.get(first);
    if (!found || !visible(found)) continue;
    if (rest.length === 0 ? !wanted(found) : !('members' in found || found.kind === 'enum')) continue;
    for (const part of rest) found = found && 'members' in found ? found.members.get(part) : undefined;
    return found && visible(found) ? found : undefined;
  }
  return undefined;
}
