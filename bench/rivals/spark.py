# Writes and scans bookings with Spark. For each input it gives the seconds of the write and of each scan.
import time

from pyspark.sql import functions as F

runs, least_guests = json.load(sys.stdin)
spark.stop()
spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").config("spark.sql.session.timeZone", "UTC").getOrCreate()
COLUMNS = "booking_id BIGINT, check_in DATE, amount DECIMAL(10,2), guests INT, created_at TIMESTAMP"


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def write(source, out):
    frame = spark.read.schema(COLUMNS).json(source).withColumn("year", F.year("check_in")).withColumn("month", F.month("check_in"))
    frame.write.format(AVRO).partitionBy("year", "month").save(f"{out}/bookings")


def scan(out, least):
    frame = spark.read.format(AVRO).load(f"{out}/bookings")
    (frame.where(f"guests >= {least}") if least > 1 else frame).write.json(f"{out}/{least}")


print(json.dumps([[timed(write, source, out)] + [timed(scan, out, least) for least in least_guests] for source, out in runs]))
