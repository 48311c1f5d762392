import { GatewayError } from './errors.js';
import { quote } from './hints.js';

/** From weakest to strongest. Each scope includes those before it. */
export const SCOPES = ['read', 'write', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

/** A scope over the subjects, datasets and streams whose names start with `prefix`. */
export interface Grant {
  scope: Scope;
  prefix: string;
}

/** Parses `write`, or `write:orders-` for the names with that prefix. It returns undefined for anything else. */
export function parseGrant(text: string): Grant | undefined {
  const [, scope, prefix = ''] = /^(read|write|admin)(?::(.+?)\*?)?$/i.exec(text) ?? [];
  return scope ? { scope: scope.toLowerCase() as Scope, prefix: prefix === '*' ? '' : prefix } : undefined;
}

/** The sender of a request, described by what it may do. */
export class Caller {
  constructor(private readonly grants: readonly Grant[]) {}

  /** Without a name, asks about all names at once. */
  may(scope: Scope, name = ''): boolean {
    return this.grants.some((grant) => includes(grant.scope, scope) && name.startsWith(grant.prefix));
  }

  mayForSomeName(scope: Scope): boolean {
    return this.grants.some((grant) => includes(grant.scope, scope));
  }

  require(scope: Scope, name?: string): void {
    if (!this.may(scope, name)) throw forbidden(scope, name === undefined ? ' over all names' : ` over ${quote(name)}`);
  }
}

/** The command line, the gateway's own work, and every request when no credentials are set. */
export const UNRESTRICTED = new Caller([{ scope: 'admin', prefix: '' }]);

/** A request whose credentials have not been checked. */
export const NOBODY = new Caller([]);

/** What a route or RPC demands of its caller. */
export interface Access<Request> {
  scope: Scope;
  /**
   * What it acts on: the name found in the request; `all`, which a grant narrowed to a prefix does not cover; or
   * `checked-by-handler`, when the handler asks the caller about each name that it touches or lists.
   */
  resource: ((request: Request) => string | undefined) | 'all' | 'checked-by-handler';
}

export const ANY_READER: Access<unknown> = { scope: 'read', resource: 'checked-by-handler' };

export function authorize<Request>(caller: Caller, { scope, resource }: Access<Request>, request: Request): void {
  if (caller === UNRESTRICTED) return;
  if (resource !== 'checked-by-handler') caller.require(scope, resource === 'all' ? undefined : resource(request));
  else if (!caller.mayForSomeName(scope)) throw forbidden(scope, '');
}

function includes(held: Scope, needed: Scope): boolean {
  return SCOPES.indexOf(held) >= SCOPES.indexOf(needed);
}

function forbidden(scope: Scope, extent: string): GatewayError {
  return new GatewayError('forbidden', `this needs the ${scope} scope${extent}, which the credentials lack`);
}
