"""Prints the rows of a Parquet file as pyarrow reads them, in serdegate's plain JSON."""
import base64
import json
import math
from datetime import datetime, timedelta

import pyarrow
import pyarrow.parquet
from pyarrow import types

EPOCH = datetime(1970, 1, 1)


def moment(count, unit):
    digits = {"ms": 3, "us": 6, "ns": 9}[unit]
    seconds, fraction = divmod(count, 10**digits)
    return f"{(EPOCH + timedelta(seconds=seconds)).isoformat()}.{fraction:0{digits}}"


def plain(scalar):
    if not scalar.is_valid:
        return None
    kind = scalar.type
    if types.is_struct(kind):
        return {name: plain(scalar[name]) for name in kind.names}
    if types.is_map(kind):
        return {entry[0].as_py(): plain(entry[1]) for entry in scalar.values}
    if types.is_list(kind):
        return [plain(item) for item in scalar.values]
    if types.is_timestamp(kind):
        return moment(scalar.value, kind.unit) + ("Z" if kind.tz else "")
    if types.is_time(kind):
        return moment(scalar.value, kind.unit).split("T")[1]
    value = scalar.as_py()
    if types.is_floating(kind) and not math.isfinite(value):
        return json.dumps(value)
    if types.is_decimal(kind):
        return format(value, "f")
    if types.is_date(kind):
        return value.isoformat()
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def print_rows(path):
    table = pyarrow.parquet.read_table(path)
    table.validate(full=True)
    for row in table.to_struct_array():
        print(json.dumps(plain(row)))
