import type { Caller } from '../../base/access.js';
import { openDatasetSink } from '../datasets/write-records.js';
import type { Gateway } from '../gateway.js';
import type { Converter } from './contract.js';
import { createConverter } from './converter.js';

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
    converters.set(caller, converter);
    return converter;
  }

  return (caller) => converters.get(caller) ?? create(caller);
}
