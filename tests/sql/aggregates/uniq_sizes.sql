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
