"""Confluent's Python serializers, with the schema's id in a header. A request comes on standard input, as JSON."""

import json
import sys

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import json_format

request = json.load(sys.stdin)
sys.path.insert(0, request["generated"])
from user_pb2 import User

topic = request["topic"]
cluster = {"bootstrap.servers": request["brokers"]}
registry = SchemaRegistryClient({"url": request["registry"]})


def produce():
    producer = Producer(cluster)
    settings = {"schema.id.serializer": header_schema_id_serializer}
    for message in request["messages"]:
        context = SerializationContext(topic, MessageField.VALUE, [])
        if "user" in message:
            user = json_format.ParseDict(message["user"], User())
            value = ProtobufSerializer(User, registry, settings)(user, context)
        else:
            value = AvroSerializer(registry, message["schema"], conf=settings)(message["avro"], context)
        assert [name for name, _ in context.headers] == ["__value_schema_id"]
        producer.produce(topic, value, partition=0, headers=context.headers)
    assert producer.flush(30) == 0


def decode(message):
    context = SerializationContext(topic, MessageField.VALUE, message.headers())
    if message.value() is None:
        return None
    if request["format"] == "avro":
        return AvroDeserializer(registry)(message.value(), context)
    if request["format"] == "protobuf":
        return json_format.MessageToDict(ProtobufDeserializer(User)(message.value(), context))
    return message.value().hex()


def consume():
    consumer = Consumer({**cluster, "group.id": "reader", "enable.auto.commit": False})
    consumer.assign([TopicPartition(topic, partition, 0) for partition in range(4)])
    return [
        {
            "partition": message.partition(),
            "timestamp": message.timestamp()[1],
            "key": None if message.key() is None else message.key().hex(),
            "headers": [[name, (value or b"").hex()] for name, value in message.headers() or []],
            "size": len(message),
            "value": decode(message),
        }
        for message in consumer.consume(request["count"], 30)
    ]


print(json.dumps(globals()[request["action"]]()))
