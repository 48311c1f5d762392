import { duration, onOff, type Setting, sizeSetting, text, withinMemory } from '../../base/setting-kinds.js';
import { DEFAULT_DATASET_SETTINGS as DEFAULTS } from '../../dataset/commit-log/storage.js';

export const S3_SETTINGS = {
  s3Endpoint: { kind: text('url'), description: "An S3-compatible server; credentials come from the AWS SDK's chain" },
} as const satisfies Record<string, Setting>;

export const HASH_SETTINGS = {
  hashKey: { kind: text('secret'), description: 'The key of hashed columns; better given as SERDEGATE_HASH_KEY' },
} as const satisfies Record<string, Setting>;

export const DATASET_SETTINGS = {
  storage: {
    kind: text('dir|url'),
    description: 'Folder or s3://bucket/prefix for datasets, in place of the data folder',
  },
  ...S3_SETTINGS,
  sealBytes: sizeSetting(DEFAULTS.sealBytes, "Size at which a partition's pending records become a file"),
  sealAfter: {
    kind: duration(undefined, 10),
    default: `${DEFAULTS.sealAfterMs / 1000}s`,
    description: 'Age at which they do so, whatever their size',
  },
  maxPendingBytes: sizeSetting(DEFAULTS.maxPendingBytes, 'Pending records of one dataset; past it writes get 503'),
  maxCatalogWriteBytes: withinMemory(
    1 / 128,
    sizeSetting(DEFAULTS.maxCatalogWriteBytes, 'A write that converts to more goes straight to files', 64 * 2 ** 20),
  ),
  idempotencyWindow: {
    kind: duration(Number.MAX_SAFE_INTEGER / 2, 1),
    default: `${DEFAULTS.idempotencyWindowMs / 3_600_000}h`,
    description: 'How long an idempotency key is remembered',
  },
  ...HASH_SETTINGS,
  adoptFiles: {
    kind: onOff(),
    default: 'false',
    description: 'Take the files in the store as they are, though they were written with another or a newer catalog',
  },
} as const satisfies Record<string, Setting>;
