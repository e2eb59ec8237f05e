SELECT toUInt8(number * 150), toInt8(number * 100), toInt32(number - 1.5), toFloat32(number), toBool(number * 256) FROM numbers(3);
--> 0	0	-1	0	false
--> 150	100	0	1	true
--> 44	-56	0	2	true
SELECT toUInt8('300'), toUInt64(1e19), toInt128(-1e19), toUInt16(toDate(9)), toInt64(toDateTime64(9.75, 2));
--> 44	10000000000000000000	-10000000000000000000	9	9
SELECT toInt32(nan);
--> error CANNOT_CONVERT_TYPE
SELECT toDecimal64(toDecimal32('-1.259', 3), 2), toDecimal128(toDecimal32(1.5, 1), 30), toInt8(toDecimal32(-12.75, 2)), toFloat64(toDecimal64('0.1', 9));
--> -1.25	1.5	-12	0.1
SELECT toDecimal32(3000000, 3);
--> error DECIMAL_OVERFLOW
SELECT toInt8(toDecimal32(128, 1));
--> error DECIMAL_OVERFLOW
SELECT toDate(86400 * 400, 'UTC'), toDate(400), toDate32(-400), toDate(toDateTime(86399), 'Asia/Tokyo'), toDateTime(toDate(1), 'Asia/Tokyo');
--> 1971-02-05	1971-02-05	1968-11-27	1970-01-02	1970-01-02 00:00:00
SELECT toTypeName(toDateTime64(now('Asia/Tokyo'), 1)), toTypeName(toInt8(toNullable(1))), toTypeName(toString(toLowCardinality(1)));
--> DateTime64(1, \'Asia/Tokyo\')	Nullable(Int8)	LowCardinality(String)
SELECT CAST(INTERVAL 2 DAY AS IntervalHour), toUInt128(toIPv6('::102')), toIPv4(toIPv6('::ffff:1.2.3.4')), toUInt32(toIPv4('0.0.1.0'));
--> 48	258	1.2.3.4	256

-- Enums.
SELECT CAST(number + 1, 'Enum(\'a\', \'b\')') AS e, toInt8(e), toString(e), CAST(e, 'Enum16(\'a\', \'b\', \'c\')') FROM numbers(2);
--> a	1	a	a
--> b	2	b	b
SELECT CAST(3, 'Enum(\'a\', \'b\')');
--> error UNKNOWN_ELEMENT_OF_ENUM
SELECT CAST('a'::Enum('a' = 1), 'Enum(\'a\' = 2)');
--> error CANNOT_CONVERT_TYPE
SELECT toString(CAST(nullIf(number, 0), 'Nullable(Enum(\'a\'))')) FROM numbers(2);
--> \N
--> a

-- NULL.
SELECT CAST(x, 'Nullable(Int8)'), toInt8OrZero(x), toInt8OrDefault(x, 9::Int8) FROM values('x Nullable(String)', '1', 'one', NULL);
--> 1	1	1
--> \N	0	9
--> \N	\N	9
SELECT CAST(nullIf(number, 1), 'UInt8') FROM numbers(2);
--> error CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT toTypeName(CAST(toNullable(1), 'Int8')) SETTINGS cast_keep_nullable = 1;
--> Nullable(Int8)

-- Nested types.
SELECT CAST([['1'], []], 'Array(Array(Int8))'), CAST((1, '2'), 'Tuple(String, Int8)'), CAST(map(1, 2), 'Map(String, String)');
--> [[1],[]]	('1',2)	{'1':'2'}
SELECT CAST((1, 2)::Tuple(a Int8, b Int8), 'Tuple(b Int8, c String, a Int8)');
--> (2,'',1)
SELECT CAST(([1, 2], ['a', 'b']), 'Map(Int8, String)'), CAST(map(1, 2), 'Array(Tuple(Int8, Int8))'), CAST([(1, 2)], 'Map(Int8, Int8)');
--> {1:'a',2:'b'}	[(1,2)]	{1:2}
SELECT CAST((1, 2), 'Tuple(Int8)');
--> error TYPE_MISMATCH

-- Casts that keep the value.
SELECT accurateCastOrNull(x, 'Int8'), accurateCastOrDefault(x, 'UInt8', 9::UInt8), accurateCastOrNull(x, 'Float32') FROM values('x Float64', -128, 128, 0.1, 0.5);
--> -128	9	-128
--> \N	128	128
--> \N	9	\N
--> \N	9	0.5
SELECT accurateCast(-1, 'UInt64');
--> error CANNOT_CONVERT_TYPE
SELECT accurateCastOrNull(9007199254740993, 'Float64'), accurateCastOrNull('abc', 'FixedString(2)'), accurateCastOrNull(-1, 'Date');
--> \N	\N	\N

SELECT reinterpretAsUInt16('abc'), reinterpretAsString(6513249), reinterpret(1::Float32, 'UInt32'), reinterpret('abcd', 'Array(UInt16)');
--> 25185	abc	1065353216	[25185,25699]
SELECT reinterpret(number, 'Nullable(String)') FROM numbers(2);
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT toInt8(x), toDate(x) FROM values('x Nullable(String)', '1', '2020-01-02', NULL);
--> 1	\N
--> \N	2020-01-02
--> \N	\N
SELECT toDateTime(toFloat32(1700000128), 'UTC'), toUnixTimestamp(toDate(1), 'Asia/Tokyo');
--> 2023-11-14 22:15:28	86400
