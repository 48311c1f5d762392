// The entities of Confluent's API, under its own field names.

export const SCHEMA_TYPES = ['AVRO', 'JSON', 'PROTOBUF'] as const;
export type SchemaType = (typeof SCHEMA_TYPES)[number];

export const COMPATIBILITY_LEVELS = [
  'NONE',
  'BACKWARD',
  'BACKWARD_TRANSITIVE',
  'FORWARD',
  'FORWARD_TRANSITIVE',
  'FULL',
  'FULL_TRANSITIVE',
] as const;
export type CompatibilityLevel = (typeof COMPATIBILITY_LEVELS)[number];
export const DEFAULT_LEVEL: CompatibilityLevel = 'BACKWARD';

export const MODES = ['READWRITE', 'READONLY', 'READONLY_OVERRIDE', 'IMPORT'] as const;
export type Mode = (typeof MODES)[number];

/** Ids and versions are 32-bit integers. */
export const MAX_NUMBER = 2 ** 31 - 1;
/** Ids from here up derive from the content of files. Counted ids stay below. */
export const FIRST_FILE_ID = 2 ** 30;

export interface Reference {
  name: string;
  subject: string;
  version: number;
}

export interface Metadata {
  tags?: Record<string, string[]>;
  properties?: Record<string, string>;
  sensitive?: string[];
}

export interface Rule {
  name?: string;
  disabled?: boolean;
}

export const RULE_PHASES = ['migrationRules', 'domainRules', 'encodingRules'] as const;
export type RuleSet = Partial<Record<(typeof RULE_PHASES)[number], Rule[]>>;

/** All that gives a schema its identity. */
export interface SchemaContent {
  schemaType: SchemaType;
  schema: string;
  references: Reference[];
  metadata?: Metadata;
  ruleSet?: RuleSet;
}

export interface SchemaRequest extends Partial<SchemaContent> {
  /** These three are for mode IMPORT. */
  id?: number;
  version?: number;
  guid?: string;
}

export interface StoredSchema extends SchemaContent {
  /** The context to which its id and its references' subjects belong. */
  context: string;
  id: number;
  /** An upstream older than Confluent 8 has none. */
  guid?: string;
}

export interface SubjectVersion {
  subject: string;
  version: number;
}

export interface StoredVersion extends StoredSchema, SubjectVersion {
  ts?: number;
  deleted?: boolean;
}

export const COMPATIBILITY_POLICIES = ['STRICT', 'LENIENT'] as const;

export interface Config {
  compatibilityLevel?: CompatibilityLevel;
  normalize?: boolean;
  alias?: string;
  compatibilityGroup?: string;
  compatibilityPolicy?: string;
  validateFields?: boolean;
  validateRules?: boolean;
  validateNewSchemas?: boolean;
  defaultMetadata?: Metadata;
  overrideMetadata?: Metadata;
  defaultRuleSet?: RuleSet;
  overrideRuleSet?: RuleSet;
}
