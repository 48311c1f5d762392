import manifest from '../../package.json' with { type: 'json' };
import { GatewayError } from './errors.js';

const RANGES: Record<string, string | undefined> = manifest.peerDependencies;

/**
 * Loads an optional package, as in `loadDriver('pg', 'A PostgreSQL catalog', () => import('pg'))`.
 * When it is not installed, the error gives the command that installs it.
 */
export async function loadDriver<Module>(name: string, feature: string, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    const need = needOf(name, cause as NodeJS.ErrnoException);
    throw need ? new GatewayError('missing_driver', `${feature} needs ${need}`, { cause }) : cause;
  }
}

function needOf(name: string, { code, message }: NodeJS.ErrnoException): string | undefined {
  // An install without scripts, as in a clone, leaves a package's addon out.
  if (/bindings file/.test(message)) return `the addon of ${name}; run: npm explore ${name} -- npm run install`;
  if (code !== 'ERR_MODULE_NOT_FOUND' && code !== 'MODULE_NOT_FOUND') return undefined;
  // Without the range npm may pick a newer major release, and then refuse it as a conflict with ours.
  return `the package ${name}; run: npm install ${RANGES[name] ? `${name}@${RANGES[name]}` : name}`;
}
