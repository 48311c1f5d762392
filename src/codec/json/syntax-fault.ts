import { bareWordCure } from '../../base/hints.js';
import { bytes, state } from '../arena.js';
import { Fault } from '../fault.js';

export function syntaxFault(expected: string, position: number): Fault {
  if (position === state.end)
    return new Fault('truncated_input', `the JSON ends early: expected ${expected}`, position);
  const byte = bytes[position]!;
  const found =
    byte > 0x20 && byte < 0x7f
      ? `\`${String.fromCharCode(byte)}\``
      : `the byte 0x${byte.toString(16).padStart(2, '0')}`;
  const cure = bareWordCure(bytes.toString('latin1', position, Math.min(position + 16, state.end)));
  return new Fault('malformed_json', `invalid JSON: expected ${expected}, found ${found}${cure}`, position);
}
