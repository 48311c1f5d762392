import type { Caller } from '../../base/access.js';
import { after, type Eventually } from '../../base/eager.js';
import { openDatasetSink } from '../datasets/write-records.js';
import type { Gateway } from '../gateway.js';
import type { Converted, ConvertedPayloads, Converter } from './contract.js';
import { createConverter } from './converter.js';
import type { ConvertOptions } from './options.js';

/** Gives each caller a converter that sees only their subjects, and stores only in their datasets. */
export function convertersOver(contextFor: Gateway['datasetContextFor']): Gateway['converterFor'] {
  const converters = new WeakMap<Caller, Converter>();

  function create(caller: Caller): Converter {
    const context = contextFor(caller);
    const converter = createConverter({
      ...context,
      openDataset(options, input) {
        caller.require('write', options.dataset);
        return openDatasetSink(context, options, input);
      },
    });
    /** A conversion that stores its records reads their times as any write to that dataset does. */
    function inDatasetZone(options: ConvertOptions): Eventually<ConvertOptions> {
      if (options.dataset === undefined || options.timeZone !== undefined) return options;
      caller.require('write', options.dataset);
      return context.datasets.find(options.dataset).then((found) => {
        const timeZone = found?.declaration.timeZone;
        return timeZone === undefined ? options : { ...options, timeZone };
      });
    }
    const zoned: Converter = {
      convert: (given, body, signal) =>
        after(inDatasetZone(given), (options) => converter.convert(options, body, signal)) as Promise<Converted>,
      convertPayloads: (given, payloads, signal) =>
        after(inDatasetZone(given), (options) =>
          converter.convertPayloads(options, payloads, signal),
        ) as Promise<ConvertedPayloads>,
    };
    converters.set(caller, zoned);
    return zoned;
  }

  return (caller) => converters.get(caller) ?? create(caller);
}
