import type { Service } from '../rpc.js';
import { CODEC_SERVICE } from './codec.js';
import { DATASET_SERVICE } from './dataset.js';
import { SCHEMA_SERVICE } from './schema.js';

export const SERVICES: readonly Service[] = [CODEC_SERVICE, DATASET_SERVICE, SCHEMA_SERVICE];
