SELECT DISTINCT (number * 3) % 5 FROM numbers(1000);
--> 0
--> 3
--> 1
--> 4
--> 2
SELECT DISTINCT nullIf(number % 2, 0), toString(number % 3), [number % 2] FROM numbers(1000);
--> \N	0	[0]
--> 1	1	[1]
--> \N	2	[0]
--> 1	0	[1]
--> \N	1	[0]
--> 1	2	[1]
SELECT DISTINCT 'same' FROM numbers(100000);
--> same
SELECT DISTINCT intDiv(number, 20000) FROM system.numbers LIMIT 3;
--> 0
--> 1
--> 2
SELECT DISTINCT number % 3 AS r FROM numbers(10) ORDER BY r DESC;
--> 2
--> 1
--> 0
SELECT count(), sum(k) FROM (SELECT DISTINCT number % 100003 AS k, concat('a long enough text ', toString(k)) FROM numbers_mt(500000) LIMIT 500000) SETTINGS max_threads = 4;
--> 100003	5000250003
SELECT count() FROM (SELECT DISTINCT k FROM (SELECT intDiv(number, 3000) AS k FROM numbers(50000) ORDER BY k LIMIT 49000));
--> 17
