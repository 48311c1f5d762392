"""Converts an Avro file to Parquet with snappy, or checks that Parquet files hold the same values."""
import sys


def polars(source, target):
    import polars

    polars.read_avro(source).write_parquet(target, compression="snappy")


def fastavro(source, target):
    from itertools import batched

    import fastavro
    import pyarrow
    import pyarrow.parquet

    def arrow_type(avro):
        if isinstance(avro, list):
            return arrow_type(avro[1])
        if isinstance(avro, str):
            return pyarrow.type_for_alias({"int": "int32", "long": "int64", "boolean": "bool"}.get(avro, avro))
        match avro["type"]:
            case "record":
                return pyarrow.struct([(field["name"], arrow_type(field["type"])) for field in avro["fields"]])
            case "array":
                return pyarrow.list_(arrow_type(avro["items"]))
            case "map":
                return pyarrow.map_(pyarrow.string(), arrow_type(avro["values"]))
            case "enum":
                return pyarrow.string()
        return pyarrow.timestamp("us", "UTC")

    with open(source, "rb") as file:
        records = fastavro.reader(file)
        schema = pyarrow.schema(arrow_type(records.writer_schema))
        with pyarrow.parquet.ParquetWriter(target, schema, compression="snappy") as writer:
            for batch in batched(records, 50_000):
                writer.write_batch(pyarrow.RecordBatch.from_pylist(batch, schema))


def same(first, *others):
    from pyarrow.parquet import read_table

    expected = read_table(first)
    for other in others:
        assert read_table(other).cast(expected.schema).equals(expected), f"{other} differs from {first}"


if __name__ == "__main__":
    {"polars": polars, "fastavro": fastavro, "same": same}[sys.argv[1]](*sys.argv[2:])
