const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const MAX_CELL_LENGTH = 200;
const NUMERIC_ORDER = new Intl.Collator('en', { numeric: true });

export function shortened(text: string): string {
  return text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH)}…` : text;
}

export function formatCount(count: number | bigint): string {
  return count.toLocaleString('en', { maximumFractionDigits: 1 });
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Puts month=2 before month=10. */
export function byPath(a: { path: string }, b: { path: string }): number {
  return NUMERIC_ORDER.compare(a.path, b.path);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${formatCount(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

export function formatTime(instant: string | number): string {
  return new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

export function fromHex(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(text.match(/../g) ?? [], (pair) => Number(`0x${pair}`));
}

/** The bytes as text, if they are UTF-8 with no control character but tabs and line ends. */
export function printableText(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  return /[^\P{Cc}\t\r\n]|\uFFFD/u.test(text) ? undefined : text;
}

export function hexOf(byte: number): string {
  return byte.toString(16).padStart(2, '0');
}

/** Text as one word of a POSIX shell. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
