"""The routes with fastavro or Python protobuf, and orjson. It takes orders, as rivals.ts describes.

Each route takes its schemas and gives a function from an input stream to an output stream. A Protobuf schema is a
descriptor set whose last file starts with the message.
"""
import functools
import glob
import io
import os
import re
import sys
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import fastavro
import orjson
from google.protobuf import descriptor_pb2, json_format, message_factory, proto
from google.protobuf.internal.encoder import _VarintBytes

LINE = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
BLOCKS = {"codec": "snappy", "sync_interval": 1 << 16}


def avro_schema(path):
    return fastavro.parse_schema(orjson.loads(Path(path).read_bytes()))


def records_in(source, schema):
    instants = [f["name"] for f in schema["fields"] if isinstance(f["type"], dict) and "logicalType" in f["type"]]
    for line in source:
        record = orjson.loads(line)
        for name in instants:
            record[name] = datetime.fromisoformat(record[name])
        yield record


def to_avro(path):
    schema = avro_schema(path)

    def convert(source, output):
        for record in records_in(source, schema):
            message = io.BytesIO()
            fastavro.schemaless_writer(message, schema, record)
            output.write(_VarintBytes(message.tell()) + message.getvalue())

    return convert


def from_avro(path, wanted_path=None):
    schema, wanted = avro_schema(path), wanted_path and avro_schema(wanted_path)

    def convert(source, output):
        while byte := source.read(1):
            if byte < b"\x80":  # The last of the message's length.
                output.write(orjson.dumps(fastavro.schemaless_reader(source, schema, wanted), option=LINE))

    return convert


projection = from_avro


def to_container(path):
    schema = avro_schema(path)
    return lambda source, output: fastavro.writer(output, schema, records_in(source, schema), **BLOCKS)


def from_container(_path):
    return lambda source, output: output.writelines(orjson.dumps(each, option=LINE) for each in fastavro.reader(source))


def message_class(path):
    files = descriptor_pb2.FileDescriptorSet.FromString(Path(path).read_bytes()).file
    return message_factory.GetMessages(files)[f"{files[-1].package}.{files[-1].message_type[0].name}"]


def to_protobuf(path):
    message = message_class(path)

    def convert(source, output):
        for line in source:
            proto.serialize_length_prefixed(json_format.ParseDict(orjson.loads(line), message()), output)

    return convert


def from_protobuf(path):
    message = message_class(path)

    def convert(source, output):
        while (parsed := proto.parse_length_prefixed(message, source)) is not None:
            output.write(orjson.dumps(json_format.MessageToDict(parsed), option=LINE))

    return convert


def write_bookings(path, folder):
    schema = avro_schema(path)

    def write(source, _output):
        writers = {}
        for line in source:
            booking = orjson.loads(line)
            day = booking["check_in"] = date.fromisoformat(booking["check_in"])
            booking["amount"] = Decimal(booking["amount"])
            booking["created_at"] = datetime.fromisoformat(booking["created_at"])
            writer = writers.get((day.year, day.month))
            if writer is None:
                partition = f"{folder}/year={day.year}/month={day.month}"
                os.makedirs(partition, exist_ok=True)
                file = open(f"{partition}/part.avro", "wb")
                writer = writers[day.year, day.month] = fastavro.write.Writer(file, schema, **BLOCKS)
            writer.write(booking)
        for writer in writers.values():
            writer.flush()

    return write


def scan_bookings(_path, folder, min_guests):
    least = int(min_guests)

    def scan(_source, output):
        for path in sorted(glob.glob(folder + "/year=*/month=*/*.avro")):
            year, month = map(int, re.search(r"year=(\d+)/month=(\d+)", path).groups())
            for booking in fastavro.reader(open(path, "rb", buffering=1 << 20)):
                if booking["guests"] >= least:
                    booking["year"], booking["month"] = year, month
                    output.write(orjson.dumps(booking, default=str, option=LINE))

    return scan


@functools.cache
def job(route, *arguments):
    return globals()[route](*arguments)


for order in sys.stdin:
    times, output_path, route, schema_path, input_path, *rest = order.rstrip("\n").split("\t")
    run, data = job(route, schema_path, *rest), Path(input_path).read_bytes()
    start = time.perf_counter()
    for _ in range(int(times)):
        run(io.BytesIO(data), result := io.BytesIO())
    seconds = time.perf_counter() - start
    Path(output_path).write_bytes(result.getvalue())
    print(seconds, flush=True)
