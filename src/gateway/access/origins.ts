import { isIP } from 'node:net';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { RequestHeaders } from './headers.js';

export interface OriginOptions {
  corsOrigins: readonly string[];
  allowedHosts: readonly string[];
  /**
   * Whether to refuse a Host that is neither loopback nor listed. It is off for a shared service, which cannot know all
   * its names.
   */
  checksHost: boolean;
  hasCredentials: boolean;
}

export function isLoopback(hostname: string): boolean {
  return /^(?:(?:[\w-]+\.)*localhost\.?|127(?:\.\d{1,3}){3}|::1)$/i.test(hostname);
}

/** `example.com:80` and `[::1]:80` without their ports and brackets. */
export function hostnameOf(host: string): string {
  return host.toLowerCase().replace(/^\[(.*)\](?::\d*)?$|^([^:]*):\d*$/, '$1$2');
}

/** Refuses requests from web pages of other origins, and from pages that use DNS rebinding to reach the gateway. */
export class OriginPolicy {
  private lastGoodHost?: string;

  constructor(private readonly options: OriginOptions) {}

  /** Returns the origin if it is listed, in which case the reply needs CORS headers. */
  check(host: string | undefined, headers: RequestHeaders): string | undefined {
    if (this.options.checksHost && host !== undefined && host !== this.lastGoodHost) {
      if (!this.knowsHost(host)) throw unknownHost(host);
      this.lastGoodHost = host;
    }
    const origin = headers.origin as string | undefined;
    if (origin === undefined) {
      // Images and scripts are fetched with no Origin.
      const site = headers['sec-fetch-site'];
      if ((site !== 'cross-site' && site !== 'same-site') || headers['sec-fetch-mode'] === 'navigate') return undefined;
      throw new GatewayError('forbidden', 'pages of other origins may not embed replies of this gateway');
    }
    const { corsOrigins, hasCredentials } = this.options;
    if (corsOrigins.includes(origin) || corsOrigins.includes('*')) return origin;
    if (host === undefined || origin.replace(/^https?:\/\//, '') !== host.toLowerCase()) {
      throw new GatewayError('forbidden', `pages from ${quote(origin)} are not let in; list it with --cors-origin`);
    }
    if (!hasCredentials && !this.knowsHost(host) && !isIP(hostnameOf(host))) throw unknownHost(host);
    return undefined;
  }

  private knowsHost(host: string): boolean {
    const hostname = hostnameOf(host);
    return isLoopback(hostname) || this.options.allowedHosts.some((allowed) => allowed === hostname || allowed === '*');
  }
}

function unknownHost(host: string): GatewayError {
  return new GatewayError('forbidden', `${quote(host)} is not a name of this gateway; list it with --allowed-host`);
}
