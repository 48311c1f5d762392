import { type Meaning, semanticTypeOf, type ValuePart } from '../../schema/semantic.js';
import { type FieldNode, Kind, type Node } from '../node.js';

const FORMS: Record<Meaning, Kind> = {
  'big-decimal': Kind.BigDecimal,
  date: Kind.Date,
  'time-nanos': Kind.Time,
  'timestamp-nanos': Kind.Timestamp,
  'local-timestamp-nanos': Kind.LocalTimestamp,
};

/** The form that a record or a text stands for, and the way to each part of a record's value. */
export type SemanticLayout = { form: Kind } & Partial<Record<ValuePart, [FieldNode]>>;

export function semanticLayoutOf({ type, fields }: Node): SemanticLayout | undefined {
  const semantic = semanticTypeOf(type);
  if (!semantic) return undefined;
  const paths = Object.entries(semantic.parts).map(([part, index]) => [part, [fields[index]]]);
  return { form: FORMS[semantic.meaning], ...Object.fromEntries(paths) };
}
