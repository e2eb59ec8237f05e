SET session_timezone = 'UTC', engine_file_truncate_on_insert = 1, enable_nullable_tuple_type = 1;
INSERT INTO FUNCTION file('tuples.parquet', Parquet, 'id UInt8, t Nullable(Tuple(a UInt8, b Array(String))), l Array(Nullable(Tuple(c Nullable(Int8))))') VALUES (1, NULL, [NULL, tuple(NULL), tuple(3)]), (2, (7, ['x']), []);
-- differs: a NULL structure is read back
SELECT * FROM file('tuples.parquet', Parquet, 'id UInt8, t Nullable(Tuple(a UInt8, b Array(String))), l Array(Nullable(Tuple(c Nullable(Int8))))') ORDER BY id;
--> 1	\N	[NULL,(NULL),(3)]
--> 2	(7,['x'])	[]
SELECT * FROM file('tuples.parquet', Parquet, 'id UInt8, `t.b` Array(String), `l.c` Array(Nullable(Int8))') ORDER BY id;
--> 1	[]	[NULL,NULL,3]
--> 2	['x']	[]

INSERT INTO FUNCTION file('other.parquet') SELECT toDate('2024-01-31') AS a, toDateTime(5) AS b, 'x'::Enum8('x' = 3) AS c, 'ab'::FixedString(2) AS d SETTINGS output_format_parquet_date_as_uint16 = 1, output_format_parquet_datetime_as_uint32 = 1, output_format_parquet_enum_as_byte_array = 0, output_format_parquet_fixed_string_as_fixed_byte_array = 0;
SELECT *, * APPLY toTypeName FROM 'other.parquet';
--> 19753	5	3	ab	UInt16	UInt32	Int8	String

-- Bloom filters lose no row, whatever the type, and whether or not the values are in a dictionary.
INSERT INTO FUNCTION file('bloom.parquet') SELECT toInt8(number % 100 - 50) AS small, toUInt32(4000000000 + number * 2) AS large, toString(number * 3) AS text, reinterpretAsUUID(sipHash128(number)) AS key, toDecimal64(number, 2) AS price FROM numbers(3000) SETTINGS output_format_parquet_row_group_size = 1000;
SELECT countIf(small = -7) FROM 'bloom.parquet' WHERE small = -7;
--> 30
SELECT text FROM 'bloom.parquet' WHERE large IN (4000000001, 4000002222, 4000005998) ORDER BY text;
--> 3333
--> 8997
SELECT large FROM 'bloom.parquet' WHERE text = '4500' OR text = '4501';
--> 4000003000
-- differs: ClickHouse fails on this filter
SELECT price FROM 'bloom.parquet' WHERE key = reinterpretAsUUID(sipHash128(2500::UInt64));
--> 2500
SELECT text FROM 'bloom.parquet' WHERE price = toDecimal64(1234, 2);
--> 3702
SELECT count() FROM 'bloom.parquet' WHERE NOT (text = '1') AND large NOT IN (4000000001, 4000000003);
--> 3000

-- Threads share one large row group.
INSERT INTO FUNCTION file('large.parquet') SELECT number AS id, range(number % 3) AS list FROM numbers(300000);
SELECT count(), sum(id), sum(length(list) * id) FROM 'large.parquet' SETTINGS max_threads = 4;
--> 300000	44999850000	45000050000
