import type { VNode } from 'preact';
import { formatCount } from '../format.js';
import type { Point } from './history.js';

/** A chart starts this wide and grows with its history, so that the first seconds already show a line. */
const MIN_SPAN_MS = 10_000;

export function TimeChart({ title, points }: { title: string; points: Point[] }): VNode {
  const last = points.at(-1);
  const now = last?.time ?? 0;
  const spanMs = Math.max(MIN_SPAN_MS, now - (points[0]?.time ?? 0));
  const peak = Math.max(0, ...points.map(({ value }) => value));
  const x = ({ time }: Point): number => 100 - (100 * (now - time)) / spanMs;
  const line = points.map((point) => `${x(point)},${98 - (92 * point.value) / (peak || 1)}`).join(' ');
  return (
    <figure class="time-chart well">
      <figcaption>
        <span class="muted">{title}</span>
        <strong>{last ? formatCount(last.value) : '–'}</strong>
      </figcaption>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={`${title} over time`}>
        {points[0] && <polygon points={`${x(points[0])},100 ${line} 100,100`} />}
        <polyline points={line} />
      </svg>
      <div class="row">
        <small>last {Math.round(spanMs / 1000)} s</small>
        <span class="spacer" />
        <small>peak {formatCount(peak)}</small>
      </div>
    </figure>
  );
}
