// Schemas with protoc's verdicts. The unit tests hold us to them, and the interop tests hold them to protoc.
import { EDITION, PROTO2, PROTO3 } from './support.js';

const p2 = (body) => PROTO2 + body;
const p3 = (body) => PROTO3 + body;
const ed = (body) => EDITION + body;
const ed24 = (body) => `edition = "2024";\n${body}`;
const m2 = (body) => p2(`message M { ${body} }`);
const m3 = (body) => p3(`message M { ${body} }`);
const med = (body) => ed(`message M { ${body} }`);
const custom = (body) => p2(`import "options.proto"; ${body}`);
const nested = (depth) => p3(`${'message M { '.repeat(depth)}${'}'.repeat(depth)}`);

/** What any case may import. */
export const IMPORTS = {
  'closed.proto': p2(
    'package old; enum Closed { ONE = 1; } message Base { optional int32 a = 1; extensions 10 to 20; }',
  ),
  'hides.proto': p3('import "closed.proto";'),
  'shows.proto': p3('import public "closed.proto";'),
  'shows-twice.proto': p3('import public "shows.proto";'),
  'extends.proto': p2('import "closed.proto"; extend old.Base { optional int32 taken = 10; }'),
  'lite.proto': p3('option optimize_for = LITE_RUNTIME;'),
  'loop-a.proto': p3('import "loop-b.proto";'),
  'loop-b.proto': p3('import "loop-a.proto";'),
  'options.proto': p2(`package o; import "google/protobuf/descriptor.proto"; import "google/protobuf/any.proto";
    enum Color { RED = 1; GREEN = 2; }
    message Rule { optional string text = 1; repeated sint32 numbers = 2; optional Rule next = 3; repeated Rule all = 4;
      map<string, int32> counts = 5; optional Color color = 6; oneof pick { bool yes = 7; double ratio = 8; }
      optional group Part = 9 { optional fixed64 big = 1; } optional google.protobuf.Any any = 10;
      repeated float floats = 11 [packed = true]; extensions 100; }
    message Strict { required int32 a = 1; optional int32 b = 2; }
    extend Rule { optional bytes more = 100; }
    extend google.protobuf.FileOptions { optional Rule rule = 5000; optional uint32 count = 5001; repeated string tag = 5002;
      optional Color color = 5003; optional bool flag = 5004; optional float share = 5005; optional Strict strict = 5006;
      repeated Rule rules = 5007; optional sfixed64 wide = 5008; }
    extend google.protobuf.MessageOptions { optional int32 on_message = 5000; }
    extend google.protobuf.FieldOptions { optional int32 on_field = 5000; }
    extend google.protobuf.OneofOptions { optional int32 on_oneof = 5000; }
    extend google.protobuf.EnumOptions { optional int32 on_enum = 5000; }
    extend google.protobuf.EnumValueOptions { optional int32 on_value = 5000; }
    extend google.protobuf.ServiceOptions { optional int32 on_service = 5000; }
    extend google.protobuf.MethodOptions { optional int32 on_method = 5000; }
    extend google.protobuf.ExtensionRangeOptions { optional int32 on_range = 5000; }`),
};

