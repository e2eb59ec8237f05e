-- With no schema, the columns give one. Groups of columns are numbered in ClickHouse's order.
SELECT replaceRegexpAll(structureToProtobufSchema('ID Nullable(Int8), grid Array(Array(Date)), m Map(UUID, Tuple(Decimal(9, 2), Enum8(\'a\' = 4))), `n.x` Array(Bool)', 'row'), '\\s+', ' ');
--> syntax = "proto3"; message Row { int32 id = 1; message Grid { repeated uint32 grid = 1; } repeated Grid grid = 2; message MValue { bytes e1 = 1; enum E2 { a = 0; } E2 e2 = 2; } map<string, MValue> m = 3; message N { repeated bool x = 1; } N n = 4; } 
SELECT arrayMap(name -> length(name), extractAll(structureToProtobufSchema(arrayStringConcat(arrayMap(i -> concat('`', repeat('g', i), '.x` Int8'), range(1, 14)), ', ')), 'Gg* (g+) ='));
--> [13,12,10,8,9,7,6,5,4,1,3,11,2]
SELECT 1 FORMAT Protobuf;
--> error BAD_ARGUMENTS
INSERT INTO FUNCTION file('g', Protobuf) SELECT number AS n, repeat('x', number * 200) AS s, [[1], []] AS a FROM numbers(2);
SELECT length(b), cityHash64(b) FROM file('g', RawBLOB, 'b String');
--> 222	8408797858195997660
SELECT * FROM file('g', Protobuf);
--> error BAD_ARGUMENTS

