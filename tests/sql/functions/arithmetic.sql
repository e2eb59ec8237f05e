-- Result types
SELECT toTypeName(1 + 1), toTypeName(1 - 1), toTypeName(1000 * -1), toTypeName(1::UInt64 + 1), toTypeName(1::Float32 + 1), toTypeName(1::UInt128 - 1);
--> UInt16	Int16	Int32	UInt64	Float64	Int128
SELECT toTypeName(intDiv(1000, -1)), toTypeName(1000 % 7), toTypeName(-1000 % 7), toTypeName(-(1::UInt8)), toTypeName(abs(-1));
--> Int16	UInt8	Int16	Int16	UInt8
SELECT 18446744073709551615 + 1, 9223372036854775807 * 2, 1 / 0, -1 / 0, 0 / 0, 7.5 % 2;
--> 0	18446744073709551614	inf	-inf	nan	1.5
SELECT number + 1, 1 - number, number * number, toNullable(number) + NULL, nullIf(number, 1) * 2 FROM numbers(3);
--> 1	1	0	\N	0
--> 2	0	1	\N	\N
--> 3	-1	4	\N	4

-- Division by a constant agrees with division by a column, for small and large dividends of either sign.
SELECT countIf(intDiv(x, 7) != intDiv(x, materialize(7)) OR x % 1000 != x % materialize(1000) OR intDiv(x, 5000000000) != intDiv(x, materialize(5000000000)))
FROM (SELECT if(number < 20000, number * 99991, number * 11400714819323198485) AS x FROM numbers(40000));
--> 0
SELECT countIf(intDiv(x, -7) != intDiv(x, materialize(-7)) OR x % 64 != x % materialize(64) OR toInt32(x) % -9 != toInt32(x) % materialize(-9))
FROM (SELECT toInt64(if(number < 20000, number - 10000, toInt64(number * 11400714819323198485))) AS x FROM numbers(40000));
--> 0
SELECT sum(x % 10) FROM (SELECT if(number = 5, 1099511627777, number) AS x FROM numbers(10));
--> 47
SELECT intDiv(1, number) FROM numbers(2);
--> error ILLEGAL_DIVISION
SELECT intDiv(-128, -1);
--> error ILLEGAL_DIVISION
SELECT intDivOrZero(6, number), moduloOrZero(7, number), intDivOrNull(6, number), divideOrNull(1, number), intDivOrZero(nullIf(number, 0), 0) FROM numbers(3);
--> 0	0	\N	\N	\N
--> 6	0	6	1	0
--> 3	1	3	0.5	0
SELECT positiveModulo(-7, 3), positiveModulo(-7.5, 2), intDiv(7.5, 2), gcd(-12, 18), lcm(4, 6), midpoint(-1, 8);
--> 2	0.5	3	6	12	3

-- Decimals
SELECT a + b, a - b, a * b, b / a, a % 0.5::Decimal(15, 2), intDiv(a, 1), 1 - a, -a, toTypeName(a * b), toTypeName(a + 1) FROM (SELECT materialize(1.25::Decimal(15, 2)) AS a, 0.125::Decimal(9, 3) AS b);
--> 1.375	1.125	0.15625	0.1	0.25	1	-0.25	-1.25	Decimal(18, 5)	Decimal(15, 2)
SELECT materialize(50000000::Decimal(18, 2)) * 3.5::Decimal(18, 2), 1.5::Decimal(38, 10) * 2::Decimal(9, 2), 1.5::Decimal(9, 2) * 0.5;
--> 175000000	3	0.75
SELECT materialize(5000000000::Decimal(18, 2)) * 5000000000::Decimal(18, 2);
--> error DECIMAL_OVERFLOW
SELECT 1::Decimal(9, 2) / 0;
--> error ILLEGAL_DIVISION
-- differs: the quotient fits, so it is exact even though the scaled dividend would not
SELECT 1::Decimal(38, 30) / 3::Decimal(38, 30);
--> 0.333333333333333333333333333333

-- Dates, intervals, tuples and arrays
SELECT d + 1, 1 + d, d - 60, d - toDate('2024-01-01'), d + INTERVAL 1 YEAR, d - INTERVAL 1 HOUR, d + (INTERVAL 1 DAY + INTERVAL 1 MONTH) FROM (SELECT materialize(toDate('2024-02-29')) AS d);
--> 2024-03-01	2024-03-01	2023-12-31	59	2025-02-28	2024-02-28 23:00:00	2024-04-01
SELECT toDateTime('2024-01-01 00:00:10', 'UTC') - toDateTime('2024-01-01 00:01:00', 'UTC'), toDateTime64('2024-01-01 00:00:01.5', 3, 'UTC') - toDateTime('2024-01-01 00:00:00', 'UTC');
--> -50	1.5
SELECT (1, 2) + (10, 20), (1, 2) * 3, (1, 2) * (3, 4), -(1, 2), [1, 2] - [number, 1], [[1], [2, 3]] * number FROM numbers(2);
--> (11,22)	(3,6)	11	(-1,-2)	[1,1]	[[0],[0,0]]
--> (11,22)	(3,6)	11	(-1,-2)	[0,1]	[[1],[2,3]]
SELECT [1, 2] + [1];
--> error SIZES_OF_ARRAYS_DONT_MATCH
SELECT 'a' + 1;
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT finalizeAggregation(s + s), finalizeAggregation(s * 3) FROM (SELECT sumState(number) AS s FROM numbers(4));
--> 12	18
SELECT toString(divideDecimal(2::Decimal(9, 2), 3::Decimal(9, 1), 5)), toString(multiplyDecimal(1.55::Decimal(9, 2), 1.555::Decimal(9, 3))), round(materialize(999.99::Decimal(5, 2)));
--> 0.66666	2.41	1000
