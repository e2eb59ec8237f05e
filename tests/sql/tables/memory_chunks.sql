CREATE TABLE narrow ENGINE = Memory AS SELECT number AS n, [number % 3] AS a FROM numbers(100000);
SELECT count(), sum(n), sum(a[1]), uniqExact(n % 40000) FROM narrow;
--> 100000	4999950000	99999	40000
-- differs: ClickHouse gives the blocks as they were inserted
SELECT max(blockSize()) <= 1000, sum(a[1]) FROM narrow SETTINGS max_block_size = 1000;
--> 1	99999
