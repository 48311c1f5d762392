/** Spark's folder for null and for the empty string. */
export const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

// biome-ignore lint/suspicious/noControlCharactersInRegex: Spark escapes them
const ESCAPED = /[\x00-\x1f\x7f"#%'*/:=?\\[\]^{]/g;

export function escapePathName(text: string): string {
  return text.replace(ESCAPED, (found) => `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

/** As in Spark, each `%XX` is one character, not a byte of UTF-8. */
export function unescapePathName(text: string): string {
  return text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

export function partitionFolderName(column: string, value: string | null): string {
  // Readers test for the null folder before they unescape, so escaping the first letter keeps this text from being read
  // as null.
  if (value === NULL_PARTITION) return `${escapePathName(column)}=%5F${value.slice(1)}`;
  const name = `${escapePathName(column)}=${value ? escapePathName(value) : NULL_PARTITION}`;
  // Readers would skip a name that ends in `._COPYING_`.
  return name.replace(/(?<=\._COPYING)_$/, '%5F');
}

/** The column and value that a folder's name stands for, unless it is no partition folder. */
export function parsePartitionFolderName(name: string): { column: string; value: string | null } | undefined {
  const separator = name.indexOf('=');
  if (separator < 1) return undefined;
  const value = name.slice(separator + 1);
  return {
    column: unescapePathName(name.slice(0, separator)),
    value: value === NULL_PARTITION ? null : unescapePathName(value),
  };
}

/** Whether Spark skips a file or folder of this name when it reads. */
export function isHiddenName(name: string): boolean {
  return name.startsWith('.') || (name.startsWith('_') && !name.includes('=')) || name.endsWith('._COPYING_');
}
