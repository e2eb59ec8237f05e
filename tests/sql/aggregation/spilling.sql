-- Each query holds several times its limit, and spills.
SET max_memory_usage = 16000000, max_threads = 2;

SELECT count(), sum(c), sum(s), max(t) FROM (SELECT count() AS c, sum(number) AS s, max(toString(number)) AS t FROM numbers(800000) GROUP BY intHash64(number % 600000));
--> 600000	800000	319999600000	99999
SELECT count(), sum(length(k)), sum(c) FROM (SELECT concat('a key that is not short ', toString(number % 400000)) AS k, count() AS c FROM numbers(600000) GROUP BY k);
--> 400000	11888890	600000

-- Half of the rows have one key, and a third have none.
SELECT count(), max(c), sum(u) FROM (SELECT count() AS c, uniqExact(number) AS u FROM numbers(1200000) GROUP BY multiIf(number % 2 = 0, 0, number % 3 = 0, NULL, number));
--> 400002	600000	1200000

-- One set, far larger than the limit, and then one for each level of a rollup.
SELECT uniqExact(intHash64(number % 2000000)) FROM numbers(2500000);
--> 2000000
SELECT number % 2 AS k, uniqExact(intDiv(number, 2)), sumDistinct(intDiv(number, 2)), count() FROM numbers(1000000) GROUP BY k WITH ROLLUP WITH TOTALS ORDER BY 4, k;
--> 0	500000	124999750000	500000
--> 1	500000	124999750000	500000
--> 0	500000	124999750000	1000000
-->
--> 0	500000	124999750000	1000000

-- States that grow with their rows, which keep their order.
SELECT count(), sum(length(a)), countIf(a = arraySort(a)) FROM (SELECT groupArray(number) AS a FROM numbers(2500000) GROUP BY number % 1000) SETTINGS max_threads = 1;
--> 1000	2500000	1000

-- The first row of each key is the one that stays, and the order is kept.
SELECT count(), sum(k * rowNumberInAllBlocks()) FROM (SELECT DISTINCT intHash32(number) % 1500000 AS k FROM numbers(2000000)) SETTINGS max_threads = 1;
--> 1104600	457297159209006389
SELECT count(), sum(k) FROM (SELECT DISTINCT intHash64(number % 1200000) AS k FROM numbers_mt(2000000) LIMIT 2000000);
--> 1200000	9350567990365227824
SELECT count(), sum(number * rowNumberInAllBlocks()) FROM (SELECT number FROM numbers(1500000) LIMIT 1, 2 BY intHash32(number) % 700000) SETTINGS max_threads = 1;
--> 695421	262293745269473308

-- An endless input ends at a limit that is reached only after spilling has begun.
SELECT count() FROM (SELECT DISTINCT intDiv(number, 5000) FROM system.numbers LIMIT 50) SETTINGS max_bytes_before_external_group_by = 1;
--> 50

SELECT count(), sum(number) FROM numbers(300000) WHERE intHash64(number) IN (SELECT intHash64(number * 7) FROM numbers(1200000));
--> 42858	6428678571
SELECT count() FROM numbers(3000000) WHERE toInt32(number) - 2000000 IN (SELECT toInt32(number) * 2 - 1500000 FROM numbers(1200000));
--> 1200000
SELECT count() FROM numbers(100000) WHERE (toString(number), nullIf(number % 5, 0)) NOT IN (SELECT toString(number * 2), nullIf(number % 5, 0) FROM numbers(500000)) SETTINGS transform_null_in = 1;
--> 90000
SELECT count(), sum(number) FROM (SELECT number FROM numbers(700000) EXCEPT SELECT number * 3 FROM numbers(500000));
--> 466666	163332866667

-- differs: ClickHouse fails at the memory limit before it has written so much
SELECT uniqExact(number) FROM numbers(3000000) SETTINGS max_temporary_data_on_disk_size_for_query = 1000000;
--> error TOO_MANY_ROWS_OR_BYTES

-- The states that one chunk starts would alone fill this memory, and are spilled along the way.
SELECT count(), sum(length(arrayConcat(a, b, c, d, e, f, g, h))), sum(i + j + k + l)
FROM
(
    SELECT
        groupArray(s) AS a, groupUniqArray(s) AS b, topK(s) AS c, topK(3)(s) AS d, topK(4)(s) AS e,
        groupArraySample(3)(s) AS f, groupArraySample(4)(s) AS g, groupArraySorted(3)(s) AS h,
        uniqExact(s) AS i, quantile(1 + 0 * number) AS j, quantileTDigest(1 + 0 * number) AS k, uniq(s) AS l
    FROM (SELECT number, toString(number) AS s FROM numbers_mt(30000))
    GROUP BY number % 15000
)
SETTINGS max_memory_usage = 30000000, max_threads = 2;
--> 15000	240000	90000
