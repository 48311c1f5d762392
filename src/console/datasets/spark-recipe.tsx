import type { VNode } from 'preact';
import { Code } from '../widgets.js';

interface SparkDataset {
  name: string;
  location: string;
  sparkDdl?: string;
  sparkOptions: { avroSchema?: string };
  sparkNeedsCompaction: boolean;
}

/** The PySpark code that reads a dataset's files as they are now. A JSON string is a Python string too. */
export function SparkRecipe({ dataset }: { dataset: SparkDataset }): VNode {
  const { name, sparkDdl, sparkOptions, sparkNeedsCompaction } = dataset;
  if (sparkNeedsCompaction) {
    return (
      <>
        <p class="notice warn">
          Spark would misread these files, whatever its options, because their schemas differ. Compaction rewrites them
          in one schema:
        </p>
        <Code text={`curl -X POST ${location.origin}/v1/datasets/${encodeURIComponent(name)}/compact`} />
      </>
    );
  }
  const calls = [
    `.schema(${JSON.stringify(sparkDdl)})`,
    ...Object.entries(sparkOptions).map(([option, value]) => `.option("${option}", ${JSON.stringify(value)})`),
    `.load(${JSON.stringify(dataset.location)})`,
  ];
  return <Code text={`(spark.read.format("avro")\n  ${calls.join('\n  ')})`} />;
}
