SET session_timezone = 'UTC', engine_file_truncate_on_insert = 1;
INSERT INTO FUNCTION file('types.orc') SELECT true AS a, 200::UInt8 AS b, 1.5::Decimal(30, 2) AS c, toDate('2024-01-31') AS d, toDateTime64('1960-01-31 10:00:00.25', 2) AS e, toIPv4('200.1.2.3') AS f, toIPv6('::1') AS g, -5::Int128 AS h, map('k', [NULL, 1]) AS i, (1, 'x') AS j;
-- differs: an unsigned integer is stored as a wider type
SELECT * EXCEPT (g, h), * EXCEPT j APPLY toTypeName FROM 'types.orc';
--> true	200	1.5	2024-01-31	1960-01-31 10:00:00.250000000	-939458045	{'k':[NULL,1]}	(1,'x')	Nullable(Bool)	Nullable(Int16)	Nullable(Decimal(30, 2))	Nullable(Date32)	Nullable(DateTime64(9))	Nullable(Int32)	Nullable(String)	Nullable(String)	Map(String, Array(Nullable(Int16)))

-- A structure restores the types that ORC lacks.
SELECT * FROM file('types.orc', ORC, 'b UInt8, d Date, f IPv4, g IPv6, h Int128');
--> 200	2024-01-31	200.1.2.3	::1	-5
INSERT INTO FUNCTION file('unsigned.orc') SELECT 65535 AS a, 4294967295 AS b, 18446744073709551615 AS c, map(c, [c]) AS m;
-- differs: no value changes
SELECT *, toTypeName(c) FROM 'unsigned.orc';
--> 65535	4294967295	18446744073709551615	{18446744073709551615:[18446744073709551615]}	Nullable(Decimal(20, 0))
SELECT * FROM file('unsigned.orc', ORC, 'a UInt16, b UInt32, c UInt64, m Map(UInt64, Array(UInt64))');
--> 65535	4294967295	18446744073709551615	{18446744073709551615:[18446744073709551615]}
-- ClickHouse writes the signed integers of the same bits.
INSERT INTO FUNCTION file('bits.orc') SELECT -56 AS a, -1::Int64 AS b;
SELECT * FROM file('bits.orc', ORC, 'a UInt8, b UInt64');
--> 200	18446744073709551615
INSERT INTO FUNCTION file('uuid.orc') SELECT generateUUIDv4();
--> error ILLEGAL_COLUMN

INSERT INTO FUNCTION file('rows.orc') SELECT toInt64(number) AS id, if(number % 7 = 0, NULL, toString(number % 5)) AS tag, range(number > 30000) AS list FROM numbers(50000) SETTINGS output_format_orc_dictionary_key_size_threshold = 1, output_format_orc_compression_method = 'lz4';
SELECT tag, toTypeName(tag), count(), sum(length(list)) FROM 'rows.orc' WHERE id > 100 GROUP BY tag ORDER BY tag;
--> 0	LowCardinality(Nullable(String))	8553	3428
--> 1	LowCardinality(Nullable(String))	8555	3429
--> 2	LowCardinality(Nullable(String))	8554	3428
--> 3	LowCardinality(Nullable(String))	8555	3429
--> 4	LowCardinality(Nullable(String))	8554	3428
--> \N	LowCardinality(Nullable(String))	7128	2857
SELECT count() FROM 'rows.orc';
--> 50000
SELECT count() FROM 'rows.orc' WHERE id >= 49999 OR tag > '4';
--> 1

INSERT INTO FUNCTION file('empty.orc') SELECT 1 AS x WHERE 0;
SELECT count(), sum(x) FROM 'empty.orc';
--> 0	\N
-- differs: the code names the cause
SELECT * FROM format(ORC, 'ORC and no more');
--> error INCORRECT_DATA

-- Threads write several stripes, whose statistics then prune.
INSERT INTO FUNCTION file('large.orc') SELECT toInt64(number) AS id, repeat('x', 1000) AS filler FROM numbers(60000) SETTINGS max_threads = 2;
SELECT count(), sum(id), sum(length(filler)) FROM 'large.orc';
--> 60000	1799970000	60000000
SELECT id FROM 'large.orc' WHERE id IN (5, 30000, 59999) ORDER BY id;
--> 5
--> 30000
--> 59999
