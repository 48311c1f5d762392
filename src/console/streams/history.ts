import type { Schemas } from '../../client/index.js';

const SPAN_MS = 120_000;

export interface Point {
  time: number;
  value: number;
}

export interface History {
  rate: Point[];
  lag: Point[];
  last?: { time: number; stream: Schemas['Stream'] };
}

/** The gateway gives totals, so a rate is the difference between two samples of one process. */
export function extended({ rate, lag, last }: History, stream: Schemas['Stream'], time: number): History {
  const add = (points: Point[], value: number | undefined): Point[] => [
    ...points.filter((point) => time - point.time <= SPAN_MS),
    ...(value === undefined ? [] : [{ time, value }]),
  ];
  const isComparable = last !== undefined && last.stream.startedAt === stream.startedAt && time > last.time;
  const perSecond = isComparable ? (1000 * (stream.records - last.stream.records)) / (time - last.time) : undefined;
  return { rate: add(rate, perSecond), lag: add(lag, stream.lag), last: { time, stream } };
}
