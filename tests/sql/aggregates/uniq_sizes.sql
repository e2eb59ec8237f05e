-- uniq is exact up to its limit, however often values repeat and in whichever form a state is merged or stored.
CREATE VIEW t AS SELECT arrayJoin([3, 4, 4096, 4097, 9000, 40000, 65536]) AS size, number AS n, number % size AS x FROM numbers_mt(300000);
SELECT size, uniq(x), uniq(intDiv(n * size, 300000)) FROM t GROUP BY size ORDER BY size;
--> 3	3	3
--> 4	4	4
--> 4096	4096	4096
--> 4097	4097	4097
--> 9000	9000	9000
--> 40000	40000	40000
--> 65536	65536	65536
SELECT size, uniqMerge(state) FROM (SELECT size, uniqState(x) AS state FROM t GROUP BY size, intDiv(n, 7000)) GROUP BY size ORDER BY size;
--> 3	3
--> 4	4
--> 4096	4096
--> 4097	4097
--> 9000	9000
--> 40000	40000
--> 65536	65536
SELECT uniq(number), uniq(number % 5000), finalizeAggregation(uniqState(number)) FROM numbers(20000);
--> 20000	5000	20000
SELECT abs(uniq(number % 66000) / 66000 - 1) < 0.02, abs(uniq(number) / 600000 - 1) < 0.02, abs(uniqCombined(number % 9000) / 9000 - 1) < 0.02 FROM numbers_mt(600000);
--> 1	1	1
-- Groups that come in runs, and states of every form that overlap.
SELECT g, uniq(x), uniqExact(x) FROM (SELECT intDiv(number, 1000) % 3 AS g, intDiv(number, 2) % [50, 90000, 180000][g + 1] AS x FROM numbers_mt(1200000)) GROUP BY g ORDER BY g;
--> 0	50	50
--> 1	30000	30000
--> 2	60000	60000
SELECT step, uniq(x), uniqExact(x) FROM (SELECT arrayJoin([1, 7, 11, 400]) AS step, intDiv(number, step) % 65000 AS x FROM numbers_mt(700000)) GROUP BY step ORDER BY step;
--> 1	65000	65000
--> 7	65000	65000
--> 11	63637	63637
--> 400	1750	1750
