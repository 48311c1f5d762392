import { readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { findOnPath, installConda, installDebian, run } from './install.js';

/** The short name `avro` is registered by a jar that pyspark leaves out; the class itself is there. */
const AVRO_FORMAT = 'org.apache.spark.sql.avro.AvroFileFormat';

const PRELUDE = `
import json, sys
from pyspark.sql import SparkSession
AVRO = "${AVRO_FORMAT}"
spark = (SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
    .config("spark.sql.shuffle.partitions", "1").config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.warehouse.dir", __import__("tempfile").gettempdir()).getOrCreate())
spark.sparkContext.setLogLevel("ERROR")
`;

async function sparkInstall(): Promise<{ python: string; home: string }> {
  const python =
    process.env.INTEROP_SPARK_PYTHON ??
    join(await installConda('spark', ['python=3.12', 'pyspark=4.1.2']), 'bin/python');
  const origin = await run(python, ['-c', 'import importlib.util as u; print(u.find_spec("pyspark").origin)']);
  return { python, home: dirname(origin.trim()) };
}

/** A Java 17 or later with a compiler, so that it runs a `.java` file as it is. */
export async function javaPath(): Promise<string> {
  if (!(await findOnPath('javac'))) await installDebian('default-jdk-headless');
  return 'java';
}

/**
 * Runs PySpark source with `spark`, `AVRO` (the format's name), `json` and `sys` in scope and `input` as JSON on
 * standard input, and parses the last line that it prints as JSON. Spark takes long to start: do much in one call.
 */
export async function runSpark<Result>(script: string, input: unknown = null): Promise<Result> {
  await javaPath();
  const { python, home } = await sparkInstall();
  const env = {
    SPARK_HOME: home,
    PYSPARK_PYTHON: python,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: 'localhost',
    PYTHONUTF8: '1',
    TZ: 'UTC',
  };
  return parseLastLine(await run(python, ['-c', PRELUDE + script], { input: JSON.stringify(input), env }));
}

/** Spark's jars, which hold Java Avro, its compression codecs and Jackson. */
export async function javaAvroClassPath(): Promise<string> {
  const jars = join((await sparkInstall()).home, 'jars');
  const wanted =
    /^(avro-1|jackson-(core|databind|annotations)-2|slf4j-api|commons-(compress|io|lang3)|snappy-java|zstd-jni|xz-)/;
  return readdirSync(jars)
    .filter((name) => wanted.test(name))
    .map((name) => join(jars, name))
    .join(delimiter);
}

/** Runs a `.java` file against Java Avro, with `input` as JSON on standard input; parses its last line as JSON. */
export async function runJava<Result>(file: string, input: unknown = null): Promise<Result> {
  const command = ['-Dfile.encoding=UTF-8', '-cp', await javaAvroClassPath(), file];
  return parseLastLine(await run(await javaPath(), command, { input: JSON.stringify(input) }));
}

function parseLastLine<Result>(output: string): Result {
  return JSON.parse(output.trim().split('\n').at(-1) || 'null');
}
