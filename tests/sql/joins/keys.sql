-- Dense, sparse, repeated, textual, compound and nested keys, on enough rows to build in parallel.
SET max_threads = 3;
CREATE TABLE big ENGINE = MergeTree ORDER BY n AS SELECT number AS n, n * 1000000007 AS sparse, n % 1000 AS repeated, concat('the key number ', toString(n)) AS text FROM numbers(200000);
CREATE TABLE some ENGINE = Memory AS SELECT (number * 7919) % 300000 AS n, n * 1000000007 AS sparse, n % 100000 AS repeated, concat('the key number ', toString(n)) AS text FROM numbers(80000);

SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.n = some.n;
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.sparse = some.sparse;
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.text = some.text;
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON big.text = some.text AND big.n = some.n;
SELECT count(), sum(big.n), sum(some.repeated) FROM big JOIN some ON [big.n] = [some.n];
SELECT count(), sum(big.n), sum(some.n) FROM big FULL JOIN some ON big.repeated = some.repeated;
SELECT count(), sum(some.n) FROM some SEMI LEFT JOIN big ON big.repeated = some.repeated AND big.n > some.n;
SELECT count(), sum(some.n) FROM some ANTI LEFT JOIN big ON big.repeated = some.repeated;
