import type { ConvertedPayloads } from '../../gateway/convert/contract.js';
import type { ConvertOptions } from '../../gateway/convert/options.js';
import { parseWithPreset, rememberedOptions } from '../../gateway/convert/presets.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import type { Wire } from '../rpc.js';
import { readPayloadField, writePayloadField } from './payload-field.js';

export interface ConvertRequest {
  options: ConvertOptions;
  payloads: Payloads;
}

/** Requests with their options parsed, and payloads that stay in one buffer both ways. */
export function convertWire(usual: Wire, preset: ConvertOptions): Wire<ConvertRequest, ConvertedPayloads> {
  const remembered = rememberedOptions();
  let lastCount = { records: 0, bytes: usual.encode({}) };

  function parseOptions(fields: Buffer, text: string): ConvertOptions {
    const { payloads: _none, ...given } = usual.decode(fields) as Record<string, unknown>;
    // Proto3 cannot tell an empty or zero field from an absent one.
    const options = parseWithPreset(Object.fromEntries(Object.entries(given).filter(([, value]) => value)), preset);
    remembered.set(text, options);
    return options;
  }

  return {
    decode(message) {
      const { payloads, rest } = readPayloadField(message);
      const text = rest.toString('latin1');
      return { options: remembered.get(text) ?? parseOptions(rest, text), payloads };
    },
    encode({ payloads, records, rejected, problems, lossy }) {
      if (rejected > 0 || lossy > 0) {
        return writePayloadField(payloads, usual.encode({ records, rejected, problems, lossy }));
      }
      if (records !== lastCount.records) lastCount = { records, bytes: usual.encode({ records }) };
      return writePayloadField(payloads, lastCount.bytes);
    },
  };
}
