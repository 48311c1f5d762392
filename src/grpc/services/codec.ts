import type { ConvertedPayloads } from '../../gateway/convert/contract.js';
import { CONVERT_PRESETS, type ConvertOptions } from '../../gateway/convert/options.js';
import { KeyedRequest } from '../../gateway/datasets/keyed-request.js';
import { release, spare } from '../../pipeline/memory.js';
import type { Rpc, Service } from '../rpc.js';
import { type ConvertRequest, convertWire } from './codec-wire.js';

function conversion(preset: ConvertOptions): Rpc<ConvertRequest, ConvertedPayloads> {
  return {
    access: { scope: 'read', resource: 'checked-by-handler' },
    isPure: ({ options }) => options.dataset === undefined,
    wire: (definition) => convertWire(definition, preset),
    async handle({ options, idempotencyKey: key, payloads }, call, gateway) {
      const keyed = key && options.dataset !== undefined ? new KeyedRequest(key, options, payloads) : undefined;
      const converter = gateway.converterFor(call.caller);
      const converted = await converter.convertPayloads(keyed ? { ...options, keyed } : options, payloads, call);
      release(spare(payloads.bytes));
      call.tally.records += converted.records;
      call.tally.rejected += converted.rejected;
      return converted;
    },
  };
}

export const CODEC_SERVICE: Service = {
  name: 'CodecService',
  file: 'codec.proto',
  rpcs: {
    ToAvro: conversion(CONVERT_PRESETS.to_avro),
    FromAvro: conversion(CONVERT_PRESETS.from_avro),
    ToProtobuf: conversion(CONVERT_PRESETS.to_protobuf),
    FromProtobuf: conversion(CONVERT_PRESETS.from_protobuf),
    Convert: conversion({}),
    ConvertStream: conversion({}),
  },
};
