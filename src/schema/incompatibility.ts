/** One reason why a reader's schema cannot read what a writer's wrote. */
export interface Incompatibility {
  /** Confluent's name for it. */
  errorType: string;
  /**
   * Avro: the reader's field, such as `guests[].age`, or empty for the root. Protobuf: a full name. JSON Schema: a
   * place in the reader's schema, such as `#/properties/age`.
   */
  path: string;
  description: string;
  cure: string;
}
