/** String literals and what they say. The interop tests hold these to Spark. */
export const COMMENTS = [
  [String.raw`'a\nb\tc\\'`, 'a\nb\tc\\'],
  [String.raw`'caf\u00e9 \U0001F989 \101 \q \% \Z'`, 'café 🦉 A q \\% \x1a'],
  [`'it''s'`, "it's"],
  [String.raw`"it''s \"so\""`, `it''s "so"`],
  [`'one -- two /* three'`, 'one -- two /* three'],
];
