import type { SourceDescriptor } from './descriptor.js';
import { FOLDER } from './folder/descriptor.js';
import { KAFKA } from './kafka/descriptor.js';
import { PUBSUB } from './pubsub/descriptor.js';

/** Every kind of source. The commands, the configuration file and the API's description follow from this list. */
export const SOURCES: readonly SourceDescriptor[] = [KAFKA, PUBSUB, FOLDER];
