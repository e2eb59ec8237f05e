-- Each kind of key.
SELECT k, count() FROM (SELECT toInt8(number % 3) - 1 AS k FROM numbers(1000)) GROUP BY k ORDER BY k;
--> -1	334
--> 0	333
--> 1	333
SELECT k, count() FROM (SELECT nullIf(number % 3, 1) AS k FROM numbers(1000)) GROUP BY k ORDER BY k;
--> 0	334
--> 2	333
--> \N	333
SELECT k, count() FROM (SELECT ['', 'short', 'a string longer than a word', NULL][number % 4 + 1] AS k FROM numbers(1000)) GROUP BY k ORDER BY k;
--> 	250
--> a string longer than a word	250
--> short	250
--> \N	250
SELECT k, count() FROM (SELECT range(number % 3) AS k FROM numbers(1000)) GROUP BY k ORDER BY k;
--> []	334
--> [0]	333
--> [0,1]	333
SELECT k, count() FROM (SELECT (number % 2, toString(number % 3)) AS k FROM numbers(1000)) GROUP BY k ORDER BY k;
--> (0,'0')	167
--> (0,'1')	166
--> (0,'2')	167
--> (1,'0')	167
--> (1,'1')	167
--> (1,'2')	166
SELECT a, b, c, count() FROM (SELECT toFixedString(toString(100 + number % 2), 3) AS a, toInt128(number % 2) AS b, toLowCardinality(toString(number % 3)) AS c FROM numbers(1000)) GROUP BY a, b, c ORDER BY a, b, c;
--> 100	0	0	167
--> 100	0	1	166
--> 100	0	2	167
--> 101	1	0	167
--> 101	1	1	167
--> 101	1	2	166

-- Enough groups to be partitioned: all distinct, in runs, and repeating from afar.
SET max_threads = 3;
SELECT count(), sum(c), sum(s), max(m) FROM (SELECT count() AS c, sum(number) AS s, max(toString(number)) AS m FROM numbers_mt(600000) GROUP BY number * 2654435761);
--> 600000	600000	179999700000	99999
SELECT count(), sum(c * c), sum(a) FROM (SELECT count() AS c, argMax(number % 7, number) AS a FROM numbers_mt(900000) GROUP BY intDiv(number, 4) * 1000003);
--> 225000	3600000	674997
SELECT count(), sum(c * c), sum(length(k)) FROM (SELECT concat('some long prefix ', toString(number % 150001)) AS k, count() AS c FROM numbers_mt(600000) GROUP BY k);
--> 150001	2399988	3338913
SELECT number % 3 AS k, uniqExact(intDiv(number, 7)), uniqExact(toString(number % 70000)), sum(number) FROM numbers_mt(600000) GROUP BY k ORDER BY k;
--> 0	85714	70000	59999700000
--> 1	85715	70000	59999900000
--> 2	85715	70000	60000100000

-- Rows that were set aside are folded before they reach the memory limit.
SELECT count(), min(c), max(c) FROM (SELECT count() AS c FROM numbers_mt(12000000) GROUP BY (number % 200000) * 1000003) SETTINGS max_memory_usage = 80000000;
--> 200000	60	60

-- The best groups, and any groups.
SELECT number % 100000 AS k, count() AS c FROM numbers_mt(300005) GROUP BY k ORDER BY c DESC, k LIMIT 6;
--> 0	4
--> 1	4
--> 2	4
--> 3	4
--> 4	4
--> 5	3
SELECT count(), min(c), max(c) FROM (SELECT count() AS c FROM numbers_mt(500000) GROUP BY number % 50000, toString(number % 2) LIMIT 7);
--> 7	10	10
SELECT count(), sum(c) FROM (SELECT count() AS c FROM numbers_mt(500000) GROUP BY number % 3 LIMIT 7);
--> 3	500000

-- Input in the order of the keys.
SELECT count(), sum(c * c), sum(u) FROM (SELECT k, count() AS c, uniqExact(v) AS u FROM (SELECT intDiv(number, 3000) AS k, number % 11 AS v FROM numbers(50000) ORDER BY k LIMIT 49000) GROUP BY k);
--> 17	145000000	187
