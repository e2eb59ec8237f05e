-- Types are inferred from the file's schema.
INSERT INTO FUNCTION file('a.avro') SELECT true AS b, toInt8(-3) AS i, 1.5 AS f, toDecimal32(-1.5, 2) AS d, toDate('2024-02-29') AS day, toDateTime64('1969-12-31 23:59:58.5', 3, 'UTC') AS t, 'y'::Enum8('x' = 1, 'y' = 5) AS e, toUUID('00112233-4455-6677-8899-aabbccddeeff') AS u, toFixedString('abc', 3) AS fs, [1, NULL] AS a, map('k', [1]) AS m, (1, 'z')::Tuple(p Int32, q String) AS r;
SELECT * APPLY toTypeName FROM (SELECT * EXCEPT r FROM 'a.avro');
--> Bool	Int32	Float64	Decimal(9, 2)	Date32	DateTime64(3)	Enum8(\'x\' = 0, \'y\' = 1)	UUID	FixedString(3)	Array(Nullable(Int32))	Map(String, Array(Int32))
SELECT * EXCEPT t, toUnixTimestamp64Milli(t) FROM 'a.avro';
--> true	-3	1.5	-1.5	2024-02-29	y	00112233-4455-6677-8899-aabbccddeeff	abc	[1,NULL]	{'k':[1]}	(1,'z')	-1500
SELECT r.q, count() FROM 'a.avro' GROUP BY 1;
--> z	1

-- A structure picks fields by name, also inside records, and may give them other types.
SELECT * FROM file('a.avro', Avro, '`r.q` String, i Int64, e String, day Date');
--> z	-3	y	2024-02-29
SELECT * FROM file('a.avro', Avro, 'i Int8, absent String');
--> error THERE_IS_NO_COLUMN
SELECT * FROM file('a.avro', Avro, 'i Int8, absent String') SETTINGS input_format_avro_allow_missing_fields = 1;
--> -3	
SELECT * FROM file('a.avro', Avro, 'i Array(Int8)');
--> error ILLEGAL_COLUMN
SELECT * FROM file('a.avro', Avro, 'a Array(Int8)');
--> [1,0]

-- differs: a value that does not fit is refused
SELECT * FROM file('a.avro', Avro, 'i UInt8');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: a name that the Enum lacks is refused with its own code
SELECT * FROM file('a.avro', Avro, 'e Enum8(\'x\' = 0, \'w\' = 1)');
--> error UNKNOWN_ELEMENT_OF_ENUM
-- differs: logical types convert by their meaning
SELECT d, toString(t, 'UTC'), toString(day), u FROM file('a.avro', Avro, 'd Float64, t DateTime64(6), day DateTime, u String');
--> -1.5	1969-12-31 23:59:58.500000	2024-02-29 00:00:00	00112233-4455-6677-8899-aabbccddeeff
-- differs: large unsigned numbers keep their values with no structure
INSERT INTO FUNCTION file('big.avro') SELECT toUInt32(4000000000) AS a, 18446744073709551615 AS b;
-- differs: as above
SELECT * FROM 'big.avro';
--> 4000000000	18446744073709551615

-- Each codec, over many blocks.
INSERT INTO FUNCTION file('c1.avro') SELECT number AS n, toString(number) AS s FROM numbers(70000) SETTINGS output_format_avro_codec = 'null';
INSERT INTO FUNCTION file('c2.avro') SELECT number AS n, toString(number) AS s FROM numbers(70000) SETTINGS output_format_avro_codec = 'deflate';
INSERT INTO FUNCTION file('c3.avro') SELECT number AS n, toString(number) AS s FROM numbers(70000) SETTINGS output_format_avro_codec = 'snappy';
INSERT INTO FUNCTION file('c4.avro') SELECT number AS n, toString(number) AS s FROM numbers(70000) SETTINGS output_format_avro_codec = 'zstd';
SELECT _file, count(), sum(n), sum(length(s)) FROM 'c?.avro' GROUP BY 1 ORDER BY 1;
--> c1.avro	70000	2449965000	338890
--> c2.avro	70000	2449965000	338890
--> c3.avro	70000	2449965000	338890
--> c4.avro	70000	2449965000	338890
SELECT 1 SETTINGS output_format_avro_codec = 'other' FORMAT Avro;
--> error BAD_ARGUMENTS

-- A file with no rows still has its columns.
INSERT INTO FUNCTION file('none.avro') SELECT toInt32(1) AS n WHERE 0;
SELECT count(), toTypeName(max(n)) FROM 'none.avro';
--> 0	Int32
INSERT INTO FUNCTION file('none.avro') SELECT 1;
--> error CANNOT_APPEND_TO_FILE
SELECT sumState(1) FORMAT Avro;
--> error ILLEGAL_COLUMN

-- The pattern says which strings are text.
INSERT INTO FUNCTION file('p.avro') SELECT 'a' AS name, 'b' AS blob SETTINGS output_format_avro_string_column_pattern = '^na';
SELECT extractAll(raw_blob, '"type":"(string|bytes)"') FROM file('p.avro', RawBLOB);
--> ['string','bytes']
