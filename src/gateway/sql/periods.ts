import { pathOf } from './references.js';
import { folded, type SyntaxNode } from './syntax.js';

const DAY_MS = 86_400_000;

/** The values of `source` from the day `start` up to, but without, the day `end`. */
export interface Period {
  source: SyntaxNode;
  start: string;
  end: string;
}

/** Where an expression such as `year(check_in)` or `check_in::DATE` equals a constant. */
export function periodOf(expression: SyntaxNode, constant: SyntaxNode): Period | undefined {
  const { part, source } = datePartOf(expression) ?? {};
  const { kind, text = '' } = (isDateCast(constant) ? constant.child : constant)?.literal ?? {};
  if (source === undefined) return undefined;
  if (part === 'year' && kind === 'INTEGER' && /^\d{4}$/.test(text))
    return { source, start: `${text}-01-01`, end: `${Number(text) + 1}-01-01` };
  const next = part === 'date' && /^\d{4}-\d\d-\d\d$/.test(text) && new Date(Date.parse(text) + DAY_MS).toJSON();
  return next ? { source, start: text, end: next.slice(0, 10) } : undefined;
}

function isDateCast(node: SyntaxNode): boolean {
  return node.class === 'CAST' && folded(node.type_expr?.type_name ?? '') === 'date';
}

function datePartOf(node: SyntaxNode): { part: string; source?: SyntaxNode } | undefined {
  if (isDateCast(node)) return { part: 'date', source: node.child };
  const name = folded(pathOf(node).join('.'));
  const [first, second, ...others] = node.arguments?.map(({ expression }) => expression) ?? [];
  if (second === undefined) return { part: name, source: first };
  // `extract(year FROM check_in)` is this call too.
  const isYear = name === 'date_part' && folded(first?.literal?.text ?? '') === 'year' && others.length === 0;
  return isYear ? { part: 'year', source: second } : undefined;
}
