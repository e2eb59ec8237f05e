SELECT number FROM system.numbers LIMIT 2 OFFSET 100000;
--> 100000
--> 100001
SELECT count() FROM (SELECT number FROM system.numbers_mt WHERE number % 7 = 0 LIMIT 30000);
--> 30000
SELECT number FROM system.numbers LIMIT 0;
SELECT number FROM numbers(5) OFFSET 3;
--> 3
--> 4
-- differs: in ClickHouse the sum of the two wraps.
SELECT number FROM numbers(3) LIMIT 18446744073709551615 OFFSET 2;
--> 2

-- Ties that run over several chunks.
SET max_block_size = 2;
SELECT intDiv(number, 5) AS k FROM numbers(12) ORDER BY k LIMIT 2 OFFSET 4 WITH TIES;
--> 0
--> 1
--> 1
--> 1
--> 1
--> 1
SELECT intDiv(number, 2) AS k FROM numbers(12) ORDER BY k LIMIT 2 WITH TIES;
--> 0
--> 0
SELECT number % 2 AS k, number FROM numbers(10) ORDER BY number DESC LIMIT 2 OFFSET 1 BY k;
--> 1	7
--> 0	6
--> 1	5
--> 0	4
SELECT DISTINCT ON (k) nullIf(number % 2, 0) AS k, number FROM numbers(10) ORDER BY number;
--> \N	0
--> 1	1

-- A limit does not cut the totals short.
SELECT number % 7 AS k, count() FROM numbers(100) GROUP BY k WITH TOTALS ORDER BY k LIMIT 1;
--> 0	15
-->
--> 0	100
SELECT number + 3, toString(9 - number), if(number = 0, nan, 1 / number), (number, toInt8(5 - number)), nullIf(number, 0) FROM numbers(3) SETTINGS extremes = 1, max_block_size = 10;
--> 3	9	nan	(0,5)	\N
--> 4	8	1	(1,4)	1
--> 5	7	0.5	(2,3)	2
-->
--> 3	7	0.5	(0,3)	1
--> 5	9	1	(2,5)	2
SELECT * FROM (SELECT 1 AS a, 'x' AS b UNION ALL SELECT -1, NULL UNION ALL SELECT toInt8(number), 'n' FROM numbers(2, 2)) ORDER BY a;
--> -1	\N
--> 1	x
--> 2	n
--> 3	n
