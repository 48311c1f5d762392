import { quote } from '../../base/hints.js';
import type { EnumType } from '../../schema/model.js';
import { copyBytes, keepScratch, Loss, noteLoss, setWords, state, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { suggestSymbol } from '../json/read-text.js';
import { excerptOf } from '../json/value-fault.js';
import { Kind, type Node } from '../node.js';
import { NumberTable } from '../tables.js';
import { storeInteger } from '../text/integer.js';
import { scanNumber } from '../text/number.js';
import { crossesFormats, type Linker, type Step, share } from './step.js';

function unknownSymbol(target: Node, symbol: string): Fault {
  const { name } = target.type as EnumType;
  return new Fault(
    'invalid_value',
    `the target's enum ${name} has no symbol ${quote(symbol)}${suggestSymbol(target, symbol)}`,
  );
}

/** Symbols pair by name. Protobuf's share one scope with their siblings, so they often carry a prefix that Avro's lack. */
export function linkEnums(linker: Linker, source: Node, target: Node): Step {
  if (linker.fromProtobuf && linker.toProtobuf) return share;
  const targets = new Map(target.symbolByName.entries);
  const [protobuf, avro] = (linker.toProtobuf ? [target, source] : [source, target]).map(
    (node) => new Set(node.symbolByName.texts),
  );
  if (crossesFormats(linker)) {
    for (const prefixed of protobuf!) {
      const plain = avro!.has(prefixed)
        ? undefined
        : suffixesOf(prefixed).find((suffix) => avro!.has(suffix) && !protobuf!.has(suffix));
      if (plain === undefined) continue;
      const [known, added] = linker.toProtobuf ? [prefixed, plain] : [plain, prefixed];
      if (!targets.has(added)) targets.set(added, targets.get(known)!);
    }
  }
  const { defaultSymbol } = target.type as EnumType;
  const fallback = defaultSymbol === undefined ? undefined : targets.get(defaultSymbol);
  const values = new NumberTable(
    source.symbolByName.entries.flatMap(([symbol, value]) =>
      targets.has(symbol) ? [[value, targets.get(symbol)!] as const] : [],
    ),
  );
  return (from, to) => {
    const known = values.get(tape[from]!);
    const value = known ?? fallback;
    if (value === undefined) {
      throw unknownSymbol(
        target,
        source.symbolByName.entries.find(([, value]) => value === tape[from])?.[0] ?? String(tape[from]),
      );
    }
    if (known === undefined) noteLoss(Loss.Value | Loss.Unresolved);
    setWords(to, value, value >> 31);
  };
}

/** What follows each underscore, longest first. */
function suffixesOf(symbol: string): string[] {
  return [...symbol.matchAll(/_/g)].map(({ index }) => symbol.slice(index + 1));
}

/** A Protobuf enum also takes the digits of a number that its schema lacks. */
export function linkStringToEnum(target: Node): Step {
  const takesNumbers = (target.type as EnumType).protobuf !== undefined;
  return (from, to) => {
    const symbol = target.symbolByName.find(tape[from]!, tape[from + 1]!);
    if (symbol !== undefined) {
      setWords(to, symbol.value, symbol.value >> 31);
      return;
    }
    keepScratch(to, state.scratchTop, copyBytes(tape[from]!, tape[from + 1]!, state.scratchTop));
    if (!takesNumbers || scanNumber(tape[to]!) !== tape[to + 1] || !storeInteger(Kind.Int, to))
      throw unknownSymbol(target, excerptOf(from));
  };
}
