-- The evaluator joins loops over numbers into one kernel. These trees have shared, guarded, Nullable and failing parts.
CREATE TABLE t ENGINE = MergeTree ORDER BY n AS
SELECT number AS n, toInt32(intHash32(n)) AS i, toUInt8(n % 5) AS k, nullIf(k, 2) AS z, toDecimal64(n % 1000, 2) / 8 AS d FROM numbers(9001);
SELECT sum(n % 7 * 3 + intDiv(n, 1000)), max(sqrt(n) * 1.5), sum(toUInt32(i) + 1), sum(toInt64(toUInt64(n))), countIf(i * 2 > n - k) FROM t;
--> 117009	142.30249470757707	19489386687636	40504500	4476
SELECT sum((i + k) * (i + k) - (i + k)), sum(i + k), sum(bitShiftLeft(n + 1, 3) % 11) FROM t;
--> -3490208161952611268	54659682235	45005
SELECT sum((n + 1) * z + k * 2), count((n + 1) * z), sum(d * (1 - d) + d) FROM t;
--> 64854000	7201	-45678068.55
-- differs: a guard always keeps a division from the rows that it rules out
SELECT sum(if(k != 0, intDiv(n * 2, k) + 1, 0)), countIf(k != 0 AND n % k + 1 = 2) FROM t;
--> 33751800	1950
SELECT sum(intDiv(n * 2, k) + 1) FROM t;
--> error ILLEGAL_DIVISION
SELECT sum(arraySum(x -> x * 2 + k - 1, range(k))), sum(intDiv(n * 1000000000000, -7) % 1000) FROM t;
--> 72000	-3854000
-- Dates, checked casts and Nullable operands are joined too.
SELECT sum(toYear(toDate(n * 7) + INTERVAL 13 MONTH) * 100 + toWeek(toDate(n), 3)), sum(toHour(toDateTime(n * 1000, 'Asia/Kathmandu') + z)) FROM t;
--> 1851590151	82753
-- differs: a check does not refuse what lies under a NULL
SELECT sum(accurateCast(nullIf(k * 60, 240) + 50, 'Nullable(UInt8)') + 1) FROM t;
--> 1015251
SELECT count(round(sqrt(n), z) + 1), sum(greatest(i, -i) % 1000) FROM t;
--> 7201	4498969
SELECT sum(accurateCast(k * 60 + 50, 'UInt8') + 1) FROM t;
--> error CANNOT_CONVERT_TYPE
SELECT sum(gcd(n + 1, 360)), sum(lcm(toUInt32(n + 1), k + 1)), sum(roundBankers(i, -k)), sum(intDivOrZero(i, k)), sum(moduloOrZero(i, k)) FROM t;
--> 94501	69560101	54659525734	-19800907667	-77
