import { compileRowTest, type RowPlan } from '../../codec/dataset/scan-row.js';
import type { CodecOptions } from '../../codec/plan.js';
import { compilePreparation, type Preparation } from '../../codec/protect/prepare.js';
import type { Consumer } from './consumer.js';

export interface MatchesSettings {
  findsLeast: boolean;
}

/** `file` tells the caller which of its files a pass was over. `certain` is a stricter filter over the same columns. */
export type MatchesTarget = RowPlan & { file?: number; preparation?: Preparation; certain?: RowPlan['filter'] };

export interface PassMatches {
  file: number;
  /** The places, within the pass, of the records that pass the filter. */
  indexes: number[];
  /** Those of them that fail `certain`. */
  doubtful: number[];
  /** The least value that failed a filter of one test, under `findsLeast`. */
  least: number;
}

/** Finds the records that pass a filter. */
export function matchesConsumer(
  { findsLeast }: MatchesSettings,
  codec: CodecOptions,
): Consumer<MatchesTarget, PassMatches> {
  const result: PassMatches = { file: 0, indexes: [], doubtful: [], least: Number.POSITIVE_INFINITY };
  let index = 0;
  function onMiss(value: number): void {
    if (value < result.least) result.least = value;
  }
  return {
    bind(source, target) {
      result.file = target.file ?? 0;
      const passes = compileRowTest(target, codec, findsLeast ? onMiss : undefined);
      const isCertain =
        target.certain && compileRowTest({ ...target, filter: target.certain, folderValues: [] }, codec);
      const prepare = target.preparation && compilePreparation(source.type, target.preparation, codec);
      return () => {
        if (prepare !== undefined) prepare();
        if (passes()) {
          result.indexes.push(index);
          if (isCertain !== undefined && !isCertain()) result.doubtful.push(index);
        }
        index++;
      };
    },
    typesRead: ({ filter, preparation }, source) => (preparation ? [source.type] : filter ? [filter.type] : []),
    reject(seen) {
      if (!seen) index++;
    },
    finish: () => result,
  };
}
