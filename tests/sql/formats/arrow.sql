SET session_timezone = 'UTC', engine_file_truncate_on_insert = 1;
CREATE VIEW typed AS SELECT true AS a, -1::Int8 AS b, 1.5::Decimal(9, 2) AS c, toDate('2024-01-31') AS d, toDateTime(1) AS e, toDateTime64('2024-01-31 10:00:00.25', 2, 'Asia/Tokyo') AS f, toUUID('00112233-4455-6677-8899-aabbccddeeff') AS g, toIPv6('::1') AS h, -5::Int128 AS i, 'x'::Enum8('x' = 3) AS j, 'ab'::FixedString(2) AS k, NULL::LowCardinality(Nullable(String)) AS l, map('k', [NULL, 1]) AS m, INTERVAL 3 SECOND AS n;
INSERT INTO FUNCTION file('types.arrow') SELECT * FROM typed;
SELECT * EXCEPT (h, i), * APPLY toTypeName FROM 'types.arrow';
--> true	-1	1.5	2024-01-31	1	2024-01-31 10:00:00.250	00112233-4455-6677-8899-aabbccddeeff	3	ab	\N	{'k':[NULL,1]}	3	Bool	Int8	Decimal(9, 2)	Date32	UInt32	DateTime64(3, \'Asia/Tokyo\')	UUID	FixedString(16)	FixedString(16)	Int8	FixedString(2)	Nullable(String)	Map(String, Array(Nullable(UInt8)))	IntervalSecond

-- A structure restores the types that Arrow lacks.
SELECT * FROM file('types.arrow', Arrow, 'e DateTime, h IPv6, i Int128, j Enum8(\'x\' = 3), absent UInt8');
--> 1970-01-01 00:00:01	::1	-5	x	0
SELECT * FROM file('types.arrow', Arrow, 'e DateTime, absent UInt8') SETTINGS input_format_arrow_allow_missing_columns = 0;
--> error THERE_IS_NO_COLUMN

INSERT INTO FUNCTION file('types.arrows', ArrowStream) SELECT d, k, l FROM typed SETTINGS output_format_arrow_date_as_uint16 = 1, output_format_arrow_fixed_string_as_fixed_byte_array = 0, output_format_arrow_low_cardinality_as_dictionary = 1;
SELECT *, * APPLY toTypeName FROM file('types.arrows', ArrowStream);
--> 19753	ab	\N	UInt16	String	LowCardinality(Nullable(String))

-- The dictionary grows from batch to batch.
INSERT INTO FUNCTION file('rows.arrow') SELECT number AS id, toLowCardinality(toString(intDiv(number, 1000))) AS tag, [(number, 'x')]::Array(Tuple(p UInt64, q String)) AS n FROM numbers(50000) SETTINGS output_format_arrow_low_cardinality_as_dictionary = 1;
SELECT count(), uniqExact(tag), sum(id) FROM 'rows.arrow' WHERE tag LIKE '4%';
--> 11000	11	454494500
SELECT count() FROM 'rows.arrow';
--> 50000
SELECT * FROM file('rows.arrow', Arrow, 'id UInt64, `n.p` Array(UInt32), `n.q` Array(String)') WHERE id = 49999;
--> 49999	[49999]	['x']

INSERT INTO FUNCTION file('empty.arrow') SELECT 1 AS x WHERE 0;
SELECT count(), sum(x) FROM 'empty.arrow';
--> 0	0
-- differs: the code names the cause
SELECT * FROM format(ArrowStream, 'a,b,c,d');
--> error INCORRECT_DATA
