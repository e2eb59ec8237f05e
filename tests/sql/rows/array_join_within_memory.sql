-- Arrays that many rows share are several times the limit if each row gets its own copy at once.
SET max_memory_usage = 16000000, max_threads = 2;

SELECT count(), sum(x * number) FROM numbers(1000) ARRAY JOIN range(toUInt64(5000)) AS x;
--> 5000000	6242501250000
SELECT count(), sum(x * y) FROM (SELECT range(number + 2500) AS a FROM numbers(2)) ARRAY JOIN a AS x ARRAY JOIN a AS y;
--> 12505001	19531253125000

-- Some slices of a chunk have only empty arrays.
SELECT count(), sum(x * y) FROM (SELECT range(if(number = 1, 2000, 0)) AS a FROM numbers(3)) ARRAY JOIN range(2000) AS x ARRAY JOIN a AS y;
--> 4000000	3996001000000
SELECT count(), sum(x * y) FROM (SELECT range(if(number = 1, 2000, 0)) AS a FROM numbers(3)) ARRAY JOIN range(2000) AS x LEFT ARRAY JOIN a AS y;
--> 4004000	3996001000000
