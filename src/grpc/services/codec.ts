import { ANY_READER } from '../../base/access.js';
import type { ConvertedPayloads } from '../../gateway/convert/contract.js';
import { CONVERT_PRESETS, type ConvertOptions } from '../../gateway/convert/options.js';
import { keyedConversion } from '../../gateway/datasets/keyed-request.js';
import { isContainer } from '../../pipeline/container/format.js';
import { isGzip } from '../../pipeline/split/body.js';
import { payloadAt } from '../../pipeline/split/payloads.js';
import type { Rpc, Service } from '../rpc.js';
import { type ConvertRequest, convertWire } from './codec-wire.js';

/**
 * A request that stores waits for the earlier ones, so that nothing is stored out of order or after a failure. So does
 * a compressed file, whose response may be of any size.
 */
function mayOverlap({ options, payloads }: ConvertRequest): boolean {
  const first = payloadAt(payloads, 0);
  return options.dataset === undefined && !isContainer(first) && !isGzip(first);
}

function conversion(preset: ConvertOptions): Rpc<ConvertRequest, ConvertedPayloads> {
  return {
    access: ANY_READER,
    mayOverlap,
    wire: (definition) => convertWire(definition, preset),
    async handle(request, call, gateway) {
      const { options, input: payloads } = keyedConversion(request.options, request.payloads, request.idempotencyKey);
      const converted = await gateway.converterFor(call.caller).convertPayloads(options, payloads, call);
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
