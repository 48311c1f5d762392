import { recordJson } from './avro-schemas.js';

export const debezium = (type: string, name: string) => ({ type, 'connect.name': `io.debezium.time.${name}` });

export const connectDecimal = (scale: number, attributes = {}) => ({
  type: 'bytes',
  'connect.name': 'org.apache.kafka.connect.data.Decimal',
  'connect.parameters': { scale: String(scale) },
  ...attributes,
});

export const VARIABLE_DECIMAL = recordJson('io.debezium.data.VariableScaleDecimal', { scale: 'int', value: 'bytes' });
export const GOOGLE_DATE = recordJson('google.type.Date', { year: 'int', month: 'int', day: 'int' });

export const INFINITY = '9223372036825200000';
export const MINUS_INFINITY = '-9223372036832400000';

export const ORDER_PROTO = `syntax = "proto3";
import "confluent/type/decimal.proto"; import "google/type/date.proto";
import "google/type/decimal.proto"; import "google/type/timeofday.proto";
message Order {
  int32 id = 1; confluent.type.Decimal price = 2; google.type.Date due = 3;
  google.type.TimeOfDay at = 4; google.type.Decimal rate = 5; uint64 sent = 6;
}`;