/** Each with words that the refusal must hold. */
export const INVALID: [text: string, cause: string][] = [
  // Tokens and grammar
  ['syntax = "proto4";', '"proto2" or "proto3"'],
  ['syntax = proto3;', 'in quotes'],
  ['syntax = “proto3”;', 'U+201C'],
  ['edition = "2022";', 'not supported'],
  ['package a; syntax = "proto3";', 'first statement'],
  ['{"type": "record"}', 'Avro schema'],
  ['message M { int32 a = 1; }', 'syntax = "proto3"'],
  [p3('message M { int32 a = 1 }'), 'expected ";", found "}"'],
  [p3('message M { int32 a = 1;'), 'never closed'],
  [p3('message M {} }'), 'found "}"'],
  [p3('/* open'), 'never closed'],
  [p3('/* a /* b */'), 'cannot hold'],
  [p3('# comment'), 'found "#"'],
  [p3('message Café {}'), 'U+00E9'],
  [p3('message\u00a0M {}'), 'U+00A0'],
  [p3('message 1M {}'), 'runs into'],
  [p3('message a.B {}'), 'expected "{"'],
  [p3('package a; package b;'), 'one package'],
  [p3('package .a;'), 'package name'],
  [p3(`package ${'a.'.repeat(101)}a;`), 'too long'],
  [p3('option java_package = "a\nb";'), 'not closed'],
  [p3('option java_package = "\\q";'), 'unknown escape'],
  [p3('option java_package = "\\x";'), 'unknown escape'],
  [p3('option java_package = "\\u12";'), 'unknown escape'],
  [m3('int32 a = 08;'), 'octal'],
  [m3('int32 a = 1.0;'), 'a field number'],
  [m3('int32 a = -1;'), 'a field number'],
  [m3('int32 a = 0x;'), 'runs into'],
  [m3('int32 a;'), 'expected "="'],
  [m3('int32 a = 1 [];'), 'option name'],
  [m3('int32 a = 1 [deprecated = true,];'), 'option name'],
  [nested(32), 'deeper than 31'],
  // Numbers, names and ranges
  [m3('int32 a = 0;'), 'from 1 to 536870911'],
  [m3('int32 a = 536870912;'), 'from 1 to 536870911'],
  [m3('int32 a = 99999999999;'), 'out of range'],
  [m3('int32 a = 19000;'), 'keeps for itself'],
  [m3('int32 a = 1; string b = 1;'), 'taken by M.a'],
  [m3('int32 a = 1; string a = 2;'), 'M.a is already defined'],
  [m3('int32 a = 1; message a {}'), 'already defined'],
  [m3('int32 o = 1; oneof o { int32 b = 2; }'), 'already defined'],
  [p3('message M {} enum M { A = 0; }'), 'already defined'],
  [m3('reserved 2 to 5; int32 a = 3;'), 'reserved range'],
  [m3('reserved "a"; int32 a = 1;'), 'is reserved'],
  [m3('reserved "a", "a";'), 'reserved twice'],
  [m3('reserved 1 to 5, 5 to 9;'), 'overlaps'],
  [m3('reserved 5 to 2;'), 'ends before'],
  [m3('reserved 0;'), 'start at 1'],
  [m3('reserved 1, "a";'), 'a field number'],
  [m3('reserved a;'), 'in quotes'],
  [med('reserved "a";'), 'without quotes'],
  [m3('int32 a_b = 1; int32 aB = 2;'), 'JSON name "aB"'],
  [m3('int32 a = 1; int32 b = 2 [json_name = "a"];'), 'JSON name "a"'],
  [m3('int32 a_b = 1 [json_name = "x"]; int32 aB = 2;'), 'JSON name "aB"'],
  [m2('optional int32 a = 1 [json_name = "x"]; optional int32 b = 2 [json_name = "x"];'), 'JSON name "x"'],
  [m3('int32 a = 1 [json_name = "[x]"];'), 'square brackets'],
  [m3('int32 a = 1 [json_name = "a\\0"];'), 'NUL'],
  [m3('int32 a = 1 [json_name = x];'), 'in quotes'],
  [m3('int32 a = 1 [json_name = "x", json_name = "y"];'), 'set twice'],
  // Types and imports
  [m3('strng a = 1;'), 'did you mean `string`?'],
  [p3('message Address {} message M { Adress a = 1; }'), 'did you mean `Address`?'],
  [m3('google.protobuf.Timestamp t = 1;'), 'is its file imported'],
  [m3('int32 a = 1; M.a b = 2;'), 'not a type'],
  [p3('package a.b; message X {} message M { message a {} a.b.X x = 1; }'), '".a.b.X"'],
  [p3('import "closed.proto"; message M { old.Bass b = 1; }'), 'did you mean `Base`?'],
  [p3('import "google/protobuf/timestamps.proto";'), 'did you mean `google/protobuf/timestamp.proto`?'],
  [p3('import "nowhere.proto";'), 'was not found'],
  [p3('import "close.proto";'), 'did you mean `closed.proto`?'],
  [p3('import "closed.proto"; import "closed.proto";'), 'imported twice'],
  [p3('import "loop-a.proto";'), 'import each other'],
  [p3('import "hides.proto"; message M { old.Base b = 1; }'), 'does not import'],
  [p3('package old; import "closed.proto"; message Base {}'), 'already defined in closed.proto'],
  [p3('package old.Base; import "closed.proto";'), 'name of a message'],
  [p3('import "closed.proto"; message old {}'), 'already defined'],
  [p3('import "lite.proto";'), 'LITE_RUNTIME'],
  [p3('import "closed.proto"; message M { old.Closed c = 1; }'), 'closed (proto2) enum'],
  [p3('enum E { A = 0; } service S { rpc F(E) returns (E); }'), 'is an enum'],
  [p3('message M {} service S { rpc F(M) returns (N); }'), '"N" is not defined'],
  [p3('message M {} service S { rpc M(M) returns (M); }'), 'not a type'],
  [p3('message M {} service S { rpc F(M) returns (M); rpc F(M) returns (M); }'), 'already defined'],
  [p3('service S { rpc F(int32) returns (int32); }'), 'not defined'],
  // Labels, oneofs, maps and groups
  [m3('required int32 a = 1;'), 'only proto2'],
  [m3('optional repeated int32 a = 1;'), 'expected "="'],
  [m3('oneof o {}'), 'at least one field'],
  [m3('oneof o { repeated int32 a = 1; }'), 'cannot be "repeated"'],
  [m3('oneof o { optional int32 a = 1; }'), 'cannot be "optional"'],
  [m3('oneof o { int32 a = 1;; }'), 'expected a type'],
  [m3('oneof o { map<int32, int32> m = 1; }'), 'inside "oneof"'],
  [m3('repeated map<int32, int32> m = 1;'), 'takes no'],
  [m3('map<float, int32> m = 1;'), 'keys must be'],
  [m3('map<bytes, int32> m = 1;'), 'keys must be'],
  [m3('map<M, int32> m = 1;'), 'keys must be'],
  [m3('enum E { A = 0; } map<E, int32> m = 1;'), 'keys must be'],
  [m3('map<int32, map<int32, int32>> m = 1;'), 'expected ">"'],
  [m3('map<int32, int32> a = 1; message AEntry {}'), 'already defined'],
  [m3('map<int32, int32> a = 1; AEntry b = 2;'), 'map entry'],
  [m2('enum E { A = 1; } map<int32, E> m = 1;'), 'must be 0'],
  [m3('message X { option map_entry = true; } repeated X x = 1;'), 'map entry'],
  [m3('message X { option map_entry = true; }'), 'map_entry'],
  [m3('group G = 1 {}'), 'only proto2'],
  [med('group G = 1 {}'), 'only proto2'],
  [m2('optional group g = 1 {}'), 'capital letter'],
  [m2('optional group G = 1;'), 'expected "{"'],
  // Defaults and standard options
  [m3('int32 a = 1 [default = 1];'), 'cannot have a default'],
  [m2('repeated int32 a = 1 [default = 1];'), 'cannot have a default'],
  [m2('optional M a = 1 [default = x];'), 'cannot have a default'],
  [m2('optional int32 a = 1 [default = 2147483648];'), 'to 2147483647'],
  [m2('optional uint64 a = 1 [default = -0];'), 'from 0'],
  [m2('optional int32 a = 1 [default = 1.5];'), 'an integer'],
  [m2('optional bool a = 1 [default = 1];'), 'true or false'],
  [m2('optional string a = 1 [default = x];'), 'in quotes'],
  [m2('optional double a = 1 [default = Infinity];'), 'a number'],
  [m2('enum E { A = 1; } optional E a = 1 [default = B];'), 'value of the enum'],
  [m2('enum E { A = 1; } optional E a = 1 [default = 1];'), 'value of the enum'],
  [m2('optional int32 a = 1 [default = 1, default = 2];'), 'set twice'],
  [m3('int32 a = 1 [packed = true];'), 'cannot be packed'],
  [m3('repeated string a = 1 [packed = true];'), 'cannot be packed'],
  [m3('int32 a = 1 [lazy = true];'), 'cannot be lazy'],
  [m3('int32 a = 1 [jstype = JS_STRING];'), 'jstype'],
  [m3('int32 a = 1 [deprecated = "true"];'), 'true or false'],
  [p3('option java_pakage = "a";'), 'did you mean `java_package`?'],
  [p3('option java_package = a;'), 'in quotes'],
  [p3('option java_package = "a"; option java_package = "a";'), 'set twice'],
  [p3('option java_package.x = "a";'), 'not a single message'],
  [p3('option optimize_for = FAST;'), 'value of the enum'],
  [p3('option uninterpreted_option = {};'), 'unknown option'],
  [m3('option packed = true;'), 'unknown option'],
  // Enums
  [p3('enum E {}'), 'at least one value'],
  [p3('enum E { A = 1; }'), 'must be 0'],
  [ed('enum E { A = 1; }'), 'must be 0'],
  [p3('enum E { A = 0; B = 0; }'), 'allow_alias'],
  [p3('enum E { option allow_alias = true; A = 0; }'), 'no aliases'],
  [p3('enum E { option allow_alias = false; A = 0; }'), 'no aliases'],
  [p3('enum E { A = 0; } enum F { A = 0; }'), 'give them a prefix'],
  [p3('enum E { A = 0; B = 2147483648; }'), 'out of range'],
  [p3('enum E { A = 0; reserved 0; }'), 'is reserved'],
  [p3('enum E { A = 0; reserved "A"; }'), 'is reserved'],
  [p3('enum E { A = 0; reserved 1 to 3, 3; }'), 'overlaps'],
  [p3('enum E { A = 0; reserved -1 to -3; }'), 'ends before'],
  [p3('enum Color { RED = 0; COLOR_RED = 1; }'), 'differ only'],
  [p2('enum E { ON = 0; on = 1; }'), 'differ only'],
  [p3('enum E { A = 0, B = 1 }'), 'expected ";"'],
  // Extensions
  [m3('extensions 1 to 5;'), 'cannot have extensions'],
  [m2('extensions 1 to 5; optional int32 a = 2;'), 'extension range'],
  [m2('extensions 1 to 5; reserved 5;'), 'overlaps'],
  [m2('extensions 1 to 536870912;'), 'end at'],
  [m2('extensions 0;'), 'start at 1'],
  [m2('extensions 1; extend M { optional int32 a = 2; }'), 'does not declare'],
  [m2('extensions 1; extend M { required int32 a = 1; }'), 'cannot be required'],
  [m2('extensions 1; extend M { optional int32 a = 1; optional int32 b = 1; }'), 'taken by'],
  [m2('extensions 1; extend M { optional int32 a = 1 [json_name = "x"]; }'), 'json_name'],
  [m2('extensions 1; extend M { map<int32, int32> a = 1; }'), 'inside "extend"'],
  [m2('extensions 1; extend M {}'), 'at least one field'],
  [p2('extend N { optional int32 a = 1; }'), 'not defined'],
  [p3('import "closed.proto"; extend old.Base { int32 b = 10; }'), 'only for custom options'],
  [m2('option message_set_wire_format = true; optional int32 a = 1; extensions 4 to max;'), 'extensions only'],
  [m2('option message_set_wire_format = true; extensions 4; extend M { optional int32 a = 4; }'), 'single message'],
  // Custom options
  [p3('option (o.count) = 1;'), 'import the file'],
  [custom('option (o.on_field) = 1;'), 'not an extension of google.protobuf.FileOptions'],
  [custom('option (o.Rule) = 1;'), 'not an extension'],
  [custom('option (o.count) = -1;'), 'from 0'],
  [custom('option (o.flag) = t;'), 'true or false'],
  [custom('option (o.color) = 1;'), 'value of the enum'],
  [custom('option (o.tag) = ["a"];'), 'expected a value'],
  [custom('option (o.count) = {};'), 'an integer'],
  [custom('option (o.rule) = 1;'), 'in braces'],
  [custom('option (o.rule) = { txet: "a" };'), 'did you mean `text`?'],
  [custom('option (o.rule) = { text "a" };'), 'expected ":"'],
  [custom('option (o.rule) = { text: "a" text: "b" };'), 'set twice'],
  [custom('option (o.rule) = { text: ["a"] };'), 'in quotes'],
  [custom('option (o.rule) = { color: 9 };'), 'value of the enum'],
  [custom('option (o.rule) = { yes: true ratio: 1 };'), 'two members'],
  [custom('option (o.rule) = { text: "a" }; option (o.rule).text = "b";'), 'set twice'],
  [custom('option (o.rule).text = "b"; option (o.rule) = {};'), 'set twice'],
  [custom('option (o.rules).text = "a";'), 'not a single message'],
  [custom('option (o.strict) = { b: 1 };'), 'required field'],
  [custom('option (o.rule) = { any { [type.googleapis.com/o.None] {} } };'), 'known type'],
  [custom('option (o.rule) = { any { [example.com/o.Rule] {} } };'), 'unknown option'],
  // Editions
  [med('optional int32 a = 1;'), 'features.field_presence'],
  [med('required int32 a = 1;'), 'features.field_presence'],
  [med('repeated int32 a = 1 [packed = true];'), 'repeated_field_encoding'],
  [p3('option features.field_presence = EXPLICIT;'), 'features need'],
  [ed('option features.field_presence = LEGACY_REQUIRED;'), 'all its fields'],
  [ed('option features.enum_type = ENUM_TYPE_UNKNOWN;'), 'UNKNOWN'],
  [ed('import option "options.proto";'), 'edition 2024 has'],
  [ed('export message M {}'), 'expected "message", "enum", "service"'],
  [ed24('import weak "closed.proto";'), 'edition 2024 has'],
  [ed24('import option "options.proto"; import "closed.proto";'), 'must come last'],
  [ed24('import "options.proto"; import option "options.proto";'), 'imported twice'],
  [ed24('export service S {}'), 'expected "message" or "enum"'],
  [ed('option features.enforce_naming_style = STYLE2024;'), 'after edition 2023'],
  [ed('option java_string_check_utf8 = true;'), 'editions replace'],
  [med('option features.field_presence = IMPLICIT;'), 'cannot be set on this message'],
  [med('int32 a = 1 [features.field_presence = IMPLICIT, default = 1];'), 'cannot have a default'],
  [med('M a = 1 [features.field_presence = IMPLICIT];'), 'cannot be implicit'],
  [med('repeated int32 a = 1 [features.field_presence = EXPLICIT];'), 'cannot set field_presence'],
  [med('oneof o { int32 a = 1 [features.field_presence = EXPLICIT]; }'), 'cannot set field_presence'],
  [med('int32 a = 1 [features.repeated_field_encoding = EXPANDED];'), 'not repeated'],
  [med('repeated M a = 1 [features.repeated_field_encoding = PACKED];'), 'cannot be packed'],
  [med('bytes a = 1 [features.utf8_validation = NONE];'), 'no string'],
  [med('int32 a = 1 [features.message_encoding = DELIMITED];'), 'not a message'],
  [med('map<int32, M> a = 1 [features.message_encoding = DELIMITED];'), 'not a message'],
  [ed('import "closed.proto"; message M { old.Closed c = 1 [features.field_presence = IMPLICIT]; }'), 'must be open'],
];

