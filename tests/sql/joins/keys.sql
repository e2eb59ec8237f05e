-- Dense, sparse, repeated, textual, compound and nested keys, on enough rows to build in parallel.
SET max_threads = 3;
CREATE TABLE big ENGINE = MergeTree ORDER BY n AS SELECT number AS n, n * 1000000007 AS sparse, n % 1000 AS repeated, concat('the key number ', toString(n)) AS text FROM numbers(200000);
CREATE TABLE some ENGINE = Memory AS SELECT (number * 7919) % 300000 AS n, n * 1000000007 AS sparse, n % 100000 AS repeated, concat('the key number ', toString(n)) AS text FROM numbers(80000);

SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.n = some.n;
--> 53340	5333801108	2666901108
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.sparse = some.sparse;
--> 53340	5333801108	2666901108
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.text = some.text;
--> 53340	5333801108	2666901108
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.text = some.text AND big.n = some.n;
--> 53340	5333801108	2666901108
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON [big.n] = [some.n];
--> 53340	5333801108	2666901108
SELECT count(), sum(big.n), sum(some.n) FROM big FULL JOIN some ON big.repeated = some.repeated;
--> 279197	19999900000	28058147557
SELECT count(), sum(some.n) FROM some SEMI LEFT JOIN big ON big.repeated = some.repeated AND big.n > some.n;
--> 535	26967336
SELECT count(), sum(some.n) FROM some ANTI LEFT JOIN big ON big.repeated = some.repeated;
--> 79197	11917938957

-- Nullable columns of a right side that comes in many chunks, and keys that are in order and repeat.
SELECT count(), sum(r.gappy), countIf(r.label IS NULL), max(r.label) FROM numbers(300000) AS l JOIN (SELECT intDiv(n, 3) * 2 AS k, nullIf(repeated, 7) AS gappy, if(n % 5 = 0, NULL, text) AS label FROM big) AS r ON l.number = r.k;
--> 200000	99898600	40000	the key number 99999
