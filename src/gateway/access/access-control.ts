import type { Admission } from './admission.js';
import type { Authenticate } from './credentials.js';
import type { OriginPolicy } from './origins.js';
import type { Traffic } from './traffic.js';

/** The checks and counts of every request, over HTTP and gRPC alike. */
export interface AccessControl {
  origins: OriginPolicy;
  authenticate: Authenticate;
  admission: Admission;
  traffic: Traffic;
}
