import com.fasterxml.jackson.core.*;
import java.io.*;
import java.nio.file.*;
import java.time.Instant;
import java.util.*;
import org.apache.avro.Schema;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;
import org.apache.avro.io.*;
import org.apache.avro.util.Utf8;

/**
 * The Avro routes with Java Avro and Jackson's streaming API. `Convert ROUTE SCHEMA FILE` prints the result; without
 * arguments it takes orders, as rivals.ts describes.
 */
public class Convert {
  interface Job {
    void run(InputStream input, OutputStream output) throws IOException;
  }

  static final JsonFactory JSON = new JsonFactory().setRootValueSeparator("\n");

  public static void main(String[] args) throws IOException {
    GenericData.get().setFastReaderEnabled(true);
    if (args.length > 0) {
      OutputStream output = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 20);
      job(args).run(new BufferedInputStream(new FileInputStream(args[2]), 1 << 20), output);
      output.close();
      return;
    }
    Map<String, Job> jobs = new HashMap<>();
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    for (Scanner orders = new Scanner(System.in); orders.hasNextLine(); ) {
      String[] order = orders.nextLine().split("\t", 3), words = order[2].split("\t");
      if (!jobs.containsKey(order[2])) jobs.put(order[2], job(words));
      byte[] input = Files.readAllBytes(Path.of(words[2]));
      long start = System.nanoTime();
      for (int left = Integer.parseInt(order[0]); left > 0; left--) {
        output.reset();
        jobs.get(order[2]).run(new ByteArrayInputStream(input), output);
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      Files.write(Path.of(order[1]), output.toByteArray());
      System.out.println(seconds);
    }
  }

  static Job job(String[] words) throws IOException {
    Schema schema = new Schema.Parser().parse(new File(words[1]));
    Schema wanted = words.length > 3 ? new Schema.Parser().parse(new File(words[3])) : schema;
    DatumWriter<Object> writer = new GenericDatumWriter<>(schema);
    DatumReader<Object> reader = new GenericDatumReader<>(schema, wanted);
    return switch (words[0]) {
      case "to_container" -> (input, output) -> {
        try (JsonParser json = JSON.createParser(input); DataFileWriter<Object> file = new DataFileWriter<>(writer)) {
          file.setCodec(CodecFactory.snappyCodec()).create(schema, output);
          while (json.nextToken() != null) file.append(read(schema, json));
        }
      };
      case "from_container" -> (input, output) -> {
        try (DataFileStream<Object> file = new DataFileStream<>(input, reader); JsonGenerator json = JSON.createGenerator(output)) {
          for (Object record = null; file.hasNext(); ) write(schema, record = file.next(record), json);
        }
      };
      case "to_avro" -> (input, output) -> {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(message, null);
        for (JsonParser json = JSON.createParser(input); json.nextToken() != null; message.reset()) {
          writer.write(read(schema, json), encoder);
          encoder.flush();
          int length = message.size();
          for (; length >= 128; length >>>= 7) output.write(length | 128);
          output.write(length);
          message.writeTo(output);
        }
      };
      default -> (input, output) -> {
        BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(input, null);
        try (JsonGenerator json = JSON.createGenerator(output)) {
          for (Object record = null; !decoder.isEnd(); write(wanted, record, json)) {
            decoder.readInt(); // The message's length, which its schema makes needless.
            record = reader.read(record, decoder);
          }
        }
      };
    };
  }

  static Object read(Schema schema, JsonParser json) throws IOException {
    switch (schema.getType()) {
      case RECORD:
        GenericRecord record = new GenericData.Record(schema);
        for (String name; (name = json.nextFieldName()) != null; ) {
          Schema.Field field = schema.getField(name);
          json.nextToken();
          record.put(field.pos(), read(field.schema(), json));
        }
        return record;
      case MAP:
        Map<String, Object> map = new LinkedHashMap<>();
        for (String key; (key = json.nextFieldName()) != null; ) {
          json.nextToken();
          map.put(key, read(schema.getValueType(), json));
        }
        return map;
      case ARRAY:
        List<Object> items = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) items.add(read(schema.getElementType(), json));
        return items;
      case UNION:
        return json.hasToken(JsonToken.VALUE_NULL) ? null : read(schema.getTypes().get(1), json);
      case LONG:
        return schema.getLogicalType() == null ? json.getLongValue() : Instant.parse(json.getText()).toEpochMilli();
      case ENUM: return new GenericData.EnumSymbol(schema, json.getText());
      case INT: return json.getIntValue();
      case DOUBLE: return json.getDoubleValue();
      case BOOLEAN: return json.getBooleanValue();
      default: return json.getText();
    }
  }

  static void write(Schema schema, Object value, JsonGenerator json) throws IOException {
    if (value == null) json.writeNull();
    else if (schema.isUnion()) write(schema.getTypes().get(1), value, json);
    else if (value instanceof GenericRecord record) {
      json.writeStartObject();
      for (Schema.Field field : schema.getFields()) {
        json.writeFieldName(field.name());
        write(field.schema(), record.get(field.pos()), json);
      }
      json.writeEndObject();
    } else if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName(entry.getKey().toString());
        write(schema.getValueType(), entry.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof List<?> items) {
      json.writeStartArray();
      for (Object item : items) write(schema.getElementType(), item, json);
      json.writeEndArray();
    } else if (value instanceof Utf8 text) json.writeUTF8String(text.getBytes(), 0, text.getByteLength());
    else if (value instanceof Long millis && schema.getLogicalType() != null) json.writeString(Instant.ofEpochMilli(millis).toString());
    else if (value instanceof GenericEnumSymbol<?> symbol) json.writeString(symbol.toString());
    else json.writeObject(value);
  }
}