export const VALID: string[] = [
  '',
  '// only a comment',
  'message M { optional int32 a = 1; }',
  `\ufeffsyntax = 'pro' "to3";\r\n\r\nmessage M {\r\n\tint32 a = 1; // ends é\r\n}\r\n`,
  p3(';; message M { ; int32 a = 0x1F; int32 b = 017; ; } ; /**/ /***/ /* é */'),
  p3('message M { a . b /* c */ . M m = 1; . a.b.M n = 2; } package a.b;'),
  p3('message message { int32 message = 1; int32 option = 2; string string = 3; .message m = 4; bool to = 5; }'),
  p3('message map {} message stream {} message int32 {} message M { map m = 1; stream s = 2; .int32 i = 3; }'),
  p3('message M { int32 __proto__ = 1; int32 constructor = 2; int32 _ = 3; int32 a_1_b = 4; int32 A__B_ = 5; }'),
  p3('message X {} message M { int32 X = 1; X x = 2; message N { message X {} X inner = 1; .X outer = 2; } }'),
  p3('package p; message A { message B { enum E { Z = 0; } } } message M { A.B.E e = 1; message p {} .p.A a = 2; }'),
  nested(31),
  m3('int32 a = 536870911; int32 b = 18999; int32 c = 20000; reserved 1, 5 to 9, 19000 to 19999; reserved "x", "y z";'),
  m3('reserved 100 to max;'),
  m3(
    'optional int32 a = 1; int32 _a = 2 [json_name = "z"]; oneof o { M m = 3; } optional M _b = 4; oneof X_a { bool c = 5; }',
  ),
  m3('int32 a = 1 [json_name = "é \\" b"]; int32 b = 2 [json_name = ""]; int32 c = 3 [json_name = "c"];'),
  m3('int32 a = 1 [json_name = "b"]; int32 b = 2 [json_name = "a"];'),
  m3('int32 a = 1; int32 A = 2;'),
  m3('option deprecated_legacy_json_field_conflicts = true; int32 a = 1; int32 b = 2 [json_name = "a"];'),
  m2('optional int32 a_b = 1; optional int32 aB = 2; optional int32 c = 3 [json_name = "aB"];'),
  m3('map<bool, M> a_b = 1; message N {} map<sfixed64, bytes> _c = 2; map<string, N> d1 = 3 [deprecated = true];'),
  m3('repeated string a = 1 [packed = false]; int64 b = 2 [jstype = JS_STRING]; M c = 3 [lazy = true];'),
  m2(`optional int32 a = 1 [default = -0x80000000]; optional uint64 b = 2 [default = 18446744073709551615];
    optional float c = 3 [default = 0.1]; optional double d = 4 [default = -inf]; optional double e = 5 [default = nan];
    optional double f = 6 [default = 1e30]; optional double g = 7 [default = .5]; optional double h = 8 [default = 0x10];
    optional string i = 9 [default = "a\\n\\"\\u00e9\\U0001F989\\ud83e\\udd89" '\\\\']; optional bool k = 11 [default = true];
    optional bytes j = 10 [default = "\\0\\377\\x7f\\a\\?'é"]; optional double l = 12 [default = -0.0];
    optional float m = 13 [default = 16777217]; optional double n = 14 [default = 123456789012345678901234567890];
    optional int64 o = 15 [default = -0]; optional string p = 16 [default = ""]; optional float q = 17 [default = 1.];`),
  m2('enum E { inf = 1; true = 2; } optional E a = 1 [default = inf]; oneof o { E b = 2 [default = true]; }'),
  m2(`message A {} optional group First = 2 { repeated group Deep = 1 {} } message B {} extensions 10 to 20, 30;
    extend M { optional group Added = 10 {} } oneof o { int32 n = 3; group Second = 1 [deprecated = true] {} } message C {}`),
  p2('message A { extensions 1 to max; } extend A { repeated group G = 1 {} optional A a = 2; } message B {}'),
  m2('option message_set_wire_format = true; extensions 4 to max; extend M { optional M m = 1000000000; }'),
  p2('enum E { B = 5; A = -2147483648; reserved -9 to -3, 100 to max; reserved "C"; }'),
  p3('enum Color { option allow_alias = true; RED = 0; COLOR_RED = 0; FOO_BAR = 2; FOOBAR = 1; COLOR = 3; }'),
  p3(
    'import "shows-twice.proto"; import weak "hides.proto"; import public "extends.proto"; message M { old.Base b = 1; }',
  ),
  p2(
    'import "closed.proto"; import "google/protobuf/struct.proto"; message M { optional google.protobuf.NullValue n = 1; }',
  ),
  p3(
    'option optimize_for = LITE_RUNTIME; import "lite.proto"; option java_package = "a" "b"; option cc_enable_arenas = false;',
  ),
  p3(`message M {} service S { option deprecated = true; rpc A(M) returns (stream .M); ;
    rpc B(stream M) returns (M) { option idempotency_level = IDEMPOTENT; ; } }`),
  p3(`import "google/protobuf/descriptor.proto"; message M { int32 a = 1 [(own) = 0, (M.inner) = "x"];
    extend google.protobuf.FieldOptions { optional string inner = 5001; } } extend google.protobuf.FieldOptions { int32 own = 5000; }`),
  custom(`option (o.count) = 4294967295; option (o.tag) = "b"; option (.o.tag) = "a"; option (o.color) = GREEN;
    option (o.flag) = false; option (o.share) = -1.1; option (o.wide) = -9223372036854775808;`),
  custom(`option (o.rule) = { text: "a" 'b', numbers: [1, -2]; numbers: 3 next < color: 2 yes: t > all: [{}, { ratio: -Infinity }]
    all {} counts { key: "k" value: 1 } Part { big: 0xFFFFFFFFFFFFFFFF } [o.more]: "\\xff" floats: [0.1, 3, 1.5]
    any { [type.googleapis.com/o.Strict] { a: 1 } } };`),
  custom(
    'option (o.rule).next.text = "a"; option (o.rule).(o.more) = "b"; option (o.rule).part.big = 1; option (o.rules) = {};',
  ),
  custom(
    'option (o.rule) = { text: "a" }; option (o.rule).color = RED; option (o.strict).a = 1; option (o.share) = inf;',
  ),
  custom(`package o.inner; message M { option (on_message) = 1; oneof o { option (on_oneof) = 2; int32 a = 1 [(on_field) = 3]; }
    extensions 5, 7 to 9 [(on_range) = 4]; } enum E { option (on_enum) = 5; A = 1 [(on_value) = 6]; }
    service S { option (on_service) = 7; rpc F(M) returns (M) { option (on_method) = 8; } }`),
  ed(`option features.field_presence = IMPLICIT; option features.enum_type = CLOSED; option features.message_encoding = DELIMITED;
    enum E { A = 1; } message M { reserved x, y; E e = 1 [features.field_presence = EXPLICIT, default = A]; repeated E r = 2;
      M m = 3; map<string, M> map = 4 [features.utf8_validation = NONE]; extensions 10; oneof o { E one = 5; }
      int32 needed = 6 [features = { field_presence: LEGACY_REQUIRED }]; } extend M { E more = 10; }`),
  med('option features.json_format = LEGACY_BEST_EFFORT; int32 a_b = 1; int32 aB = 2;'),
  ed24(`import "closed.proto"; import option "options.proto"; option (o.rule).text = "a";
    option features.default_symbol_visibility = EXPORT_ALL; option features.enforce_naming_style = STYLE_LEGACY;
    local message M { export enum E { A = 0; } export message N {} old.Base b = 1; repeated E e = 2; } export enum F { B = 0; }`),
  ed('message export {} message M { export a = 1; }'),
  ed('import "google/protobuf/cpp_features.proto"; option features.(pb.cpp).string_type = VIEW;'),
];
