import type { Limits } from '../base/limits.js';
import { CachedLookup } from './cached-lookup.js';
import type { ForeignRegistry } from './foreign.js';
import { type GlueOptions, GlueRegistry } from './glue.js';
import { apicurioBehind } from './upstream/apicurio.js';
import type { UpstreamOptions } from './upstream/client.js';
import { UpstreamRegistry } from './upstream/upstream.js';

export function foreignRegistries(upstream: UpstreamRegistry | undefined, glue?: GlueOptions): ForeignRegistry[] {
  return [...(upstream ? apicurioBehind(upstream) : []), ...(glue ? [new GlueRegistry(glue)] : [])];
}

/** Looks schemas up with no catalog of its own. */
export function remoteLookup(options: UpstreamOptions, limits: Limits, glue?: GlueOptions): CachedLookup {
  const upstream = new UpstreamRegistry(options, limits);
  return new CachedLookup(upstream, limits, foreignRegistries(upstream, glue));
}
