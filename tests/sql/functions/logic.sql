SELECT a, b, a AND b, a OR b, xor(a, b), NOT a FROM (SELECT arrayJoin([0, 2, NULL]) AS a, arrayJoin([0, 0.5, NULL]) AS b) ORDER BY a, b;
--> 0	0	0	0	0	1
--> 0	0.5	0	1	1	1
--> 0	\N	0	\N	\N	1
--> 2	0	0	1	1	0
--> 2	0.5	1	1	0	0
--> 2	\N	\N	1	\N	0
--> \N	0	0	\N	\N	\N
--> \N	0.5	\N	1	\N	\N
--> \N	\N	\N	\N	\N	\N
SELECT true AND 1, toTypeName(1 AND 1), 1 AND 2 AND 256, NULL AND 0;
--> true	UInt8	1	0
SELECT 'a' AND 1;
--> error ILLEGAL_TYPE_OF_ARGUMENT

SELECT if(number % 2, number, 1000), if(nullIf(toUInt8(number), 1), 'yes', toString(number)), if(number = 1, NULL, 'x'), if(number > 0, [1], []), if(number > 0, (1, 'a'), (1000, 'b')) FROM numbers(3);
--> 1000	0	x	[]	(1000,'b')
--> 1	1	\N	[1]	(1,'a')
--> 1000	yes	x	[1]	(1,'a')
SELECT multiIf(number = 0, 'zero', number = 1, 'one', 'many'), CASE number WHEN 1 THEN 10 WHEN 2 THEN 1000 END, if(number = 0, 0, intDiv(6, number)) FROM numbers(4);
--> zero	\N	0
--> one	10	6
--> many	1000	3
--> many	\N	2
SELECT sum(if(number % 3 = 0, number, 1)), max(if(number % 1000 = 999, toString(number), '')) FROM numbers(20000);
--> 66676666	9999
SELECT transform(number, [1, 2, 1], ['a', 'b', 'c'], '?'), transform(number, [1], [100]), transform(toString(number), ['2'], [7], number), transform(nullIf(number, 0), [NULL, 1], [5, 6], 0) FROM numbers(3);
--> ?	0	0	5
--> a	100	1	6
--> b	2	7	0
SELECT least(number, 1), greatest(number, 1.5::Decimal(9, 1), nullIf(number * 2, 4)), least('b', toString(number)), least(number, -1), clamp(number, 1, 2) FROM numbers(4);
--> 0	1.5	0	-1	1
--> 1	2	1	-1	1
--> 1	2	2	-1	2
--> 1	6	3	-1	2

SELECT x IS NULL, x IS NOT NULL, coalesce(x, nullIf(number, 0), 300), ifNull(x, 9), isZeroOrNull(x), firstNonDefault(x, number) FROM (SELECT number, if(number < 2, NULL, number) AS x FROM numbers(3));
--> 1	0	300	9	1	\N
--> 1	0	1	9	1	1
--> 0	1	2	2	0	2
SELECT toTypeName(coalesce(toNullable(1), 300)), toTypeName(coalesce(NULL, toNullable(1))), toTypeName(nullIf(1, 2)), coalesce(NULL, NULL);
--> UInt16	Nullable(UInt8)	Nullable(UInt8)	\N
SELECT throwIf(number = 2, 'two') FROM numbers(3);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
SELECT rowNumberInAllBlocks(), byteSize('abc', [1, 2]), isConstant(number), ignore(number) FROM numbers(2);
--> 0	21	0	0
--> 1	21	0	0
SELECT if(number = 0, toFixedString('a', 2), 'b'), if(number = 0, 5000000000, -1), transform((number, 1), [(1, 1)], ['hit'], 'miss'), greatest(toUInt8(number), nan, 0.5) FROM numbers(2);
--> a\0	5000000000	miss	0.5
--> b	-1	hit	1
SELECT least(1, NULL) SETTINGS least_greatest_legacy_null_behavior = 1;
--> \N
SELECT toTypeName(coalesce(x, 'b')), toTypeName(nullIf(x, 'b')), midpoint(1, NULL, 4), midpoint(NULL::Nullable(Int8)), avg2(toDate(1), toDate(4)) FROM (SELECT materialize('a'::LowCardinality(Nullable(String))) AS x);
--> LowCardinality(String)	LowCardinality(Nullable(String))	2	\N	1970-01-03
-- Of two candidates, a FixedString keeps its zero bytes, as in `if`. The first one's time zone counts.
SELECT ifNull(materialize(toNullable(toFixedString('a', 2))), 'x'), coalesce(materialize(NULL::Nullable(String)), toFixedString('a', 2)),
    toTypeName(ifNull(materialize(toNullable(toDateTime(0, 'Asia/Tokyo'))), toDateTime(5, 'UTC')));
--> a\0	a\0	DateTime(\'Asia/Tokyo\')
-- Any byte but zero is true, in a column or as a constant.
SELECT a AND b, a OR b, a AND 2, a AND 0.0, a OR -0.5, a OR 0, n AND 0, n OR 7, n AND 7, n AND a
FROM (SELECT toUInt8(number * 2) AS a, toInt8(-number % 2 * 128) AS b, nullIf(a, 2) AS n FROM numbers(4));
--> 0	0	0	0	1	0	0	1	0	0
--> 1	1	1	0	1	1	0	1	\N	\N
--> 0	1	1	0	1	1	0	1	1	1
--> 1	1	1	0	1	1	0	1	1	1
