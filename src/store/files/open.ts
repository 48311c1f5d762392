import { GatewayError } from '../../base/errors.js';
import { DiskStore } from './disk.js';
import type { FileStore } from './file-store.js';
import { openS3Store } from './s3.js';

export interface StoreOptions {
  /** For S3-compatible servers. Credentials and region come from the SDK's own chain. */
  s3Endpoint?: string;
}

/** The store whose root is a local folder or `s3://bucket/prefix`. The root need not exist yet. */
export async function openFileStore(location: string, { s3Endpoint }: StoreOptions = {}): Promise<FileStore> {
  const [, scheme, rest = ''] = /^([a-z][a-z\d]+):\/\/(.*)$/is.exec(location) ?? [];
  if (scheme === undefined) return new DiskStore(location);
  const [bucket, ...prefix] = rest.split('/').filter((name) => name !== '');
  if (!/^s3a?$/i.test(scheme) || bucket === undefined) {
    throw new GatewayError(
      'invalid_option',
      `expected a local folder or s3://bucket/prefix, but got a ${scheme}:// URL`,
    );
  }
  if (/^[^/]*:.*@/s.test(rest)) {
    const cure = 'set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
    throw new GatewayError('invalid_option', `an s3:// URL cannot hold credentials; ${cure}`);
  }
  return openS3Store(bucket, prefix.join('/'), s3Endpoint);
}
