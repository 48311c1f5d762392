// Generated from serdegate.json by `npm run generate`.

export interface paths {
    "/v1/to_avro": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Encode records as Avro
         * @description Name the schema with `subject`, `id` or `schema`. A registered one gives Confluent framing. The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. `dataset` also needs the `write` scope.
         *
         *     Scope: `read`.
         */
        post: operations["toAvro"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/to_protobuf": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Encode records as Protobuf
         * @description Name the schema with `subject`, `id`, `schema` or a full `message` name. The JSON is ProtoJSON. The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. `dataset` also needs the `write` scope.
         *
         *     Scope: `read`.
         */
        post: operations["toProtobuf"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/from_avro": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Decode Avro to JSON
         * @description A Confluent message, a single-object message or a container file names its own schema. Raw Avro needs `framing=raw` and a schema. The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. `dataset` also needs the `write` scope.
         *
         *     Scope: `read`.
         */
        post: operations["fromAvro"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/from_protobuf": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Decode Protobuf to JSON
         * @description A Confluent message names its own schema and message. A raw one needs them named. The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. `dataset` also needs the `write` scope.
         *
         *     Scope: `read`.
         */
        post: operations["fromProtobuf"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/convert": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Convert between any two formats
         * @description Avro and Protobuf convert into each other directly, by the mapped schema or one that you name. The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. `dataset` also needs the `write` scope.
         *
         *     Scope: `read`.
         */
        post: operations["convert"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/explain": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Explain a message byte by byte
         * @description Takes any input of a conversion, and says what each byte of its first records means. Bad data is no error here: its section has the parts that were read, and the problem.
         *
         *     Scope: `read`.
         */
        post: operations["explain"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/infer": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Infer a schema from JSON or CSV
         * @description Reads all of the body for an Avro schema that holds its values exactly. Nothing is registered.
         *
         *     Scope: `read`.
         */
        post: operations["inferSchema"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sample": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Make up a record for a schema
         * @description It converts under that schema. Optional fields are filled in, and recursion is cut short.
         *
         *     Scope: `read`.
         */
        get: operations["sampleRecord"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the datasets
         * @description Those that the caller may read, by name.
         *
         *     Scope: `read`.
         */
        get: operations["listDatasets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Describe a dataset
         * @description Its schema, partitions, files and counts at one instant, and the DDL that reads it in Spark.
         *
         *     Scope: `read`.
         */
        get: operations["describeDataset"];
        /**
         * Declare a dataset
         * @description Give `subject` or `schema`. Repeating a declaration changes nothing, and another one is a conflict.
         *
         *     Scope: `write`.
         */
        put: operations["declareDataset"];
        post?: never;
        /**
         * Delete a dataset
         * @description Removes its records, dead letters and idempotency keys. Files that are not Avro stay.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteDataset"];
        options?: never;
        head?: never;
        /**
         * Change a declaration
         * @description Members that are left out stay as they are, and null removes one. Retention also covers what is stored.
         *
         *     Scope: `admin`.
         */
        patch: operations["changeDataset"];
        trace?: never;
    };
    "/v1/datasets/{name}/records": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read records
         * @description Streams the records that the dataset holds now, pending ones included. A failure after the first byte breaks the connection, so a reply that ends normally is whole.
         *
         *     Scope: `read`.
         */
        get: operations["readRecords"];
        put?: never;
        /**
         * Write records
         * @description Takes any input of a conversion, all or nothing, and replies once it is durable. `saveMode` defaults to `append`. A write to a name that is not declared declares it from these parameters.
         *
         *     Scope: `write`.
         */
        post: operations["writeRecords"];
        /**
         * Delete the records that match
         * @description The filter is required. One commit removes the matching records, sealed or pending, and the dead letters that match. Writes that arrive meanwhile stay.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteRecords"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/expire": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Apply the retention now
         * @description Removes the records and dead letters that are older than `retain`, as upkeep does by itself.
         *
         *     Scope: `admin`.
         */
        post: operations["expireRecords"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/flush": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Seal all pending records
         * @description Afterwards the folder holds every record that was acknowledged before the call.
         *
         *     Scope: `write`.
         */
        post: operations["flushDataset"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/compact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Merge small files
         * @description Merges the files of each partition and schema, up to `sealBytes`. A reader that tracks file names, such as Auto Loader, takes the merged files for new data.
         *
         *     Scope: `admin`.
         */
        post: operations["compactDataset"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/verify": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * List what is damaged
         * @description Reads every file, pending record and dead letter, checks their sizes, counts and checksums, and changes nothing.
         *
         *     Scope: `read`.
         */
        post: operations["verifyDataset"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/dead-letters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read the rejected payloads
         * @description One a line, oldest first, each with its origin, its reason and its bytes in base64.
         *
         *     Scope: `read`.
         */
        get: operations["readDeadLetters"];
        put?: never;
        post?: never;
        /**
         * Delete the rejected payloads
         * @description All of them, or those that a read with the same filter shows. The records stay.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteDeadLetters"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/dead-letters/reading": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Say how a rejected payload was read
         * @description With these options, and under this header, a conversion or an explanation reads it in the same way.
         *
         *     Scope: `read`.
         */
        get: operations["describeReading"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/datasets/{name}/dead-letters/replay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Write the rejected payloads again
         * @description With their metadata, by the subject's latest version. Each that is written leaves the dead letters in the same commit, and the others stay.
         *
         *     Scope: `admin`.
         */
        post: operations["replayDeadLetters"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/backup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Back up the catalog and the files
         * @description A tar of one instant, while writes go on. Unpacked into an empty folder, it is a data folder. It needs a SQLite catalog. A failure after the first byte breaks the connection.
         *
         *     Scope: `admin`.
         */
        get: operations["backUp"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sql": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Run SQL
         * @description Tables are the datasets that the caller may read, all at one instant, pending records included. `CREATE TABLE` needs the write scope over its name. A failure after the first byte breaks the connection, so a reply that ends normally is whole.
         *
         *     Scope: `read`.
         */
        post: operations["runSql"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/streams": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List streams
         * @description Counts are those of the process that answers, and only rise: a rate is the difference of two.
         *
         *     Scope: `read`.
         */
        get: operations["listStreams"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/streams/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Show a stream
         * @description Its state, its lag and its counts.
         *
         *     Scope: `read`.
         */
        get: operations["getStream"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/streams/{name}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Pause a stream
         * @description Stores what was fetched, and takes no more. The pause holds on every replica, and across restarts.
         *
         *     Scope: `admin`.
         */
        post: operations["pauseStream"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/streams/{name}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume a stream
         * @description Ends a pause, and starts a stream again that has failed.
         *
         *     Scope: `admin`.
         */
        post: operations["resumeStream"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/topics/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Publish records to Kafka or Pub/Sub
         * @description Makes one message of each record, and replies once the broker has acknowledged them all. If one record is bad, none is sent.
         *
         *     Scope: `write`.
         */
        post: operations["publish"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check that the process is alive
         * @description For a liveness probe. It depends on nothing outside the process.
         */
        get: operations["getHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check that the gateway can serve
         * @description For a readiness probe. It fails while the catalog or the file store does, and during shutdown.
         */
        get: operations["getReadiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Scrape the metrics
         * @description Requests, records, bytes, latency, pending data and the process's own figures, for Prometheus.
         *
         *     Scope: `read`.
         */
        get: operations["getMetrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/topics/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Produce to a topic (v2)
         * @description The content type gives the format of the keys and values. If one record is bad, none is sent.
         *
         *     Scope: `write`.
         */
        post: operations["produceV2"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/topics/{name}/partitions/{partition}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Produce to a partition (v2)
         * @description The content type gives the format of the keys and values. If one record is bad, none is sent.
         *
         *     Scope: `write`.
         */
        post: operations["produceToPartitionV2"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v3/clusters/{cluster}/topics/{name}/records": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Produce records one after another (v3)
         * @description Records may follow each other in one request. Each gets a report, in order, while the request goes on.
         *
         *     Scope: `write`.
         */
        post: operations["produceV3"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v3/clusters/{cluster}/topics/{name}/records:batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Produce a batch of records (v3)
         * @description Takes up to ten records, each with an `id` that its report repeats.
         *
         *     Scope: `write`.
         */
        post: operations["produceBatchV3"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the subjects
         * @description List the subjects.
         *
         *     Scope: `read`.
         */
        get: operations["listSubjects"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects/{subject}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List a subject's versions
         * @description List a subject's versions.
         *
         *     Scope: `read`.
         */
        get: operations["listVersions"];
        put?: never;
        /**
         * Register a schema
         * @description Adds a version, if the compatibility level allows it. A schema that the subject already has is returned as it is.
         *
         *     Scope: `write`.
         */
        post: operations["registerSchema"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects/{subject}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Find the version of a subject that is this schema
         * @description Find the version of a subject that is this schema.
         *
         *     Scope: `read`.
         */
        post: operations["findSchema"];
        /**
         * Delete a subject
         * @description Soft-deletes every version, whose ids still resolve. With `permanent` it removes them for good.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteSubject"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects/{subject}/versions/{version}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a version
         * @description Get a version.
         *
         *     Scope: `read`.
         */
        get: operations["getVersion"];
        put?: never;
        post?: never;
        /**
         * Delete a version
         * @description Soft-deletes a version, whose id still resolves. With `permanent` it removes it for good.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteVersion"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects/{subject}/versions/{version}/schema": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a version's schema text
         * @description Get a version's schema text.
         *
         *     Scope: `read`.
         */
        get: operations["getVersionText"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects/{subject}/versions/{version}/referencedby": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the ids of the schemas that refer to a version
         * @description List the ids of the schemas that refer to a version.
         *
         *     Scope: `read`.
         */
        get: operations["listReferrers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subjects/{subject}/metadata": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the newest version with these metadata properties
         * @description Get the newest version with these metadata properties.
         *
         *     Scope: `read`.
         */
        get: operations["findVersionByMetadata"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/compatibility/subjects/{subject}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Check a schema against the versions that the level selects
         * @description Check a schema against the versions that the level selects.
         *
         *     Scope: `read`.
         */
        post: operations["checkCompatibility"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/compatibility/subjects/{subject}/versions/{version}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Check a schema against one version
         * @description Check a schema against one version.
         *
         *     Scope: `read`.
         */
        post: operations["checkCompatibilityWithVersion"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/types": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the schema types
         * @description List the schema types.
         *
         *     Scope: `read`.
         */
        get: operations["listSchemaTypes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List versions with their schemas
         * @description Lists versions with their schemas, 1000 at a time by default.
         *
         *     Scope: `read`.
         */
        get: operations["listSchemas"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/ids/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a schema by its id
         * @description Get a schema by its id.
         *
         *     Scope: `read`.
         */
        get: operations["getSchemaById"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/ids/{id}/schema": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a schema's text by its id
         * @description Get a schema's text by its id.
         *
         *     Scope: `read`.
         */
        get: operations["getSchemaTextById"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/ids/{id}/subjects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the subjects that hold a schema
         * @description List the subjects that hold a schema.
         *
         *     Scope: `read`.
         */
        get: operations["listSubjectsOfSchema"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/ids/{id}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the versions that hold a schema
         * @description List the versions that hold a schema.
         *
         *     Scope: `read`.
         */
        get: operations["listVersionsOfSchema"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/guids/{guid}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a schema by its guid
         * @description Get a schema by its guid.
         *
         *     Scope: `read`.
         */
        get: operations["getSchemaByGuid"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/schemas/guids/{guid}/ids": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the ids that a guid has in each context
         * @description List the ids that a guid has in each context.
         *
         *     Scope: `read`.
         */
        get: operations["listIdsOfGuid"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/config": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the registry's config
         * @description Get the registry's config.
         *
         *     Scope: `read`.
         */
        get: operations["getConfig"];
        /**
         * Change the registry's config
         * @description Sets the fields that are sent, and keeps the others.
         *
         *     Scope: `admin`.
         */
        put: operations["updateConfig"];
        post?: never;
        /**
         * Remove the registry's config
         * @description Remove the registry's config.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteConfig"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/mode": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the registry's mode
         * @description Get the registry's mode.
         *
         *     Scope: `read`.
         */
        get: operations["getMode"];
        /**
         * Set the registry's mode
         * @description Set the registry's mode.
         *
         *     Scope: `admin`.
         */
        put: operations["setMode"];
        post?: never;
        /**
         * Remove the registry's mode
         * @description Remove the registry's mode.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteMode"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/config/{subject}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the subject's config
         * @description Get the subject's config.
         *
         *     Scope: `read`.
         */
        get: operations["getSubjectConfig"];
        /**
         * Change the subject's config
         * @description Sets the fields that are sent, and keeps the others.
         *
         *     Scope: `admin`.
         */
        put: operations["updateSubjectConfig"];
        post?: never;
        /**
         * Remove the subject's config
         * @description Remove the subject's config.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteSubjectConfig"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/mode/{subject}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the subject's mode
         * @description Get the subject's mode.
         *
         *     Scope: `read`.
         */
        get: operations["getSubjectMode"];
        /**
         * Set the subject's mode
         * @description Set the subject's mode.
         *
         *     Scope: `admin`.
         */
        put: operations["setSubjectMode"];
        post?: never;
        /**
         * Remove the subject's mode
         * @description Remove the subject's mode.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteSubjectMode"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Answer with an empty object
         * @description Answer with an empty object.
         *
         *     Scope: `read`.
         */
        get: operations["pingRegistry"];
        put?: never;
        /**
         * Answer with an empty object
         * @description Answer with an empty object.
         *
         *     Scope: `read`.
         */
        post: operations["pingRegistryByPost"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/contexts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the contexts
         * @description List the contexts.
         *
         *     Scope: `read`.
         */
        get: operations["listContexts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/contexts/{context}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Delete an empty context
         * @description Delete an empty context.
         *
         *     Scope: `admin`.
         */
        delete: operations["deleteContext"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/associations/resources/{namespace}/{resource}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List a topic's associations
         * @description The embedded registry has none, so serializers name subjects after their topics.
         *
         *     Scope: `read`.
         */
        get: operations["listAssociations"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/metadata/id": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the registry's cluster names
         * @description Get the registry's cluster names.
         *
         *     Scope: `read`.
         */
        get: operations["getRegistryId"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/metadata/version": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the registry's version
         * @description Get the registry's version.
         *
         *     Scope: `read`.
         */
        get: operations["getRegistryVersion"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * Problem
         * @description An error, as RFC 9457 lays it out.
         */
        Problem: {
            /**
             * @description A stable name for the kind of error.
             * @enum {unknown}
             */
            code: "invalid_option" | "missing_driver" | "invalid_query" | "data_dir_in_use" | "catalog_too_new" | "malformed_request" | "malformed_json" | "malformed_csv" | "malformed_binary" | "truncated_input" | "trailing_bytes" | "bad_framing" | "type_mismatch" | "invalid_value" | "ambiguous_value" | "missing_field" | "unknown_field" | "duplicate_field" | "invalid_schema" | "schema_mismatch" | "unsupported_rules" | "unauthenticated" | "forbidden" | "route_not_found" | "subject_not_found" | "version_not_found" | "schema_not_found" | "message_not_found" | "dataset_not_found" | "file_not_found" | "stream_not_found" | "topic_not_found" | "request_timeout" | "cancelled" | "incompatible_schema" | "registry_refused" | "dataset_conflict" | "dataset_exists" | "idempotency_conflict" | "store_mismatch" | "broker_refused" | "data_loss" | "file_changed" | "precondition_failed" | "limit_exceeded" | "overloaded" | "registry_unavailable" | "broker_unavailable" | "auth_unavailable" | "shutting_down" | "storage_unavailable" | "backlog_full" | "internal";
            /** @description What was expected, what came, and the likely cure. */
            detail: string;
            /** @description Index of the record in its batch, from 0. */
            record?: number;
            /**
             * @description Path of the field.
             * @example guests[2].age
             */
            path?: string;
            /** @description Byte offset in the body. */
            offset?: number;
            /** @description The name of the HTTP status. */
            title: string;
            /** @description The HTTP status. */
            status: number;
        };
        /** ExplainedPart */
        ExplainedPart: {
            /** @description A field, an `[index]`, a `["key"]` or a part of the framing. */
            name: string;
            /** @description How many parts enclose it. */
            depth: number;
            /**
             * @description `unknown` is what the schema lacks.
             * @enum {unknown}
             */
            role: "framing" | "field" | "unknown";
            /** @description Its type in a few words. For a union, that of the branch. */
            type: string;
            /** @description Its first byte. */
            start: number;
            /** @description The bytes before this are its tag, key, branch or length. */
            valueStart: number;
            /** @description The byte after its last. */
            end: number;
            /** @description As JSON text, so that 64-bit numbers stay exact; cut with `…` when long. Binary framing is in hex. */
            value?: string;
            /** @description What the bytes around the value say. */
            note?: string;
            /** @description Reading stopped inside it. */
            isUnfinished?: boolean;
        };
        /** ExplainedProblem */
        ExplainedProblem: {
            /**
             * @description A stable name for the kind of error.
             * @enum {unknown}
             */
            code: "invalid_option" | "missing_driver" | "invalid_query" | "data_dir_in_use" | "catalog_too_new" | "malformed_request" | "malformed_json" | "malformed_csv" | "malformed_binary" | "truncated_input" | "trailing_bytes" | "bad_framing" | "type_mismatch" | "invalid_value" | "ambiguous_value" | "missing_field" | "unknown_field" | "duplicate_field" | "invalid_schema" | "schema_mismatch" | "unsupported_rules" | "unauthenticated" | "forbidden" | "route_not_found" | "subject_not_found" | "version_not_found" | "schema_not_found" | "message_not_found" | "dataset_not_found" | "file_not_found" | "stream_not_found" | "topic_not_found" | "request_timeout" | "cancelled" | "incompatible_schema" | "registry_refused" | "dataset_conflict" | "dataset_exists" | "idempotency_conflict" | "store_mismatch" | "broker_refused" | "data_loss" | "file_changed" | "precondition_failed" | "limit_exceeded" | "overloaded" | "registry_unavailable" | "broker_unavailable" | "auth_unavailable" | "shutting_down" | "storage_unavailable" | "backlog_full" | "internal";
            /** @description What was expected, what came, and the likely cure. */
            detail: string;
            /** @description Index of the record in its batch, from 0. */
            record?: number;
            /**
             * @description Path of the field.
             * @example guests[2].age
             */
            path?: string;
            /** @description The failing byte, within the section's bytes. */
            offset?: number;
        };
        /** ExplainedSection */
        ExplainedSection: {
            /**
             * @description `file` is the input's start, such as a container's header.
             * @enum {unknown}
             */
            kind: "file" | "record";
            /** @description A record's place in the input, from 0. */
            record?: number;
            /** @description In base64. A record has its framing, and is decoded and decompressed. */
            bytes: string;
            /**
             * @description A good row of CSV shows as the JSON that it becomes.
             * @enum {unknown}
             */
            format?: "json" | "avro" | "protobuf" | "csv";
            /**
             * @description The language of its schema.
             * @enum {unknown}
             */
            schemaFormat?: "avro" | "protobuf" | "json";
            /** @enum {unknown} */
            framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
            /** @description The id of the registered schema. */
            schemaId?: number;
            /** @description The full name of the record or message. */
            typeName?: string;
            /** @description In the order of the bytes, each before those within it. */
            parts: components["schemas"]["ExplainedPart"][];
            /** @description There are more than the 2,000 parts that are given. */
            isCut: boolean;
            /** @description The whole record as JSON text. */
            json?: string;
            problem?: components["schemas"]["ExplainedProblem"];
        };
        /** Explanation */
        Explanation: {
            /** @description In the order of the input. */
            sections: components["schemas"]["ExplainedSection"][];
            /** @description Further records follow. */
            hasMore: boolean;
        };
        /** DatasetSummary */
        DatasetSummary: {
            /** @description The dataset's name, which is also its folder's. */
            name: string;
            /** @description The subject of the registered schema. */
            subject?: string;
            /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
            message?: string;
            /** @description Fields, or year(), month(), day(), hour() and date() of one, each with an optional AS name. */
            partitionBy: string[];
            /**
             * @description The compression of the files. Default: snappy.
             * @enum {string}
             */
            compression: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
            /** @description The name of the files' root record. Default: the schema's own. */
            recordName?: string;
            /** @description The namespace of that record. Default: the schema's own. */
            recordNamespace?: string;
            /** @description Whether a field that names a folder stays in the files too. Default: true. */
            keepPartitionColumns: boolean;
            /** @description The zone of partition dates, and of instants typed without an offset. Default: UTC. */
            timeZone?: string;
            /** @description Paths of fields that are never stored. */
            drop?: string[];
            /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
            hash?: string[];
            /** @description A filter. Records that fail it are counted as skipped, and not stored. */
            where?: string;
            /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
            deadLetterPayloads?: boolean;
            /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
            retain?: string;
            /** @description The date or timestamp column that retain counts from. Nulls stay. */
            retainBy?: string;
            /** @description Not yet sealed. */
            pendingBytes: number;
        };
        /** SparkOptions */
        SparkOptions: {
            /** @description Follows renamed and widened columns. Absent where it is not needed, or would misread values. */
            avroSchema?: string;
        };
        /** Partition */
        Partition: {
            /** @description Its folder. */
            path: string;
            /** @description Its files. */
            files: number;
            /** @description Records, sealed and pending. Those in files that others wrote are not counted. */
            records: number;
            /** @description Records that are durable in the catalog, but in no file yet. */
            pendingRecords: number;
            /** @description The size of the files. */
            bytes: number;
        };
        /** DataFile */
        DataFile: {
            /** @description From the dataset's folder. */
            path: string;
            /** @description Its size. */
            bytes: number;
            /** @description Absent for a file that others wrote. */
            records?: number;
        };
        /** Dataset */
        Dataset: {
            /** @description The dataset's name, which is also its folder's. */
            name: string;
            /** @description The subject of the registered schema. */
            subject?: string;
            /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
            message?: string;
            /** @description Fields, or year(), month(), day(), hour() and date() of one, each with an optional AS name. */
            partitionBy: string[];
            /**
             * @description The compression of the files. Default: snappy.
             * @enum {string}
             */
            compression: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
            /** @description The name of the files' root record. Default: the schema's own. */
            recordName?: string;
            /** @description The namespace of that record. Default: the schema's own. */
            recordNamespace?: string;
            /** @description Whether a field that names a folder stays in the files too. Default: true. */
            keepPartitionColumns: boolean;
            /** @description The zone of partition dates, and of instants typed without an offset. Default: UTC. */
            timeZone?: string;
            /** @description Paths of fields that are never stored. */
            drop?: string[];
            /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
            hash?: string[];
            /** @description A filter. Records that fail it are counted as skipped, and not stored. */
            where?: string;
            /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
            deadLetterPayloads?: boolean;
            /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
            retain?: string;
            /** @description The date or timestamp column that retain counts from. Nulls stay. */
            retainBy?: string;
            /** @description Changes with its records and its declaration. Give it as `If-Match` to a write. */
            etag: string;
            /** @description Its folder, or its s3:// URL. */
            location: string;
            /** @description The Avro schema that reads all its records. */
            schema: Record<string, unknown>;
            /** @description The schema to give Spark, partition columns included. Absent if Spark cannot read it. */
            sparkDdl?: string;
            sparkOptions: components["schemas"]["SparkOptions"];
            /** @description Whether Spark misreads the files, by any options, until `compact` has rewritten them. */
            sparkNeedsCompaction: boolean;
            /** @description Records, sealed and pending. Those in files that others wrote are not counted. */
            records: number;
            /** @description Records that are durable in the catalog, but in no file yet. */
            pendingRecords: number;
            /** @description The size of the files. */
            bytes: number;
            /** @description Rejected payloads that it keeps. */
            deadLetters: number;
            /** @description Its partitions, by path. */
            partitions: components["schemas"]["Partition"][];
            /** @description Its files, by path. */
            files: components["schemas"]["DataFile"][];
        };
        /** DatasetDeclaration */
        DatasetDeclaration: {
            /** @description The subject of the registered schema. */
            subject?: string;
            /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
            message?: string;
            /** @description Fields, or year(), month(), day(), hour() and date() of one, each with an optional AS name. */
            partitionBy?: string[];
            /**
             * @description The compression of the files. Default: snappy.
             * @enum {string}
             */
            compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
            /** @description The name of the files' root record. Default: the schema's own. */
            recordName?: string;
            /** @description The namespace of that record. Default: the schema's own. */
            recordNamespace?: string;
            /** @description Whether a field that names a folder stays in the files too. Default: true. */
            keepPartitionColumns?: boolean;
            /** @description The zone of partition dates, and of instants typed without an offset. Default: UTC. */
            timeZone?: string;
            /** @description Paths of fields that are never stored. */
            drop?: string[];
            /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
            hash?: string[];
            /** @description A filter. Records that fail it are counted as skipped, and not stored. */
            where?: string;
            /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
            deadLetterPayloads?: boolean;
            /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
            retain?: string;
            /** @description The date or timestamp column that retain counts from. Nulls stay. */
            retainBy?: string;
            /** @description The text of an Avro or Protobuf schema, or an Avro schema as JSON. */
            schema?: unknown;
        };
        /** DatasetChanges */
        DatasetChanges: {
            /** @description Paths of fields that are never stored. */
            drop?: string[] | null;
            /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
            hash?: string[] | null;
            /** @description A filter. Records that fail it are counted as skipped, and not stored. */
            where?: string | null;
            /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
            deadLetterPayloads?: boolean | null;
            /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
            retain?: string | null;
            /** @description The date or timestamp column that retain counts from. Nulls stay. */
            retainBy?: string | null;
        };
        /** WriteResult */
        WriteResult: {
            /** @description Records that were stored. */
            written: number;
            /** @description Records that became dead letters, under `mode=PERMISSIVE`. */
            rejected: number;
            /** @description Records that failed `where`, if the dataset has one. */
            skipped?: number;
            /** @description Stored records whose payload is kept in `_rescued_data`, if any. */
            rescued?: number;
            /** @description Stored records in which a value lost something, if any. */
            lossy?: number;
        };
        /** DeleteResult */
        DeleteResult: {
            /** @description Records, or dead letters where those were asked for. */
            deleted: number;
            /** @description Dead letters that went with the records, if any. */
            deletedDeadLetters?: number;
            /** @description Records in `_set_aside/`, if any. */
            deletedSetAside?: number;
            /** @description Records that stay because the filter could not be tested against their `_extra` or `_rescued_data`, if any. */
            unreadableRecords?: number;
            /** @description Dead letters that stay because the filter could not be tested against them, if any. */
            unreadableDeadLetters?: number;
            /** @description Files in `_set_aside/damaged/` that stay for the same reason, if any. */
            unreadableFiles?: number;
        };
        /** FlushResult */
        FlushResult: {
            /** @description New files. */
            files: number;
            /** @description Records in them. */
            records: number;
        };
        /** CompactResult */
        CompactResult: {
            /** @description Before. */
            filesBefore: number;
            /** @description After. */
            filesAfter: number;
        };
        /** DamagedFile */
        DamagedFile: {
            /** @description From the dataset's folder. Pending records appear as `pending-….avro` in their partition. */
            file: string;
            /** @description The byte at which the first damage was found. */
            offset: number;
            /** @description What is wrong with the file. */
            reason: string;
        };
        /** VerifyResult */
        VerifyResult: {
            /** @description Files that were checked, the damaged among them. */
            files: number;
            /** @description Records and dead letters in the files that are whole. */
            records: number;
            /** @description The files that are damaged or gone. */
            damaged: components["schemas"]["DamagedFile"][];
        };
        /** Reading */
        Reading: {
            /** @description Input options of a conversion. */
            options: {
                [key: string]: string;
            };
            /** @description The line that stood above a row of CSV. */
            header?: string;
        };
        /** ReplayResult */
        ReplayResult: {
            /** @description Dead letters that became records. */
            written: number;
            /** @description Dead letters that stay. */
            rejected: number;
            /** @description Dead letters that fail the dataset's `where`, if any. They are removed. */
            skipped?: number;
            /** @description Dead letters that an earlier deletion by filter covers, if any. They are removed. */
            erased?: number;
        };
        /** SqlRequest */
        SqlRequest: {
            /** @description One SELECT in DuckDB's dialect, or CREATE TABLE name USING AVRO AS SELECT … */
            query: string;
            /**
             * @description The format of the output: lines of JSON (default), CSV, an Avro container file, a Parquet file, or Protobuf messages each after its length.
             * @enum {string}
             */
            to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
            /**
             * @description The JSON of Avro records: plain (default), or the specification's JSON encoding.
             * @enum {string}
             */
            json?: "plain" | "avro";
            /**
             * @description How 64-bit integers are printed in JSON. Default: number.
             * @enum {string}
             */
            int64?: "number" | "string";
            /**
             * @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate.
             * @enum {string}
             */
            compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
            /** @description The zone in which instants fall on dates and hours. Default: UTC. */
            timeZone?: string;
        };
        /**
         * StreamError
         * @description What makes it retry, or made it fail.
         */
        StreamError: {
            /**
             * @description A stable name for the kind of error.
             * @enum {unknown}
             */
            code: "invalid_option" | "missing_driver" | "invalid_query" | "data_dir_in_use" | "catalog_too_new" | "malformed_request" | "malformed_json" | "malformed_csv" | "malformed_binary" | "truncated_input" | "trailing_bytes" | "bad_framing" | "type_mismatch" | "invalid_value" | "ambiguous_value" | "missing_field" | "unknown_field" | "duplicate_field" | "invalid_schema" | "schema_mismatch" | "unsupported_rules" | "unauthenticated" | "forbidden" | "route_not_found" | "subject_not_found" | "version_not_found" | "schema_not_found" | "message_not_found" | "dataset_not_found" | "file_not_found" | "stream_not_found" | "topic_not_found" | "request_timeout" | "cancelled" | "incompatible_schema" | "registry_refused" | "dataset_conflict" | "dataset_exists" | "idempotency_conflict" | "store_mismatch" | "broker_refused" | "data_loss" | "file_changed" | "precondition_failed" | "limit_exceeded" | "overloaded" | "registry_unavailable" | "broker_unavailable" | "auth_unavailable" | "shutting_down" | "storage_unavailable" | "backlog_full" | "internal";
            /** @description What was expected, what came, and the likely cure. */
            detail: string;
            /** @description Index of the record in its batch, from 0. */
            record?: number;
            /**
             * @description Path of the field.
             * @example guests[2].age
             */
            path?: string;
            /** @description Byte offset in the body. */
            offset?: number;
        };
        /** StreamPartition */
        StreamPartition: {
            /** @description Its topic. */
            topic: string;
            /** @description Its number. */
            partition: number;
            /** @description The first offset that is not stored. */
            offset: number;
            /** @description Offsets from there to its end, measured every 2 s. */
            lag?: number;
        };
        /** Stream */
        Stream: {
            /** @description Its name in the configuration file. */
            name: string;
            /**
             * @description The kind of its source.
             * @enum {string}
             */
            source: "kafka" | "pubsub" | "files";
            /** @description Its topics, its subscription or its folder. */
            reads: string;
            /** @description The dataset that it fills. */
            dataset: string;
            /**
             * @description It is retrying during an outage, and has failed when only a person can help.
             * @enum {string}
             */
            state: "starting" | "running" | "retrying" | "paused" | "failed" | "stopped";
            error?: components["schemas"]["StreamError"];
            /**
             * Format: date-time
             * @description When this process began to count.
             */
            startedAt: string;
            /**
             * Format: date-time
             * @description When it last stored a batch.
             */
            lastCommitAt?: string;
            /** @description Records stored, tombstones among them since startedAt. */
            records: number;
            /** @description Messages, records and files rejected since startedAt. */
            deadLetters: number;
            /** @description Records that failed where since startedAt. */
            skipped: number;
            /** @description Stored records whose payload is kept in _rescued_data since startedAt. */
            rescued: number;
            /** @description Messages with no value skipped since startedAt. */
            tombstones: number;
            /** @description Redelivered messages skipped since startedAt. */
            duplicates: number;
            /** @description Bytes of payload taken since startedAt. */
            bytes: number;
            /** @description Files, or batches of messages, that were committed since startedAt. */
            batches: number;
            /** @description The files of a folder that are empty, do not match its filter, are not committed by Spark or were left out at its start. It is their number at the last listing, so it can fall. */
            skippedFiles?: number;
            /** @description What waits: offsets in this process's Kafka partitions, Pub/Sub messages that it has pulled, or files. Absent while unknown. Pub/Sub's own backlog shows only in Cloud Monitoring. */
            lag?: number;
            /** @description Kafka: the partitions that this process reads. */
            partitions?: components["schemas"]["StreamPartition"][];
            /** @description Pub/Sub: messages that were pulled and wait for a batch. */
            numRecordsReadyToProcess?: number;
            /** @description Pub/Sub: the bytes of the messages that wait for a batch. */
            sizeOfRecordsReadyToProcess?: number;
            /** @description Pub/Sub: redeliveries that were dropped. */
            numDuplicatesSinceStreamStart?: number;
            /** @description Folder: subfolders that cannot be read, and whose files are not taken. */
            unreadableFolders?: number;
        };
        /** Receipt */
        Receipt: {
            /** @description In Kafka. */
            partition?: number;
            /** @description In Kafka. */
            offset?: number;
            /** @description In Pub/Sub. */
            messageId?: string;
        };
        /** Published */
        Published: {
            /** @description Messages. */
            published: number;
            /** @description Where each record went, in their order. */
            messages: components["schemas"]["Receipt"][];
        };
        /** Health */
        Health: {
            /** @enum {unknown} */
            status: "ok" | "unavailable";
            /** @description The checks that failed. The log says why. */
            failing?: string[];
        };
        /**
         * RegistryError
         * @description An error as Confluent's API lays it out. The code starts with the HTTP status.
         */
        RegistryError: {
            error_code: number;
            message: string;
        };
        /** SchemaReference */
        SchemaReference: {
            /** @description An Avro full name, a Protobuf import path or a JSON Schema `$ref`. */
            name: string;
            subject: string;
            /** @description -1 pins the latest version. */
            version: number;
        };
        /** SchemaMetadata */
        SchemaMetadata: {
            tags?: {
                [key: string]: string[];
            };
            properties?: {
                [key: string]: string;
            };
            sensitive?: string[];
        };
        /**
         * RuleSet
         * @description Stored and returned, but not run: a conversion with a schema that has an enabled rule is refused.
         */
        RuleSet: {
            migrationRules?: {
                name?: string;
                disabled?: boolean;
            }[];
            domainRules?: {
                name?: string;
                disabled?: boolean;
            }[];
            encodingRules?: {
                name?: string;
                disabled?: boolean;
            }[];
        };
        /** RegisteredSchema */
        RegisteredSchema: {
            subject?: string;
            version?: number;
            id?: number;
            guid?: string;
            /** @enum {unknown} */
            schemaType?: "AVRO" | "JSON" | "PROTOBUF";
            /** @description Its text. Protobuf may also be a FileDescriptorProto in base64. */
            schema: string;
            references?: components["schemas"]["SchemaReference"][];
            metadata?: components["schemas"]["SchemaMetadata"];
            ruleSet?: components["schemas"]["RuleSet"];
            /** @description When the version was made, in milliseconds since 1970. */
            ts?: number;
            deleted?: boolean;
            maxId?: number;
        };
        /**
         * SchemaRequest
         * @example {
         *       "schema": "{\"type\":\"record\",\"name\":\"Click\",\"fields\":[{\"name\":\"url\",\"type\":\"string\"}]}"
         *     }
         */
        SchemaRequest: {
            /** @description Its text. Protobuf may also be a FileDescriptorProto in base64. */
            schema?: string;
            references?: components["schemas"]["SchemaReference"][];
            metadata?: components["schemas"]["SchemaMetadata"];
            ruleSet?: components["schemas"]["RuleSet"];
            /** @description `AVRO` (the default), `PROTOBUF` or `JSON`. */
            schemaType?: string;
            /** @description In mode IMPORT, the id to keep. */
            id?: number;
            /** @description In mode IMPORT, the version to keep. */
            version?: number;
            /** @description In mode IMPORT, the guid to keep. */
            guid?: string;
        };
        /** CompatibilityVerdict */
        CompatibilityVerdict: {
            is_compatible: boolean;
            messages?: string[];
        };
        /** RegistryConfig */
        RegistryConfig: {
            /** @enum {unknown} */
            compatibilityLevel?: "NONE" | "BACKWARD" | "BACKWARD_TRANSITIVE" | "FORWARD" | "FORWARD_TRANSITIVE" | "FULL" | "FULL_TRANSITIVE";
            normalize?: boolean;
            /** @description The subject that this one stands for. */
            alias?: string;
            /** @description A metadata property. Only versions that share its value are compared. */
            compatibilityGroup?: string;
            compatibilityPolicy?: string;
            validateFields?: boolean;
            validateRules?: boolean;
            validateNewSchemas?: boolean;
            defaultMetadata?: components["schemas"]["SchemaMetadata"];
            overrideMetadata?: components["schemas"]["SchemaMetadata"];
            defaultRuleSet?: components["schemas"]["RuleSet"];
            overrideRuleSet?: components["schemas"]["RuleSet"];
        };
        /**
         * RegistryConfigUpdate
         * @example {
         *       "compatibility": "FULL"
         *     }
         */
        RegistryConfigUpdate: {
            /** @description One of NONE, BACKWARD, BACKWARD_TRANSITIVE, FORWARD, FORWARD_TRANSITIVE, FULL, FULL_TRANSITIVE. */
            compatibility?: string;
            normalize?: boolean;
            /** @description The subject that this one stands for. */
            alias?: string;
            /** @description A metadata property. Only versions that share its value are compared. */
            compatibilityGroup?: string;
            compatibilityPolicy?: string;
            validateFields?: boolean;
            validateRules?: boolean;
            validateNewSchemas?: boolean;
            defaultMetadata?: components["schemas"]["SchemaMetadata"];
            overrideMetadata?: components["schemas"]["SchemaMetadata"];
            defaultRuleSet?: components["schemas"]["RuleSet"];
            overrideRuleSet?: components["schemas"]["RuleSet"];
        };
        /**
         * RegistryMode
         * @example {
         *       "mode": "READWRITE"
         *     }
         */
        RegistryMode: {
            /** @description One of READWRITE, READONLY, READONLY_OVERRIDE, IMPORT. */
            mode?: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    toAvro: {
        parameters: {
            query?: {
                /** @description The format of the input. Default: what its name or content type says, else its first bytes. */
                from?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of instants typed without an offset. Default: that of the dataset, or UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
                /** @description The framing of the output when both sides are binary. */
                toFraming?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description The text of an Avro or Protobuf schema to read the records into. */
                toSchema?: string;
                /** @description The subject of a registered schema to read the records into. */
                toSubject?: string;
                /** @description The version of toSubject. Default: latest. */
                toVersion?: number | "latest";
                /** @description The Protobuf message to read the records into. */
                toMessage?: string;
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description Also store the records in this dataset, and reply once they are durable. */
                dataset?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
            };
            header?: {
                /** @description With `dataset`: a repeat of the request stores nothing. Up to 255 characters. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
            };
        };
        responses: {
            /** @description The converted records. */
            200: {
                headers: {
                    /** @description Records that converted. */
                    "Serdegate-Records"?: number;
                    /** @description Records that were left out, under `mode=PERMISSIVE`. */
                    "Serdegate-Rejected"?: number;
                    /** @description Why the first few were left out: a JSON array of `record`, `code`, `path` and `detail`. */
                    "Serdegate-Problems"?: string;
                    /** @description With `dataset`: records that failed the dataset's `where`, if any. */
                    "Serdegate-Skipped"?: number;
                    /** @description With `dataset`: records whose payload it keeps in `_rescued_data`, if any. */
                    "Serdegate-Rescued"?: number;
                    /** @description Records in which a value lost something, such as digits finer than a time's unit, if any. */
                    "Serdegate-Lossy"?: number;
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": Uint8Array;
                    /** @example AGUYdfcEcjEKAA== */
                    "text/plain": string;
                    "application/avro": Uint8Array;
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `malformed_csv`, `malformed_binary`, `truncated_input`, `trailing_bytes`, `bad_framing` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Request Timeout: `request_timeout` */
            408: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `idempotency_conflict` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch`, `type_mismatch`, `invalid_value`, `ambiguous_value`, `missing_field`, `unknown_field`, `duplicate_field` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `storage_unavailable`, `backlog_full`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    toProtobuf: {
        parameters: {
            query?: {
                /** @description The format of the input. Default: what its name or content type says, else its first bytes. */
                from?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of instants typed without an offset. Default: that of the dataset, or UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
                /** @description The framing of the output when both sides are binary. */
                toFraming?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description The text of an Avro or Protobuf schema to read the records into. */
                toSchema?: string;
                /** @description The subject of a registered schema to read the records into. */
                toSubject?: string;
                /** @description The version of toSubject. Default: latest. */
                toVersion?: number | "latest";
                /** @description The Protobuf message to read the records into. */
                toMessage?: string;
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description Also store the records in this dataset, and reply once they are durable. */
                dataset?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
            };
            header?: {
                /** @description With `dataset`: a repeat of the request stores nothing. Up to 255 characters. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
            };
        };
        responses: {
            /** @description The converted records. */
            200: {
                headers: {
                    /** @description Records that converted. */
                    "Serdegate-Records"?: number;
                    /** @description Records that were left out, under `mode=PERMISSIVE`. */
                    "Serdegate-Rejected"?: number;
                    /** @description Why the first few were left out: a JSON array of `record`, `code`, `path` and `detail`. */
                    "Serdegate-Problems"?: string;
                    /** @description With `dataset`: records that failed the dataset's `where`, if any. */
                    "Serdegate-Skipped"?: number;
                    /** @description With `dataset`: records whose payload it keeps in `_rescued_data`, if any. */
                    "Serdegate-Rescued"?: number;
                    /** @description Records in which a value lost something, such as digits finer than a time's unit, if any. */
                    "Serdegate-Lossy"?: number;
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": Uint8Array;
                    /** @example AGUYdfcEcjEKAA== */
                    "text/plain": string;
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `malformed_csv`, `malformed_binary`, `truncated_input`, `trailing_bytes`, `bad_framing` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Request Timeout: `request_timeout` */
            408: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `idempotency_conflict` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch`, `type_mismatch`, `invalid_value`, `ambiguous_value`, `missing_field`, `unknown_field`, `duplicate_field` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `storage_unavailable`, `backlog_full`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    fromAvro: {
        parameters: {
            query?: {
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of instants typed without an offset. Default: that of the dataset, or UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
                /** @description The format of the output. Default: json. */
                to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The framing of the output when both sides are binary. */
                toFraming?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description The text of an Avro or Protobuf schema to read the records into. */
                toSchema?: string;
                /** @description The subject of a registered schema to read the records into. */
                toSubject?: string;
                /** @description The version of toSubject. Default: latest. */
                toVersion?: number | "latest";
                /** @description The Protobuf message to read the records into. */
                toMessage?: string;
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description Also store the records in this dataset, and reply once they are durable. */
                dataset?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
            };
            header?: {
                /** @description With `dataset`: a repeat of the request stores nothing. Up to 255 characters. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": Uint8Array | ArrayBuffer | Blob;
                /** @example AGUYdfcEcjEKAA== */
                "text/plain": string;
                "application/avro": Uint8Array | ArrayBuffer | Blob;
            };
        };
        responses: {
            /** @description The converted records. */
            200: {
                headers: {
                    /** @description Records that converted. */
                    "Serdegate-Records"?: number;
                    /** @description Records that were left out, under `mode=PERMISSIVE`. */
                    "Serdegate-Rejected"?: number;
                    /** @description Why the first few were left out: a JSON array of `record`, `code`, `path` and `detail`. */
                    "Serdegate-Problems"?: string;
                    /** @description With `dataset`: records that failed the dataset's `where`, if any. */
                    "Serdegate-Skipped"?: number;
                    /** @description With `dataset`: records whose payload it keeps in `_rescued_data`, if any. */
                    "Serdegate-Rescued"?: number;
                    /** @description Records in which a value lost something, such as digits finer than a time's unit, if any. */
                    "Serdegate-Lossy"?: number;
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "review_id": "r1",
                     *       "rating": 5,
                     *       "comment": null
                     *     }
                     */
                    "application/json": unknown;
                    /**
                     * @example {"review_id":"r1","rating":5,"comment":null}
                     *     {"review_id":"r2","rating":3,"comment":"Fine"}
                     */
                    "application/x-ndjson": unknown[];
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `malformed_csv`, `malformed_binary`, `truncated_input`, `trailing_bytes`, `bad_framing` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Request Timeout: `request_timeout` */
            408: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `idempotency_conflict` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch`, `type_mismatch`, `invalid_value`, `ambiguous_value`, `missing_field`, `unknown_field`, `duplicate_field` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `storage_unavailable`, `backlog_full`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    fromProtobuf: {
        parameters: {
            query?: {
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of instants typed without an offset. Default: that of the dataset, or UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
                /** @description The format of the output. Default: json. */
                to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The framing of the output when both sides are binary. */
                toFraming?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description The text of an Avro or Protobuf schema to read the records into. */
                toSchema?: string;
                /** @description The subject of a registered schema to read the records into. */
                toSubject?: string;
                /** @description The version of toSubject. Default: latest. */
                toVersion?: number | "latest";
                /** @description The Protobuf message to read the records into. */
                toMessage?: string;
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description Also store the records in this dataset, and reply once they are durable. */
                dataset?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
            };
            header?: {
                /** @description With `dataset`: a repeat of the request stores nothing. Up to 255 characters. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": Uint8Array | ArrayBuffer | Blob;
                /** @example AGUYdfcEcjEKAA== */
                "text/plain": string;
            };
        };
        responses: {
            /** @description The converted records. */
            200: {
                headers: {
                    /** @description Records that converted. */
                    "Serdegate-Records"?: number;
                    /** @description Records that were left out, under `mode=PERMISSIVE`. */
                    "Serdegate-Rejected"?: number;
                    /** @description Why the first few were left out: a JSON array of `record`, `code`, `path` and `detail`. */
                    "Serdegate-Problems"?: string;
                    /** @description With `dataset`: records that failed the dataset's `where`, if any. */
                    "Serdegate-Skipped"?: number;
                    /** @description With `dataset`: records whose payload it keeps in `_rescued_data`, if any. */
                    "Serdegate-Rescued"?: number;
                    /** @description Records in which a value lost something, such as digits finer than a time's unit, if any. */
                    "Serdegate-Lossy"?: number;
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "review_id": "r1",
                     *       "rating": 5,
                     *       "comment": null
                     *     }
                     */
                    "application/json": unknown;
                    /**
                     * @example {"review_id":"r1","rating":5,"comment":null}
                     *     {"review_id":"r2","rating":3,"comment":"Fine"}
                     */
                    "application/x-ndjson": unknown[];
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `malformed_csv`, `malformed_binary`, `truncated_input`, `trailing_bytes`, `bad_framing` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Request Timeout: `request_timeout` */
            408: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `idempotency_conflict` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch`, `type_mismatch`, `invalid_value`, `ambiguous_value`, `missing_field`, `unknown_field`, `duplicate_field` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `storage_unavailable`, `backlog_full`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    convert: {
        parameters: {
            query?: {
                /** @description The format of the input. Default: what its name or content type says, else its first bytes. */
                from?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of instants typed without an offset. Default: that of the dataset, or UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
                /** @description The format of the output. Default: json. */
                to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The framing of the output when both sides are binary. */
                toFraming?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description The text of an Avro or Protobuf schema to read the records into. */
                toSchema?: string;
                /** @description The subject of a registered schema to read the records into. */
                toSubject?: string;
                /** @description The version of toSubject. Default: latest. */
                toVersion?: number | "latest";
                /** @description The Protobuf message to read the records into. */
                toMessage?: string;
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description Also store the records in this dataset, and reply once they are durable. */
                dataset?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
            };
            header?: {
                /** @description With `dataset`: a repeat of the request stores nothing. Up to 255 characters. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
                "application/octet-stream": Uint8Array | ArrayBuffer | Blob;
                /** @example AGUYdfcEcjEKAA== */
                "text/plain": string;
                "application/avro": Uint8Array | ArrayBuffer | Blob;
            };
        };
        responses: {
            /** @description The converted records. */
            200: {
                headers: {
                    /** @description Records that converted. */
                    "Serdegate-Records"?: number;
                    /** @description Records that were left out, under `mode=PERMISSIVE`. */
                    "Serdegate-Rejected"?: number;
                    /** @description Why the first few were left out: a JSON array of `record`, `code`, `path` and `detail`. */
                    "Serdegate-Problems"?: string;
                    /** @description With `dataset`: records that failed the dataset's `where`, if any. */
                    "Serdegate-Skipped"?: number;
                    /** @description With `dataset`: records whose payload it keeps in `_rescued_data`, if any. */
                    "Serdegate-Rescued"?: number;
                    /** @description Records in which a value lost something, such as digits finer than a time's unit, if any. */
                    "Serdegate-Lossy"?: number;
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "review_id": "r1",
                     *       "rating": 5,
                     *       "comment": null
                     *     }
                     */
                    "application/json": unknown;
                    /**
                     * @example {"review_id":"r1","rating":5,"comment":null}
                     *     {"review_id":"r2","rating":3,"comment":"Fine"}
                     */
                    "application/x-ndjson": unknown[];
                    /**
                     * @example review_id,rating,comment
                     *     r1,5,
                     *     r2,3,Fine
                     */
                    "text/csv": string;
                    "application/octet-stream": Uint8Array;
                    /** @example AGUYdfcEcjEKAA== */
                    "text/plain": string;
                    "application/avro": Uint8Array;
                    "application/vnd.apache.parquet": Uint8Array;
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `malformed_csv`, `malformed_binary`, `truncated_input`, `trailing_bytes`, `bad_framing` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Request Timeout: `request_timeout` */
            408: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `idempotency_conflict` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch`, `type_mismatch`, `invalid_value`, `ambiguous_value`, `missing_field`, `unknown_field`, `duplicate_field` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `storage_unavailable`, `backlog_full`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    explain: {
        parameters: {
            query?: {
                /** @description The format of the input. Default: what its name or content type says, else its first bytes. */
                from?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of instants typed without an offset. Default: that of the dataset, or UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
                /** @description Records to pass over first. Default: none. */
                skip?: number;
                /** @description Records to explain: 20 by default, 100 at most. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
                "application/octet-stream": Uint8Array | ArrayBuffer | Blob;
                /** @example AGUYdfcEcjEKAA== */
                "text/plain": string;
                "application/avro": Uint8Array | ArrayBuffer | Blob;
            };
        };
        responses: {
            /** @description A section for each record. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "sections": [
                     *         {
                     *           "kind": "record",
                     *           "bytes": "BHIx",
                     *           "format": "avro",
                     *           "framing": "raw",
                     *           "parts": [
                     *             {
                     *               "name": "value",
                     *               "depth": 0,
                     *               "role": "field",
                     *               "type": "string",
                     *               "start": 0,
                     *               "valueStart": 1,
                     *               "end": 3,
                     *               "value": "\"r1\""
                     *             }
                     *           ],
                     *           "isCut": false,
                     *           "json": "\"r1\""
                     *         }
                     *       ],
                     *       "hasMore": false
                     *     }
                     */
                    "application/json": components["schemas"]["Explanation"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    inferSchema: {
        parameters: {
            query?: {
                /** @description The format of the input. Default: what its name says, else JSON if it starts so, else CSV. */
                from?: "ndjson" | "json" | "csv";
                /** @description The name of the record. Default: topLevelRecord. */
                recordName?: string;
                /** @description Its namespace. Default: none. */
                recordNamespace?: string;
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
                "application/octet-stream": Uint8Array | ArrayBuffer | Blob;
                /** @example AGUYdfcEcjEKAA== */
                "text/plain": string;
                "application/avro": Uint8Array | ArrayBuffer | Blob;
            };
        };
        responses: {
            /** @description The schema. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    sampleRecord: {
        parameters: {
            query?: {
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description How 64-bit integers are printed. Default: number for Avro, string for Protobuf. */
                int64?: "number" | "string";
                /** @description Print Protobuf fields under the names of the .proto file. */
                protoNames?: boolean;
                /** @description Print Protobuf fields that hold their default value. */
                emitDefaults?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The record. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "review_id": "review_id",
                     *       "rating": 3,
                     *       "comment": "comment"
                     *     }
                     */
                    "application/json": unknown;
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `registry_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listDatasets: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The datasets. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DatasetSummary"][];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    describeDataset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The dataset. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dataset"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    declareDataset: {
        parameters: {
            query?: {
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
                /** @description The compression of the files. Default: snappy. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description The name of the files' root record. Default: the schema's own. */
                recordName?: string;
                /** @description The namespace of that record. Default: the schema's own. */
                recordNamespace?: string;
                /** @description Whether a field that names a folder stays in the files too. Default: true. */
                keepPartitionColumns?: boolean;
                /** @description The zone of partition dates, and of instants typed without an offset. Default: UTC. */
                timeZone?: string;
                /** @description Paths of fields that are never stored, with commas between. * stands for any part of a name, and ** for any depth. */
                drop?: string;
                /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
                hash?: string;
                /** @description A filter. Records that fail it are counted as skipped, and not stored. */
                where?: string;
                /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
                deadLetterPayloads?: boolean;
                /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
                retain?: string;
                /** @description The date or timestamp column that retain counts from. Nulls stay. */
                retainBy?: string;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "subject": "booking",
                 *       "partitionBy": [
                 *         "year(check_in)",
                 *         "month(check_in)"
                 *       ]
                 *     }
                 */
                "application/json": components["schemas"]["DatasetDeclaration"];
            };
        };
        responses: {
            /** @description It was declared so already. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dataset"];
                };
            };
            /** @description The new dataset. */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dataset"];
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found`, `subject_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteDataset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone. Reads under way still finish. */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    changeDataset: {
        parameters: {
            query?: {
                /** @description Paths of fields that are never stored, with commas between. * stands for any part of a name, and ** for any depth. */
                drop?: string;
                /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
                hash?: string;
                /** @description A filter. Records that fail it are counted as skipped, and not stored. */
                where?: string;
                /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
                deadLetterPayloads?: boolean;
                /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
                retain?: string;
                /** @description The date or timestamp column that retain counts from. Nulls stay. */
                retainBy?: string;
            };
            header?: {
                /** @description Nothing is done unless the dataset still has this ETag. */
                "If-Match"?: string;
            };
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "retain": "30d",
                 *       "retainBy": "check_in"
                 *     }
                 */
                "application/json": components["schemas"]["DatasetChanges"];
            };
        };
        responses: {
            /** @description The dataset. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dataset"];
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Precondition Failed: `precondition_failed` */
            412: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    readRecords: {
        parameters: {
            query?: {
                /** @description The format of the output: lines of JSON (default), CSV, an Avro container file, a Parquet file, or Protobuf messages each after its length. */
                to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description How 64-bit integers are printed in JSON. Default: number. */
                int64?: "number" | "string";
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description The columns to read, with commas between; dotted for nested ones. */
                columns?: string;
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description A condition as in SQL, such as year = 2026 AND city IN ('Oslo', 'Rome'). */
                filter?: string;
                /** @description The most records to read. */
                limit?: number;
                /** @description The zone of instants that a filter gives without an offset. Default: UTC. */
                timeZone?: string;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The records. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /** @example {"review_id":"r1","rating":5} */
                    "application/x-ndjson": unknown[];
                    /**
                     * @example review_id,rating
                     *     r1,5
                     */
                    "text/csv": string;
                    "application/octet-stream": Uint8Array;
                    /** @example AGUYdfcEcjEKAA== */
                    "text/plain": string;
                    "application/avro": Uint8Array;
                    "application/vnd.apache.parquet": Uint8Array;
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    writeRecords: {
        parameters: {
            query?: {
                /** @description The format of the input. Default: what its name or content type says, else its first bytes. */
                from?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The subject of the registered schema. */
                subject?: string;
                /** @description The version of the subject. Default: latest. */
                version?: number | "latest";
                /** @description The id of the registered schema. */
                id?: number;
                /** @description The text of a schema, in place of a registered one. */
                schema?: string;
                /** @description The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema. */
                message?: string;
                /** @description What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw. */
                framing?: "confluent" | "raw" | "single-object" | "confluent-guid" | "confluent-header" | "glue" | "apicurio" | "apicurio-header" | "grpc" | "container";
                /** @description Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back. */
                batch?: "delimited" | "base64" | "hex" | "concatenated";
                /** @description FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on. */
                mode?: "FAILFAST" | "PERMISSIVE";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either. */
                unknownFields?: "reject" | "ignore";
                /** @description The zone of partition dates, and of instants typed without an offset. Default: UTC. */
                timeZone?: string;
                /** @description The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it. */
                encoding?: string;
                /** @description CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses. */
                sep?: string;
                /** @description CSV: the character before a quote inside a quoted cell. Default: another quote. */
                escape?: string;
                /** @description CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title. */
                skipRows?: number;
                /** @description CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5. */
                locale?: string;
                /** @description CSV: the pattern of dates, such as dd/MM/yyyy. */
                dateFormat?: string;
                /** @description CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer. */
                timestampFormat?: string;
                /** @description CSV: text that stands for null, such as NA. An empty cell always does. */
                nullValue?: string;
                /** @description The text of an Avro schema to read the records into. */
                avroSchema?: string;
                /** @description The text of an Avro or Protobuf schema to read the records into. */
                toSchema?: string;
                /** @description The subject of a registered schema to read the records into. */
                toSubject?: string;
                /** @description The version of toSubject. Default: latest. */
                toVersion?: number | "latest";
                /** @description The Protobuf message to read the records into. */
                toMessage?: string;
                /** @description The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name. */
                partitionBy?: string;
                /** @description The compression of the files. Default: snappy. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description The name of the files' root record. Default: the schema's own. */
                recordName?: string;
                /** @description The namespace of that record. Default: the schema's own. */
                recordNamespace?: string;
                /** @description Whether a field that names a folder stays in the files too. Default: true. */
                keepPartitionColumns?: boolean;
                /** @description Paths of fields that are never stored, with commas between. * stands for any part of a name, and ** for any depth. */
                drop?: string;
                /** @description Paths of text or bytes that are stored as their HMAC-SHA-256 under the setting hashKey. */
                hash?: string;
                /** @description A filter. Records that fail it are counted as skipped, and not stored. */
                where?: string;
                /** @description Whether dead letters keep their bytes, key and headers. Default: true, unless there is drop or hash. */
                deadLetterPayloads?: boolean;
                /** @description How long records and dead letters are kept, such as 30d. It needs retainBy. */
                retain?: string;
                /** @description The date or timestamp column that retain counts from. Nulls stay. */
                retainBy?: string;
                /** @description Take the schema of a new dataset from its records. A folder does so when none is named. */
                inferSchema?: boolean;
                /** @description What to do when there are records already. Default: append for a dataset, errorIfExists for a folder. */
                saveMode?: "append" | "overwrite" | "errorIfExists" | "ignore";
                /** @description What overwrite replaces: everything (static, the default), or the partitions that get records. */
                partitionOverwriteMode?: "static" | "dynamic";
            };
            header?: {
                /** @description Nothing is done unless the dataset still has this ETag. */
                "If-Match"?: string;
                /** @description A repeat of the request writes nothing and gets the first reply. Up to 255 characters. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
                "application/octet-stream": Uint8Array | ArrayBuffer | Blob;
                /** @example AGUYdfcEcjEKAA== */
                "text/plain": string;
                "application/avro": Uint8Array | ArrayBuffer | Blob;
            };
        };
        responses: {
            /** @description The records are durable. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "written": 2,
                     *       "rejected": 0
                     *     }
                     */
                    "application/json": components["schemas"]["WriteResult"];
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `malformed_csv`, `malformed_binary`, `truncated_input`, `trailing_bytes`, `bad_framing` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found`, `subject_not_found`, `version_not_found`, `schema_not_found`, `message_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Request Timeout: `request_timeout` */
            408: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `idempotency_conflict`, `dataset_exists` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Precondition Failed: `precondition_failed` */
            412: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_schema`, `schema_mismatch`, `type_mismatch`, `invalid_value`, `ambiguous_value`, `missing_field`, `unknown_field`, `duplicate_field` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `registry_unavailable`, `backlog_full`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteRecords: {
        parameters: {
            query?: {
                /** @description A condition as in SQL, such as year = 2026 AND city IN ('Oslo', 'Rome'). */
                filter?: string;
                /** @description Only count what would be deleted. */
                dryRun?: boolean;
                /** @description The zone of instants that a filter gives without an offset. Default: UTC. */
                timeZone?: string;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What was removed, or with `dryRun` what would be. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "deleted": 3
                     *     }
                     */
                    "application/json": components["schemas"]["DeleteResult"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    expireRecords: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What was removed. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "deleted": 3
                     *     }
                     */
                    "application/json": components["schemas"]["DeleteResult"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_conflict`, `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    flushDataset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What this call sealed, dead letters included. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FlushResult"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    compactDataset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The number of the gateway's files, those of dead letters included. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CompactResult"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    verifyDataset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What was found. The dataset is whole if `damaged` is empty. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["VerifyResult"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    readDeadLetters: {
        parameters: {
            query?: {
                /** @description The format of the output: lines of JSON (default), CSV, an Avro container file, a Parquet file, or Protobuf messages each after its length. */
                to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The columns to read, with commas between; dotted for nested ones. */
                columns?: string;
                /** @description A condition as in SQL, such as code = 'type_mismatch'. */
                filter?: string;
                /** @description The most records to read. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The dead letters. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /** @example {"rejectedAt":"2026-03-01T12:00:00.000Z","origin":{"source":"request"},"code":"missing_field","reason":"…","path":"rating","record":1,"offset":32,"payload":"e30=","key":null,"headers":[]} */
                    "application/x-ndjson": unknown[];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteDeadLetters: {
        parameters: {
            query?: {
                /** @description A condition as in SQL, such as code = 'type_mismatch'. */
                filter?: string;
                /** @description Only count what would be deleted. */
                dryRun?: boolean;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description With `filter` or `dryRun`: how many were removed, or would be. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "deleted": 3
                     *     }
                     */
                    "application/json": components["schemas"]["DeleteResult"];
                };
            };
            /** @description All are gone. */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    describeReading: {
        parameters: {
            query?: {
                /** @description The `reading` column of a dead letter, which a read gives when `columns` names it. */
                id?: string;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The reading. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "options": {
                     *         "from": "csv",
                     *         "subject": "review"
                     *       },
                     *       "header": "id,rating"
                     *     }
                     */
                    "application/json": components["schemas"]["Reading"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replayDeadLetters: {
        parameters: {
            query?: {
                /** @description A condition as in SQL, such as code = 'type_mismatch'. */
                filter?: string;
            };
            header?: never;
            path: {
                /** @description The dataset's name, which is also its folder's. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What became of them. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "written": 2,
                     *       "rejected": 1
                     *     }
                     */
                    "application/json": components["schemas"]["ReplayResult"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `registry_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    backUp: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The archive. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-tar": Uint8Array;
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    runSql: {
        parameters: {
            query?: {
                /** @description One SELECT in DuckDB's dialect, or CREATE TABLE name USING AVRO AS SELECT … */
                query?: string;
                /** @description The format of the output: lines of JSON (default), CSV, an Avro container file, a Parquet file, or Protobuf messages each after its length. */
                to?: "ndjson" | "json" | "csv" | "avro" | "protobuf" | "parquet";
                /** @description The JSON of Avro records: plain (default), or the specification's JSON encoding. */
                json?: "plain" | "avro";
                /** @description How 64-bit integers are printed in JSON. Default: number. */
                int64?: "number" | "string";
                /** @description The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate. */
                compression?: "snappy" | "deflate" | "zstandard" | "bzip2" | "xz" | "uncompressed";
                /** @description The zone in which instants fall on dates and hours. Default: UTC. */
                timeZone?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "query": "SELECT 1 + 1 AS two"
                 *     }
                 */
                "application/json": components["schemas"]["SqlRequest"];
            };
        };
        responses: {
            /** @description The rows. `CREATE TABLE` gives one, with `created` and `written`. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /** @example {"review_id":"r1","rating":5} */
                    "application/x-ndjson": unknown[];
                    /**
                     * @example review_id,rating
                     *     r1,5
                     */
                    "text/csv": string;
                    "application/octet-stream": Uint8Array;
                    /** @example AGUYdfcEcjEKAA== */
                    "text/plain": string;
                    "application/avro": Uint8Array;
                    "application/vnd.apache.parquet": Uint8Array;
                };
            };
            /** @description Bad Request: `invalid_option`, `malformed_json`, `invalid_query`, `missing_driver` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `dataset_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `dataset_exists`, `data_loss`, `store_mismatch` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `invalid_value`, `schema_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `storage_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listStreams: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The streams that the caller may read. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example [
                     *       {
                     *         "name": "users",
                     *         "source": "kafka",
                     *         "reads": "common-user-info",
                     *         "dataset": "users",
                     *         "state": "running",
                     *         "startedAt": "2026-03-01T09:00:00.000Z",
                     *         "lastCommitAt": "2026-03-01T09:41:07.250Z",
                     *         "records": 120000,
                     *         "deadLetters": 1,
                     *         "tombstones": 0,
                     *         "duplicates": 0,
                     *         "bytes": 31200000,
                     *         "batches": 310,
                     *         "lag": 12,
                     *         "partitions": [
                     *           {
                     *             "topic": "common-user-info",
                     *             "partition": 0,
                     *             "offset": 120001,
                     *             "lag": 12
                     *           }
                     *         ]
                     *       }
                     *     ]
                     */
                    "application/json": components["schemas"]["Stream"][];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getStream: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Its name in the configuration file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its status. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "name": "users",
                     *       "source": "kafka",
                     *       "reads": "common-user-info",
                     *       "dataset": "users",
                     *       "state": "running",
                     *       "startedAt": "2026-03-01T09:00:00.000Z",
                     *       "lastCommitAt": "2026-03-01T09:41:07.250Z",
                     *       "records": 120000,
                     *       "deadLetters": 1,
                     *       "tombstones": 0,
                     *       "duplicates": 0,
                     *       "bytes": 31200000,
                     *       "batches": 310,
                     *       "lag": 12,
                     *       "partitions": [
                     *         {
                     *           "topic": "common-user-info",
                     *           "partition": 0,
                     *           "offset": 120001,
                     *           "lag": 12
                     *         }
                     *       ]
                     *     }
                     */
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `stream_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    pauseStream: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Its name in the configuration file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its status. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "name": "users",
                     *       "source": "kafka",
                     *       "reads": "common-user-info",
                     *       "dataset": "users",
                     *       "state": "running",
                     *       "startedAt": "2026-03-01T09:00:00.000Z",
                     *       "lastCommitAt": "2026-03-01T09:41:07.250Z",
                     *       "records": 120000,
                     *       "deadLetters": 1,
                     *       "tombstones": 0,
                     *       "duplicates": 0,
                     *       "bytes": 31200000,
                     *       "batches": 310,
                     *       "lag": 12,
                     *       "partitions": [
                     *         {
                     *           "topic": "common-user-info",
                     *           "partition": 0,
                     *           "offset": 120001,
                     *           "lag": 12
                     *         }
                     *       ]
                     *     }
                     */
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `stream_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resumeStream: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Its name in the configuration file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its status. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "name": "users",
                     *       "source": "kafka",
                     *       "reads": "common-user-info",
                     *       "dataset": "users",
                     *       "state": "running",
                     *       "startedAt": "2026-03-01T09:00:00.000Z",
                     *       "lastCommitAt": "2026-03-01T09:41:07.250Z",
                     *       "records": 120000,
                     *       "deadLetters": 1,
                     *       "tombstones": 0,
                     *       "duplicates": 0,
                     *       "bytes": 31200000,
                     *       "batches": 310,
                     *       "lag": 12,
                     *       "partitions": [
                     *         {
                     *           "topic": "common-user-info",
                     *           "partition": 0,
                     *           "offset": 120001,
                     *           "lag": 12
                     *         }
                     *       ]
                     *     }
                     */
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `stream_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    publish: {
        parameters: {
            query?: {
                /** @description The key of every message: Kafka's key, or Pub/Sub's ordering key. */
                key?: string;
                /** @description The field whose value is the key of each message; dotted for a nested one. */
                keyField?: string;
                /** @description NAME=VALUE: a Kafka header, or a Pub/Sub attribute, of every message. */
                header?: string[];
            };
            header?: never;
            path: {
                /** @description Its name in the configuration file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "review_id": "r1",
                 *       "rating": 5,
                 *       "comment": null
                 *     }
                 */
                "application/json": unknown;
                /**
                 * @example {"review_id":"r1","rating":5,"comment":null}
                 *     {"review_id":"r2","rating":3,"comment":"Fine"}
                 */
                "application/x-ndjson": string | Blob;
                /**
                 * @example review_id,rating,comment
                 *     r1,5,
                 *     r2,3,Fine
                 */
                "text/csv": string;
            };
        };
        responses: {
            /** @description The broker has them all. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "published": 1,
                     *       "messages": [
                     *         {
                     *           "partition": 2,
                     *           "offset": 47
                     *         }
                     *       ]
                     *     }
                     */
                    "application/json": components["schemas"]["Published"];
                };
            };
            /** @description Bad Request: `invalid_option` */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Not Found: `topic_not_found` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Conflict: `broker_refused` */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Payload Too Large: `limit_exceeded` */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Unprocessable Entity: `type_mismatch` */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `broker_unavailable`, `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getHealth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The process answers. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "status": "ok"
                     *     }
                     */
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    getReadiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Ready. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "status": "ok"
                     *     }
                     */
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description Not ready. */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "status": "unavailable",
                     *       "failing": [
                     *         "catalog"
                     *       ]
                     *     }
                     */
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    getMetrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Prometheus' text format. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /** @example serdegate_in_flight_requests 1 */
                    "text/plain": string;
                };
            };
            /** @description Unauthorized: `unauthenticated` */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Forbidden: `forbidden` */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description Service Unavailable: `overloaded` */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    produceV2: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A Kafka topic that the configuration allows, by its name or by a pattern. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.binary.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.json.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.avro.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.protobuf.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.jsonschema.v2+json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The offset or the error of each record. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "offsets": [
                     *         {
                     *           "partition": 2,
                     *           "offset": 47,
                     *           "error_code": null,
                     *           "error": null
                     *         }
                     *       ]
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Payload Too Large */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
        };
    };
    produceToPartitionV2: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A Kafka topic that the configuration allows, by its name or by a pattern. */
                name: string;
                /** @description The partition of the records that name none. */
                partition: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.binary.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.json.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.avro.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.protobuf.v2+json": Record<string, unknown>;
                /**
                 * @example {
                 *       "records": [
                 *         {
                 *           "value": "aGk="
                 *         }
                 *       ]
                 *     }
                 */
                "application/vnd.kafka.jsonschema.v2+json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The offset or the error of each record. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "offsets": [
                     *         {
                     *           "partition": 2,
                     *           "offset": 47,
                     *           "error_code": null,
                     *           "error": null
                     *         }
                     *       ]
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Payload Too Large */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/vnd.kafka.v2+json": Record<string, unknown>;
                };
            };
        };
    };
    produceV3: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Any text, which the reports repeat. The configuration chooses the cluster. */
                cluster: string;
                /** @description A Kafka topic that the configuration allows, by its name or by a pattern. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "value": {
                 *         "type": "STRING",
                 *         "data": "hi"
                 *       }
                 *     }
                 */
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description A report for each record. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 200,
                     *       "cluster_id": "main",
                     *       "topic_name": "users",
                     *       "partition_id": 2,
                     *       "offset": 47
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Payload Too Large */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
        };
    };
    produceBatchV3: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Any text, which the reports repeat. The configuration chooses the cluster. */
                cluster: string;
                /** @description A Kafka topic that the configuration allows, by its name or by a pattern. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "entries": [
                 *         {
                 *           "id": "a",
                 *           "value": {
                 *             "type": "STRING",
                 *             "data": "hi"
                 *           }
                 *         }
                 *       ]
                 *     }
                 */
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description A report for each entry. */
            207: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "successes": [
                     *         {
                     *           "id": "a",
                     *           "cluster_id": "main",
                     *           "topic_name": "users",
                     *           "partition_id": 2,
                     *           "offset": 47
                     *         }
                     *       ],
                     *       "failures": []
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Payload Too Large */
            413: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "error_code": 40401,
                     *       "message": "there is no such topic"
                     *     }
                     */
                    "application/json": Record<string, unknown>;
                };
            };
        };
    };
    listSubjects: {
        parameters: {
            query?: {
                /** @description The start of the subjects. `:*:` before it searches all contexts. */
                subjectPrefix?: string;
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description Only what is soft-deleted. */
                deletedOnly?: boolean;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": string[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listVersions: {
        parameters: {
            query?: {
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description Only what is soft-deleted. */
                deletedOnly?: boolean;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": number[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    registerSchema: {
        parameters: {
            query?: {
                /** @description Normalize the schema first. */
                normalize?: boolean;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SchemaRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Conflict */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    findSchema: {
        parameters: {
            query?: {
                /** @description Normalize the schema first. */
                normalize?: boolean;
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SchemaRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteSubject: {
        parameters: {
            query?: {
                /** @description Remove for good what is already soft-deleted. */
                permanent?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": number[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getVersion: {
        parameters: {
            query?: {
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
                /** @description A version number, or `latest`. */
                version: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteVersion: {
        parameters: {
            query?: {
                /** @description Remove for good what is already soft-deleted. */
                permanent?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
                /** @description A version number, or `latest`. */
                version: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": number;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getVersionText: {
        parameters: {
            query?: {
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
                /** @description A version number, or `latest`. */
                version: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": unknown;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listReferrers: {
        parameters: {
            query?: {
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
                /** @description A version number, or `latest`. */
                version: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": number[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    findVersionByMetadata: {
        parameters: {
            query?: {
                /** @description Names of metadata properties. */
                key?: string[];
                /** @description Their values, in the same order. */
                value?: string[];
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    checkCompatibility: {
        parameters: {
            query?: {
                /** @description Normalize the schema first. */
                normalize?: boolean;
                /** @description Add the reasons. */
                verbose?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SchemaRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["CompatibilityVerdict"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    checkCompatibilityWithVersion: {
        parameters: {
            query?: {
                /** @description Normalize the schema first. */
                normalize?: boolean;
                /** @description Add the reasons. */
                verbose?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
                /** @description A version number, or `latest`. */
                version: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SchemaRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["CompatibilityVerdict"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listSchemaTypes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": string[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listSchemas: {
        parameters: {
            query?: {
                /** @description The start of the subjects. `:*:` before it searches all contexts. */
                subjectPrefix?: string;
                /** @description Only each subject's latest version. */
                latestOnly?: boolean;
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"][];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getSchemaById: {
        parameters: {
            query?: {
                /** @description Selects the context in which the id counts. */
                subject?: string;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
                /** @description Add the highest id of the context. */
                fetchMaxId?: boolean;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getSchemaTextById: {
        parameters: {
            query?: {
                /** @description Selects the context in which the id counts. */
                subject?: string;
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": unknown;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listSubjectsOfSchema: {
        parameters: {
            query?: {
                /** @description Selects the context in which the id counts. */
                subject?: string;
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": string[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listVersionsOfSchema: {
        parameters: {
            query?: {
                /** @description Selects the context in which the id counts. */
                subject?: string;
                /** @description Include what is soft-deleted. */
                deleted?: boolean;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": {
                        subject?: string;
                        version?: number;
                    }[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getSchemaByGuid: {
        parameters: {
            query?: {
                /** @description `serialized` for a Protobuf descriptor in base64; `resolved` for Avro with its references inlined. */
                format?: string;
            };
            header?: never;
            path: {
                guid: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegisteredSchema"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listIdsOfGuid: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                guid: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": {
                        context?: string;
                        id?: number;
                    }[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getConfig: {
        parameters: {
            query?: {
                /** @description Fall back on the context and the registry. */
                defaultToGlobal?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryConfig"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    updateConfig: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RegistryConfigUpdate"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryConfigUpdate"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteConfig: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryConfig"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getMode: {
        parameters: {
            query?: {
                /** @description Fall back on the context and the registry. */
                defaultToGlobal?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryMode"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    setMode: {
        parameters: {
            query?: {
                /** @description Enter IMPORT although there are live subjects. */
                force?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RegistryMode"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryMode"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteMode: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryMode"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getSubjectConfig: {
        parameters: {
            query?: {
                /** @description Fall back on the context and the registry. */
                defaultToGlobal?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryConfig"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    updateSubjectConfig: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RegistryConfigUpdate"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryConfigUpdate"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteSubjectConfig: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryConfig"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getSubjectMode: {
        parameters: {
            query?: {
                /** @description Fall back on the context and the registry. */
                defaultToGlobal?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryMode"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    setSubjectMode: {
        parameters: {
            query?: {
                /** @description Enter IMPORT although there are live subjects. */
                force?: boolean;
            };
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RegistryMode"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryMode"];
                };
            };
            /** @description Bad Request */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteSubjectMode: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description Percent-encoded. `:.name:` before it selects a context. */
                subject: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryMode"];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    pingRegistry: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    pingRegistryByPost: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listContexts: {
        parameters: {
            query?: {
                /** @description The start of the contexts. */
                contextPrefix?: string;
                /** @description Items to skip. */
                offset?: number;
                /** @description Items to return at most. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": string[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    deleteContext: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                context: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    listAssociations: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The Kafka cluster id, or `-`. */
                namespace: string;
                /** @description The topic. */
                resource: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": Record<string, unknown>[];
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Not Found */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Unprocessable Entity */
            422: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getRegistryId: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
    getRegistryVersion: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": Record<string, unknown>;
                };
            };
            /** @description Unauthorized */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Forbidden */
            403: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/vnd.schemaregistry.v1+json": components["schemas"]["RegistryError"];
                };
            };
        };
    };
}
