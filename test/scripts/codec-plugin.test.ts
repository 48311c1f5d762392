import { parseAst } from 'rolldown/parseAst';
import { expect, test } from 'vitest';
import { rewriteChunk } from '../../scripts/codec-plugin/plugin.mjs';

const rewrite = (code) => rewriteChunk(code, parseAst(code));

const INLINE_FUNCTIONS = `
  const log = [];
  const table = [1, 2, 3];
  const { abs } = Math;
  function note(value) { log.push(value); return value; }
  function _twice(value) { 'use inline'; return value + value; }
  function _less(a, b) { 'use inline'; const { length } = table; return b - a + length; }
  function _clamp(value, most) { 'use inline'; if (value > most) value = most; return value; }
  function _find(wanted) {
    'use inline';
    let found;
    for (let index = 0; index < 3; index++) {
      if (table[index] > wanted) break;
      found = index;
    }
    if (found === 2) return 'last';
    return found;
  }
  function _record(value) { 'use inline'; if (value === 0) return; log.push({ value }); }
  function _after(action, value) { 'use inline'; action(); return value; }
  function _nested(value) { 'use inline'; return _twice(_clamp(value, 2)); }`;

test.each([
  ['an argument is evaluated once', 'return _twice(note(n));'],
  ['arguments are evaluated in order', 'return _less(note(1), note(n));'],
  ['an argument keeps the value that it had', 'return _less(n, n++);'],
  ["a changed parameter leaves the caller's variable alone", 'const most = _clamp(n, 1); return [most, n];'],
  ['an argument that a closure changes keeps its value', 'return _after(() => n++, n);'],
  ['calls nest', 'return _less(_clamp(n, 1), _less(_clamp(n, 2), _nested(n)));'],
  ['a variable starts out undefined each time', 'for (const m of [n, 0]) { const at = _find(m); note(at); }'],
  ['a bare return leaves only the callee', '_record(n); return _record(n - 1);'],
  ['the side not taken is not evaluated', 'return n > 1 ? _clamp(note(n), 2) : n > 0 && !_clamp(note(-n), 0);'],
  ['an else stays with its if', 'if (n > 0) if (_clamp(n, 2) === 2) _record(2); else _record(1); else note(0);'],
  [
    'names of the caller and the callee do not meet',
    'const value = n, length = 7; return _less(length, _twice(value));',
  ],
  ['a closure keeps its variables', 'const most = _clamp(n, 2) | 0; return _less(n + 1, [5].map((n) => n + most)[0]);'],
  ['a loop header is evaluated each round', 'for (let at = 1; _twice(at + 0) < 9 * n; at = _twice(at)) note(at);'],
])('%s', (_, body) => {
  const code = `${INLINE_FUNCTIONS}\nfunction main(n) { ${body} }`;
  const run = (text) => new Function(`${text}\nreturn [[0, 1, 2, 3].map(main), log];`)();
  const rewritten = rewrite(code);
  expect(rewritten.slice(rewritten.indexOf('const main'))).not.toMatch(/\b_\w+\(/);
  expect(run(rewritten)).toEqual(run(code));
});

test.each([
  ['function main(table) { return _less(1, 2); }', 'hides'],
  ["function f() { 'use inline'; return () => 1; }", 'closure'],
  ["function f(a) { 'use inline'; { const a = 1; } }", 'declared twice'],
])('what an expansion would change is refused: %s', (code, reason) => {
  expect(() => rewrite(`${INLINE_FUNCTIONS}\n${code}`)).toThrow(reason);
});
