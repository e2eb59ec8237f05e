SET aggregate_functions_null_for_empty = 1;
SELECT sum(number), count(), max(number) FROM numbers(0);
--> \N	0	\N
SELECT sumMerge(s) FROM (SELECT sumState(number) AS s FROM numbers(0));
--> \N
SELECT sumMerge(s) FROM (SELECT sumState(number) AS s FROM numbers(4));
--> 6
