import { readdirSync, readFileSync } from 'node:fs';
import { SourceMap, type SourceMapping } from 'node:module';
import { parseAst } from 'rolldown/parseAst';
import { expect, test } from 'vitest';
import { rewriteChunk } from '../../scripts/codec-plugin/plugin.mjs';

const rewrite = (code) => rewriteChunk(code, parseAst(code)).code;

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
  function _first({ first }, other) { 'use inline'; return [first, other]; }
  function _method(owner) { 'use inline'; return owner.method; }
  function _same(value) { 'use inline'; return value === value; }
  function _early(value) { 'use inline'; return value; log.push(value); }
  function _nothing(value) { 'use inline'; log.push(value); return; }
  function _swap(a, b) { 'use inline'; [a, b] = [b, a]; ({ a } = { a: a + 1 }); b++; return [a, b]; }
  function _pair(value) { 'use inline'; const last = (log.push(value), value); return last; }
  let counter = 0;
  function count() { counter++; }
  function _count(value) { 'use inline'; count(); return value; }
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
  ['a closure assigns by for-of', 'return _after(() => { for (n of [9]); }, n);'],
  ['a closure assigns by for-in', 'return _after(() => { for (n in { a: 1 }); }, n);'],
  ['a closure assigns by a pattern', 'return _after(() => { [{ n }] = [{ n: 9 }]; }, n);'],
  ['a declared function assigns', 'function change() { n = 9; } return _after(change, n);'],
  ['patterns and updates change only the parameters', 'const m = 5; return [_swap(n, m), n, m];'],
  ['a pattern is taken apart after all arguments', 'const o = { first: n }; return _first(o, o.first = 9);'],
  ['a returned method has no this', 'const o = { method() { return this === o; } }; return _method(o)();'],
  ['a returned member is not deleted', 'const o = { method: n }; delete _method(o); return o;'],
  ['a regular expression is one object', 'return _same(/a/);'],
  ['nothing runs after a return', '_nothing(n); return _early(n);'],
  ['a sequence stays one value', 'const m = (note(7), n); return _pair((note(8), m));'],
  ["a block's variable is not the module's", '{ const counter = 0; } return _count(counter);'],
  ['labels of the caller stay', '_clamp_0: for (;;) { if (_clamp(n, 1)) break _clamp_0; return 0; } return 1;'],
  ['finally runs after the value is known', 'try { return _clamp(n, 2); } finally { n = 9; note(_twice(n)); }'],
  ["the caller's arguments are its own", 'return _twice(arguments[0]);'],
])('%s', (_, body) => {
  const code = `${INLINE_FUNCTIONS}\nfunction main(n) { ${body} }`;
  const run = (text) => new Function(`${text}\nreturn [[0, 1, 2, 3].map(main), log];`)();
  const rewritten = rewrite(code);
  expect(rewritten.slice(rewritten.indexOf('const main'))).not.toMatch(/\b_\w+\(/);
  expect(run(rewritten)).toEqual(run(code));
});

const inline = (body, parameters = 'a') => `function f(${parameters}) { 'use inline'; ${body} }`;

test.each([
  [inline('if (a) return 1;'), 'fall off its end'],
  [inline('switch (a) { case 1: return 1; }'), 'fall off its end'],
  [inline('switch (a) { case 1: break; default: return 1; }'), 'fall off its end'],
  [inline('while (a) return 1;'), 'fall off its end'],
  [inline('for (;;) { if (a) break; return 1; }'), 'fall off its end'],
  [inline('for (a of table);'), 'ForOfStatement'],
  [inline('for (a in table);'), 'ForInStatement'],
  [inline('return () => a;'), 'ArrowFunctionExpression'],
  [inline('return class {};'), 'ClassExpression'],
  [inline('out: for (;;) break out;'), 'LabeledStatement'],
  [inline('try { note(a); } finally { note(1); }'), 'TryStatement'],
  [inline('return this;'), 'ThisExpression'],
  [inline('return new.target;'), 'MetaProperty'],
  [inline('return arguments[0];'), 'uses arguments'],
  [inline('return a;', 'a = 1'), 'AssignmentPattern'],
  [inline('return a;', '...a'), 'RestElement'],
  [inline('var b;'), 'declares with var'],
  [inline('{ const a = 1; }'), 'declared twice'],
  [inline('{ const table = 1; } return table;'), 'outside its block'],
  [inline('return f(a);'), 'calls itself'],
  [`async ${inline('return a;')}`, 'async'],
  ['function main(table) { return _less(1, 2); }', 'hides'],
  ['const main = function table() { return _less(1, 2); };', 'hides'],
  ['function main() { class table {} return _less(1, 2); }', 'ClassDeclaration'],
  ['function main() { return _less(1); }', 'one argument for each'],
  ['function main() { return _twice(1, note(2)); }', 'one argument for each'],
  ['function main() { return _twice(...table); }', 'one argument for each'],
  ['function main($0) { return _clamp($0 + 1, 2); }', 'start with $'],
  ['function main(n) { return _after(() => eval("n++"), n); }', 'eval'],
  ['function main() { _twice = note; }', 'assigns to the function'],
])('what an expansion would change is refused: %s', (code, reason) => {
  expect(() => rewrite(`${INLINE_FUNCTIONS}\n${code}`)).toThrow(reason);
});

test("the build's source map leads from each copy of an inline function to its source", () => {
  const chunk = readdirSync('dist').find((name) => /^codec-.*\.cjs$/.test(name));
  const map = new SourceMap(JSON.parse(readFileSync(`dist/${chunk}.map`, 'utf8')));
  const places = readFileSync(`dist/${chunk}`, 'utf8')
    .split('\n')
    .flatMap((text, line) =>
      [...text.matchAll(/limitFault\("nesting"|new Fault\(/g)].map((match) => ({ line, match })),
    );
  expect(places.filter(({ match }) => match[0].includes('nesting')).length).toBeGreaterThan(5);
  for (const { line, match } of places) {
    const { originalSource, originalLine, originalColumn } = map.findEntry(line, match.index) as SourceMapping;
    const source = readFileSync(`dist/${originalSource}`, 'utf8').split('\n')[originalLine]!;
    expect(source.slice(originalColumn, originalColumn + match[0].length)).toBe(match[0].replaceAll('"', "'"));
  }
});
