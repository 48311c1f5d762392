import { geometricMean } from '../support/measure.js';
import { forMeans, type Measured, speedup, speedupPerCore, times } from './results.js';

const WIDTH = 760;
const LEFT = 130;
const RIGHT = 30;
const TOP = 64;
const ROW_HEIGHT = 38;

/** An SVG with a row for each suite: a dot for each cell's speed over the peer's, and bars at the geometric means. */
export function speedupChart(suites: Measured[][]): string {
  const powers = suites.flat().flatMap((cell) => [speedup(cell), speedupPerCore(cell)].map(Math.log2));
  const lowest = Math.floor(Math.min(-0.01, ...powers));
  const highest = Math.ceil(Math.max(2, ...powers));
  const x = (ratio: number): string =>
    (LEFT + ((Math.log2(ratio) - lowest) / (highest - lowest)) * (WIDTH - LEFT - RIGHT)).toFixed(1);
  const bottom = TOP + suites.length * ROW_HEIGHT;

  const grid = Array.from({ length: highest - lowest + 1 }, (_, step) => 2 ** (lowest + step)).flatMap((ratio) => [
    `<path d="M${x(ratio)} ${TOP}V${bottom}" stroke="${ratio === 1 ? '#57606a' : '#e1e4e8'}"/>`,
    `<text x="${x(ratio)}" y="${bottom + 18}" text-anchor="middle">${ratio < 1 ? `1/${1 / ratio}` : `${ratio}x`}</text>`,
  ]);
  const rows = suites.flatMap((cells, row) => {
    const y = TOP + row * ROW_HEIGHT + 28;
    const mean = geometricMean(forMeans(cells).map(speedup));
    return [
      `<text x="${LEFT - 12}" y="${y + 4}" text-anchor="end">${cells[0]!.suite}</text>`,
      ...cells.map((cell) => `<circle cx="${x(speedup(cell))}" cy="${y}" r="4" fill="#0969da" fill-opacity="0.35"/>`),
      `<path d="M${x(geometricMean(forMeans(cells).map(speedupPerCore)))} ${y - 9}v18" stroke="#cf222e" stroke-width="2"/>`,
      `<path d="M${x(mean)} ${y - 9}v18" stroke="#24292f" stroke-width="2"/>`,
      `<text x="${x(mean)}" y="${y - 13}" text-anchor="middle" font-weight="bold">${times(mean)}</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="sans-serif" font-size="13" fill="#24292f">`,
    '<title>Speed over the peer, by suite</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    '<text x="16" y="26" font-size="16" font-weight="bold">Speed over the peer, by suite</text>',
    '<text x="16" y="46" fill="#57606a">A dot is a cell. The black bar is the geometric mean by the clock, and the red one that per core.</text>',
    ...grid,
    ...rows,
    '</svg>\n',
  ].join('\n');
}
