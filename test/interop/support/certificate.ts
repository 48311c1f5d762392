import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { run } from './install.js';

/** The paths of a self-signed certificate and its key, which last for one test. */
export async function makeCertificate(altName = 'IP:127.0.0.1') {
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const subject = ['-subj', '/CN=serdegate', '-addext', `subjectAltName=${altName}`];
  await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject]);
  return { cert, key };
}
