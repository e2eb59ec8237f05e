CREATE TABLE t (k UInt8, i Int16, u UInt64, f Float32, d Decimal(9, 2), s String, n Nullable(Int32), day Date) ENGINE = Memory;
INSERT INTO t VALUES (1, -5, 7, 1.5, 1.25, 'pear', NULL, '2024-03-01'), (1, 9, 18000000000000000000, -2, -0.5, 'apple tree and more', 4, '2024-03-05'), (2, -300, 0, 0.25, 10, '', NULL, '2020-01-01'), (1, 2, 3, 8, 3.1, 'fig', -4, '2024-03-03');

SELECT k, count(), count(n), sum(i), sum(u), sum(f), sum(d), sum(n), sumWithOverflow(toUInt8(200)) FROM t GROUP BY k ORDER BY k;
--> 1	3	2	6	18000000000000000010	7.5	3.85	0	88
--> 2	1	0	-300	0	0.25	10	\N	200
SELECT toTypeName(sum(i)), toTypeName(sum(k)), toTypeName(sum(f)), toTypeName(sum(d)), toTypeName(sum(n)), toTypeName(sumWithOverflow(f)) FROM t;
--> Int64	UInt64	Float64	Decimal(38, 2)	Nullable(Int64)	Float32
SELECT k, avg(i), avg(f), round(avg(d), 6), avg(n), avg(day) FROM t GROUP BY k ORDER BY k;
--> 1	2	2.5	1.283333	0	2024-03-03
--> 2	-300	0.25	10	\N	2020-01-01
SELECT sum(toInt128(i)), sum(toDecimal64(d, 4)), avg(toInt64(i)), avg(toInt128(i)) FROM t;
--> -294	13.85	-73.5	-73.5
-- differs: the sum behind an average does not wrap
SELECT avg(18000000000000000000) FROM numbers(4);
--> 18000000000000000000
SELECT k, min(i), max(i), min(u), max(u), min(f), max(f), min(d), min(s), max(s), min(n), max(day) FROM t GROUP BY k ORDER BY k;
--> 1	-5	9	3	18000000000000000000	-2	8	-0.5	apple tree and more	pear	-4	2024-03-05
--> 2	-300	-300	0	0	0.25	0.25	10			\N	2020-01-01
SELECT min((k, s)), max([i, k]), min(toFixedString(left(s, 1), 1)) = '\0', max(toInt128(i)) FROM t;
--> (1,'apple tree and more')	[9,1]	1	9
SELECT min(x), max(x), argMin(x, x), argMax(x, x) FROM (SELECT arrayJoin([nan, 1, -2, nan]) AS x);
--> -2	1	-2	1
SELECT min(nan), max(nan), min(-inf), max(toFloat32(inf));
--> nan	nan	-inf	inf
SELECT k, argMin(s, i), argMax(i, s), argMax(s, n), argAndMax(s, f) FROM t GROUP BY k ORDER BY k;
--> 1	pear	-5	apple tree and more	('fig',8)
--> 2		-300	\N	('',0.25)
SELECT any(s), anyLast(s), any(n), anyLast(n), any_respect_nulls(n) FROM t;
--> pear	fig	4	-4	\N

-- No rows.
SELECT count(), sum(i), avg(i), min(s), max(day), min(n), any(s), argMin(s, i), uniqExact(s), min(CAST('b' AS Enum8('a' = -3, 'b' = 1))) FROM t WHERE k = 9;
--> 0	0	nan		1970-01-01	\N			0	a
SELECT count() FROM t WHERE k = 9 GROUP BY k;
SELECT count() FROM t WHERE k = 9 SETTINGS empty_result_for_aggregation_by_empty_set = 1;
SELECT count(), sum(i), max(s), uniqExact(s), countIf(k = 1), sumIf(i, k = 1) FROM t WHERE k = 9 SETTINGS aggregate_functions_null_for_empty = 1;
--> 0	\N	\N	0	0	\N

-- NULL itself.
SELECT sum(NULL), count(NULL), uniqExact(NULL), sumIf(1, NULL), min(NULL);
--> \N	0	0	0	\N

SELECT sum(s) FROM t;
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT sum(i, i) FROM t;
--> error NUMBER_OF_ARGUMENTS_DOESNT_MATCH
SELECT sum(1)(i) FROM t;
--> error AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS
SELECT sumIf(i, s) FROM t;
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT min(x), max(x), max([x.1]) FROM (SELECT arrayJoin([(nan, 0), (1, 1), (-2, 2)]) AS x);
--> (-2,2)	(1,1)	[1]