INSERT INTO FUNCTION file('shop.proto', RawBLOB) SELECT 'syntax = "proto3"; message Order { enum State { NEW = 0; PAID = 1; LOST = 500; } message Item { string name = 1; sint32 count = 2; } message Note { string text = 1; } fixed64 id = 1; State state = 2; repeated Item items = 3; map<string, double> extra = 4; Note note = 5; string total = 6; uint32 day = 7; oneof payer { string card = 8; int32 account = 9; } }';
SET format_schema = 'shop:Order';
DESCRIBE file('g', Protobuf) SETTINGS describe_compact_output = 1, print_pretty_type_names = 0;
--> id	UInt64
--> state	Enum16(\'NEW\' = 0, \'PAID\' = 1, \'LOST\' = 500)
--> items	Array(Tuple(name String, count Int32))
--> extra	Map(String, Float64)
--> note_text	String
--> total	String
--> day	UInt32
--> card	String
--> account	Int32
INSERT INTO FUNCTION file('o', Protobuf) SELECT 7 AS ID, 'lost'::Enum8('new' = 1, 'paid' = 2, 'lost' = 3) AS state, ['a', 'b'] AS `items.name`, [-1, 0] AS `items.count`, map('k', 0.5) AS extra, 'hi' AS note_text, toDecimal32(19.5, 2) AS total, toDate('2024-02-29') AS day, 'visa' AS card, 1 AS other;
SELECT hex(*) FROM file('o', RawBLOB);
--> 3C09070000000000000010F4031A050A016110011A030A0162220C0A016B11000000000000E03F2A040A026869320431392E3538C69A01420476697361
SELECT * FROM file('o', Protobuf);
--> 7	LOST	[('a',-1),('b',0)]	{'k':0.5}	hi	19.5	19782	visa	0
SELECT * FROM file('o', Protobuf, 'state String, items_count Array(Int8), total Decimal(9, 3), day Date, account Nullable(Int32), other String');
--> LOST	[-1,0]	19.5	2024-02-29	\N	
SELECT * FROM file('o', Protobuf, 'other String');
--> error NO_COLUMNS_SERIALIZED_TO_PROTOBUF_FIELDS
SELECT * FROM file('o', Protobuf) SETTINGS format_schema = 'shop:Absent';
--> error BAD_ARGUMENTS
-- differs: a value that does not fit is refused with one code in all formats
SELECT * FROM file('o', Protobuf, 'items_count Array(UInt8)');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: the arrays of one list must agree
SELECT ['a'] AS `items.name`, [1, 2] AS `items.count` FORMAT Protobuf;
--> error SIZES_OF_ARRAYS_DONT_MATCH

-- differs: a zero does not displace the other value of its oneof
INSERT INTO FUNCTION file('one', Protobuf) SELECT 'visa' AS card, 0 AS account;
-- differs: as above
SELECT hex(*) FROM file('one', RawBLOB);
--> 06420476697361

-- A field that a row leaves out is zero. Only a column that has no field takes the table's default.
CREATE TABLE orders (id UInt64, account Int32 DEFAULT 1, twice Int32 DEFAULT id * 2) ENGINE = Memory;
INSERT INTO orders FROM INFILE 'o' FORMAT Protobuf;
SELECT * FROM orders;
--> 7	0	14

-- The other framings.
INSERT INTO FUNCTION file('s', ProtobufSingle) SELECT 7 AS id;
SELECT id, (SELECT hex(*) FROM file('s', RawBLOB)) FROM file('s', ProtobufSingle);
--> 7	090700000000000000
INSERT INTO FUNCTION file('s2', ProtobufSingle) SELECT number AS id FROM numbers(2);
--> error NO_ROW_DELIMITER
INSERT INTO FUNCTION file('l', ProtobufList) SELECT number AS id, toString(number) AS card FROM numbers(100000);
SELECT count(), sum(id), max(card) FROM file('l', ProtobufList);
--> 100000	4999950000	99999

-- A schema in a setting; defaults and required fields; lists packed or not; fields out of order, unknown or twice.
SET format_schema_source = 'string', format_schema_message_name = 'M', format_schema = 'syntax = "proto2"; message M { required int32 a = 1; optional int32 b = 2 [default = 9]; repeated int32 c = 3; optional M next = 4; }';
SELECT * FROM format(Protobuf, 'a Int32, b Int32, c Array(Int32), next Tuple(a Int32)', unhex('0F' || '1801' || '0805' || '1A020203' || '7A0100' || '22020806'));
--> 5	9	[1,2,3]	(6)
SELECT 1 AS b FORMAT Protobuf;
--> error NO_COLUMN_SERIALIZED_TO_REQUIRED_PROTOBUF_FIELD
-- differs: the last value counts, as the specification has it
SELECT * FROM format(Protobuf, 'a Int32', unhex('0408010802'));
--> 2
-- differs: every format has one code for data that ends too soon
SELECT * FROM format(Protobuf, 'a Int32', unhex('7F0801'));
--> error CANNOT_READ_ALL_DATA
SELECT 1 AS a SETTINGS format_schema = 'message {' FORMAT Protobuf;
--> error CANNOT_PARSE_PROTOBUF_SCHEMA

SET format_schema = 'syntax = "proto3"; import "google/protobuf/wrappers.proto"; message M { google.protobuf.Int32Value w = 1; int32 n = 2; repeated int32 a = 3; }';
-- differs: the well-known types need no files, and a zero is not taken for a NULL
INSERT INTO FUNCTION file('w', Protobuf) SELECT arrayJoin([0, NULL, 5]) AS w, w AS n;
-- differs: as above
SELECT * FROM file('w', Protobuf, 'w Nullable(Int32), n Nullable(Int32)');
--> 0	0
--> \N	\N
--> 5	5
-- differs: a NULL is not dropped from its array
SELECT [1, NULL] AS a FORMAT Protobuf;
--> error CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN

SET format_schema = '';
INSERT INTO FUNCTION file('t', Protobuf) SELECT toDateTime64('2024-01-31 10:00:00', 3, 'UTC') AS t;
SELECT * FROM file('t', Protobuf, 't DateTime64(3, \'UTC\')');
--> 2024-01-31 10:00:00.000
-- differs: the generated schema does not drop a fraction
INSERT INTO FUNCTION file('t', Protobuf) SELECT toDateTime64('2024-01-31 10:00:00.5', 3, 'UTC') AS t;
--> error CANNOT_CONVERT_TYPE
