CREATE TABLE t ENGINE = Memory AS SELECT number % 3 AS k, number % 4 AS v, nullIf(number % 5, 0) AS n, toString(number % 6) AS s FROM numbers(30);

SELECT k, countIf(v = 1), sumIf(v, n > 2), sumIf(n, v > 9), maxIf(s, v = 2), avgIf(v, k = 1) FROM t GROUP BY k ORDER BY k;
--> 0	2	6	\N	0	nan
--> 1	3	4	\N	4	1.3
--> 2	3	6	\N	2	nan
SELECT sumOrNull(v), sumOrNullIf(v, 0), sumIfOrNull(v, 0), avgOrDefaultIf(v, 0), countOrNull(nullIf(v, v)), maxOrNull(n) FROM t;
--> 43	\N	\N	0	\N	4
SELECT sumOrNull(v), avgOrDefault(v), minOrNull(s) FROM t WHERE k > 5;
--> \N	0	\N
SELECT k, count(DISTINCT v), count(DISTINCT n), uniqExact(s), uniqExact(v, n), sum(DISTINCT v), avg(DISTINCT n), count() FROM t GROUP BY k ORDER BY k;
--> 0	4	4	2	8	6	2.5	10
--> 1	4	4	2	8	6	2.5	10
--> 2	4	4	2	8	6	2.5	10
SELECT uniqExactIf(s, toUInt8(v)), sumDistinctIf(v, k = 0), uniqExact((v, s)), uniqExact([n]) FROM t;
--> 6	6	12	5
SELECT k, uniqExactIf(s, v > 9), uniqExact(nullIf(k, 1)) FROM t GROUP BY k ORDER BY k;
--> 0	0	1
--> 1	0	0
--> 2	0	1
SELECT countDistinct() FROM t;
--> error NUMBER_OF_ARGUMENTS_DOESNT_MATCH
