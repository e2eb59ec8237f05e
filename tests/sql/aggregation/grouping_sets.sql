CREATE TABLE t ENGINE = Memory AS SELECT number % 2 + 1 AS a, toString(number % 3) AS b, number AS v FROM numbers(12);

SELECT a, b, sum(v), uniqExact(v % 4), grouping(a, b) FROM t GROUP BY ROLLUP (a, b) ORDER BY a, b;
--> 0		66	4	3
--> 1		30	2	1
--> 1	0	6	2	0
--> 1	1	14	2	0
--> 1	2	10	2	0
--> 2		36	2	1
--> 2	0	12	2	0
--> 2	1	8	2	0
--> 2	2	16	2	0
SELECT a, b, max(v) FROM t GROUP BY CUBE (a, b) ORDER BY a, b;
--> 0		11
--> 0	0	9
--> 0	1	10
--> 0	2	11
--> 1		10
--> 1	0	6
--> 1	1	10
--> 1	2	8
--> 2		11
--> 2	0	9
--> 2	1	7
--> 2	2	11
SELECT a, b, count() FROM t GROUP BY GROUPING SETS ((a), (b), ()) ORDER BY a, b;
--> 0		12
--> 0	0	4
--> 0	1	4
--> 0	2	4
--> 1		6
--> 2		6
SELECT a, sum(v), uniqExact(b) FROM t GROUP BY a WITH TOTALS ORDER BY a;
--> 1	30	3
--> 2	36	3
-->
--> 0	66	3
SELECT b, sum(v) AS s FROM t GROUP BY b WITH TOTALS HAVING s > 20 ORDER BY b;
--> 1	22
--> 2	26
-->
--> 	48
SELECT a, count() FROM t GROUP BY a WITH TOTALS ORDER BY a LIMIT 1;
--> 1	6
-->
--> 0	12
SELECT a, count() FROM t GROUP BY ROLLUP (a) WITH TOTALS ORDER BY a;
--> 0	12
--> 1	6
--> 2	6
-->
--> 0	12

SELECT count() FROM t WHERE v > 99 GROUP BY ROLLUP (a);
SELECT count() FROM t WHERE v > 99 GROUP BY GROUPING SETS ((a), ());
--> 0
SELECT a, count() FROM t WHERE v > 99 GROUP BY a WITH TOTALS;
-->
--> 0	0

SELECT count(), sum(c) FROM (SELECT count() AS c FROM numbers_mt(300000) GROUP BY ROLLUP (number % 50000, number % 7));
--> 350001	900000
