-- DISTINCT whose rows are all read, and the sets of IN, which several threads make.
SELECT count(), sum(a), max(b) FROM (SELECT DISTINCT number % 50000 AS a, toString(number % 4) AS b, a, 1 FROM numbers_mt(300000));
--> 50000	1249975000	3
SELECT b, count(), count(a) FROM (SELECT DISTINCT nullIf(number % 7, 3) AS a, [number % 2] AS b FROM numbers(100)) WHERE a IS NULL OR a > 1 GROUP BY b ORDER BY b;
--> [0]	5	4
--> [1]	5	4
SELECT count() FROM (SELECT DISTINCT 1 FROM numbers(0));
--> 0
SELECT sum(a) FROM (SELECT DISTINCT number % 3 AS a FROM numbers(10) ORDER BY -number);
--> 3
SELECT sum(a) FROM (SELECT DISTINCT number % 5 AS a FROM system.numbers LIMIT 5);
--> 10
SELECT count() FROM (SELECT DISTINCT number FROM numbers(100)) SETTINGS max_rows_to_group_by = 10;
--> 100
SELECT count() FROM numbers_mt(200000) WHERE intHash64(number) IN (SELECT intHash64(number % 70000 * 2) FROM numbers_mt(300000));
--> 70000
SELECT count() FROM numbers_mt(200000) WHERE concat('a long prefix ', toString(number)) NOT IN (SELECT concat('a long prefix ', toString(number % 70000)) FROM numbers_mt(300000));
--> 130000
SELECT count() FROM numbers(1000) WHERE (number, number, [number % 3]) IN (SELECT number AS n, n, [n % 2] FROM numbers_mt(100000));
--> 334
SELECT count() FROM numbers(10) WHERE nullIf(number, 1) IN (SELECT nullIf(number % 3, 2) FROM numbers_mt(100000));
--> 1
SELECT count() FROM numbers(10) WHERE nullIf(number, 5) IN (SELECT nullIf(number % 3, 2) FROM numbers_mt(100000)) SETTINGS transform_null_in = 1;
--> 3
SELECT count() FROM numbers(10) WHERE number IN (1, 1, 1, 2, 2, 2, 1, 1, 7);
--> 3
