"""Serves librdkafka's mock cluster. A POST of `["topic_delete", "users"]` calls rd_kafka_mock_topic_delete."""

import ctypes
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

library = ctypes.CDLL(sys.argv[1])
library.rd_kafka_new.restype = library.rd_kafka_mock_cluster_new.restype = ctypes.c_void_p
library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
handle = ctypes.c_void_p(library.rd_kafka_new(0, None, None, ctypes.c_size_t(0)))
cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(handle, 1))


def call(name, *arguments):
    values = [each.encode() if isinstance(each, str) else ctypes.c_int64(each) for each in arguments]
    return getattr(library, f"rd_kafka_mock_{name}")(cluster, *values)


class Control(BaseHTTPRequestHandler):
    def do_POST(self):
        call(*json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(204)
        self.end_headers()


call("set_controller_id", 1)
# The cluster's id is its first member. Under the usual one it is taken to have no controller.
ctypes.memmove(cluster, b"test", 4)
server = HTTPServer(("127.0.0.1", 0), Control)
print(f"brokers {call('cluster_bootstraps').decode()} control {server.server_port} ready", flush=True)
server.serve_forever()
