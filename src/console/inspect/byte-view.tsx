import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Schemas } from '../../client/index.js';
import { hexOf } from '../format.js';

type Part = Schemas['ExplainedPart'];

export const PAGE_BYTES = 2048;
const ROW_BYTES = 8;
const TONES = 6;

interface Props {
  section: Schemas['ExplainedSection'];
  bytes: Uint8Array;
  page: number;
  lit: Part | undefined;
  /** With the index of the innermost part that holds the byte. */
  onPoint(part: number): void;
}

/** The class that gives a part and its bytes one colour. */
export function toneOf(parts: Part[], index: number): string {
  const role = parts[index]?.role;
  return role === 'field' ? `tone-${index % TONES}` : (role ?? 'unread');
}

/** One page of bytes, coloured by the parts that hold them: in hex, or as text for JSON and CSV. */
export function ByteView({ section: { parts, problem, format, framing }, bytes, page, lit, onPoint }: Props): VNode {
  const first = page * PAGE_BYTES;
  const shown = bytes.subarray(first, first + PAGE_BYTES);
  const owners = useMemo(() => {
    const innermost = new Int32Array(PAGE_BYTES).fill(-1);
    for (const [index, { start, end }] of parts.entries()) {
      innermost.fill(index, Math.max(start - first, 0), Math.max(end - first, 0));
    }
    return innermost;
  }, [parts, first]);

  function classOf(at: number): string {
    const position = first + at;
    const owner = owners[at] ?? -1;
    const isPrefix = position < (parts[owner]?.valueStart ?? 0);
    const isLit = lit !== undefined && position >= lit.start && position < lit.end;
    const classes = [
      toneOf(parts, owner),
      isPrefix && 'prefix',
      isLit && 'lit',
      position === problem?.offset && 'failing',
    ];
    return classes.filter(Boolean).join(' ');
  }

  function cell(at: number, text: string): VNode {
    return (
      <span key={at} class={classOf(at)} onPointerEnter={() => onPoint(owners[at] ?? -1)}>
        {text}
      </span>
    );
  }

  const isCutOffHere = problem?.offset === bytes.length && first + PAGE_BYTES >= bytes.length;
  const ending = isCutOffHere && <span class="failing ending">ends here</span>;

  if (format === 'csv' || (format === 'json' && (framing ?? 'raw') === 'raw')) {
    const decoder = new TextDecoder();
    // A character is shown at its last byte.
    const characters = Array.from(shown, (_, at) => decoder.decode(shown.subarray(at, at + 1), { stream: true }));
    return (
      <div class="bytes text">
        {characters.map((character, at) => cell(at, character))}
        {ending}
      </div>
    );
  }

  const rowStarts = Array.from({ length: Math.ceil(shown.length / ROW_BYTES) }, (_, row) => row * ROW_BYTES);
  return (
    <div class="bytes">
      {rowStarts.map((start) => {
        const row = [...shown.subarray(start, start + ROW_BYTES)];
        return (
          <div class="byte-row" key={start}>
            <span class="offset">{first + start}</span>
            <span class="hex">{row.map((byte, column) => cell(start + column, hexOf(byte)))}</span>
            <span class="ascii" aria-hidden="true">
              {row.map((byte, column) =>
                cell(start + column, byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·'),
              )}
            </span>
          </div>
        );
      })}
      {ending}
    </div>
  );
}
