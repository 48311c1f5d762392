"""Writes or reads one message with Confluent's JSON Schema serializers. A request comes on standard input, as JSON."""

import json
import sys

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

request = json.load(sys.stdin)
client = SchemaRegistryClient({"url": request["url"]})
context = SerializationContext("orders", MessageField.VALUE)

if "message" in request:
    deserialize = JSONDeserializer(None, schema_registry_client=client)
    print(json.dumps(deserialize(bytes.fromhex(request["message"]), context)))
else:
    print(json.dumps(JSONSerializer(request["schema"], client)(request["value"], context).hex()))
