import type { SourceDescriptor } from './descriptor.js';
import { FOLDER } from './folder/descriptor.js';
import { KAFKA } from './kafka/descriptor.js';
import { PUBSUB } from './pubsub/descriptor.js';

/**
 * Every kind of source. The commands, the configuration file, the metrics and the API's description follow from this
 * list. After adding one, put its driver in package.json and run `npm run generate`.
 */
export const SOURCES: readonly SourceDescriptor[] = [KAFKA, PUBSUB, FOLDER];
