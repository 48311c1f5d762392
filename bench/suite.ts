import { MAIN_ROUTES, ROUTES, type Route, suits } from './cells.js';
import { CORE_SHAPES, flat } from './shapes/core.js';
import { FURTHER_SHAPES } from './shapes/further.js';
import type { Shape } from './shapes/shape.js';
import type { Pace, Rate } from './support/measure.js';

export interface Settings {
  pace: Pace;
  /** A cell that takes longer has failed. */
  patienceSeconds: number;
  /** The records of a batch, and of a large input. */
  batchRecords: number;
  largeRecords: number;
  /** Whether the programs in Python and Java run too, and Spark, which takes a minute. */
  rivals: boolean;
  spark?: boolean;
}

/** Where a cell stands in its suite's table. */
export interface Place {
  shape: { name: string };
  route: { name: string };
}

export interface Pairing extends Place {
  shape: Shape;
  route: Route;
}

/** One cell's figures, in records a second. */
export interface Figures {
  ours: Rate;
  peer: Rate;
  /** Other programs' records a second by the clock, by their names. */
  rivals?: Record<string, number>;
  /** What the peer gets wrong. */
  note?: string;
}

/** Declared as a method, so that suites with cells of different kinds fit in one list. */
export type Measure<Cell> = { measure(cell: Cell): Promise<Figures> }['measure'];

export interface Suite<Cell extends Place = Pairing> {
  name: string;
  description: string;
  /** All that it can measure. */
  cells: Cell[];
  /** Whether a cell is in a default run. Without this, all are. */
  isUsual?(cell: Cell): boolean;
  /** Starts what the cells share, which `cleanUp` ends, and returns what measures one. */
  start(cells: Cell[], settings: Settings): Promise<Measure<Cell>>;
}

function isAvailable(shape: Shape): boolean {
  try {
    shape.proto?.folder();
    return true;
  } catch (error) {
    console.error(`Leaving out the ${shape.name} shape. ${(error as Error).message}`);
    return false;
  }
}

/** Each shape on every route that suits it. */
export const pairingsOf = (shapes: Shape[]): Pairing[] =>
  shapes.flatMap((shape) => ROUTES.filter((route) => suits(shape, route)).map((route) => ({ shape, route })));

export const PAIRINGS = pairingsOf([...CORE_SHAPES, ...FURTHER_SHAPES].filter(isAvailable));

/** Those whose input can be cut anywhere between records, and repeated. */
export const LARGE_PAIRINGS = PAIRINGS.filter(({ shape }) => !shape.indent && !shape.schemas);

export const isFlatOnMainRoute = ({ shape, route }: Pairing): boolean => shape === flat && MAIN_ROUTES.includes(route);

export const shapesOf = (cells: Pairing[]): Shape[] => [...new Set(cells.map(({ shape }) => shape))];

/** A large input repeats `distinct` records, which are far more than a compressed block holds. */
export function inCopies(records: number, mostDistinct = 10_000): { distinct: number; copies: number } {
  const distinct = Math.min(records, mostDistinct);
  return { distinct, copies: Math.round(records / distinct) };
}

export function inRecords(rate: Rate, recordsPerJob: number): Rate {
  return { ...rate, perSecond: rate.perSecond * recordsPerJob, perCpuSecond: rate.perCpuSecond * recordsPerJob };
}

/** A cell's figures from the rates of our job and the peer's, in that order. */
export function figuresOf([ours, peer]: Rate[], recordsPerJob: number, note?: string): Figures {
  return { ours: inRecords(ours!, recordsPerJob), peer: inRecords(peer!, recordsPerJob), note };
}
