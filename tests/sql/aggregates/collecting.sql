CREATE TABLE t (g UInt8, n Nullable(Int32), s String, a Array(UInt8)) ENGINE = Memory;
INSERT INTO t VALUES (1, 5, 'b', [1, 2, 3]), (1, NULL, 'a', [3, 2]), (2, -1, '', []), (1, 2, 'b', [2, 3, 4]);
SELECT g, groupArray(n), groupArray(s), groupArray(2)(a), groupArray((s, n)), arraySort(groupUniqArray(s)), groupArraySorted(2)(s) FROM t GROUP BY g ORDER BY g;
--> 1	[5,2]	['b','a','b']	[[1,2,3],[3,2]]	[('b',5),('a',NULL),('b',2)]	['a','b']	['a','b']
--> 2	[-1]	['']	[[]]	[('',-1)]	['']	['']
SELECT g, arraySort(groupArrayIntersect(a)), groupArrayArray(a), groupConcat(', ')(s), groupConcat(n), singleValueOrNull(s) FROM t GROUP BY g ORDER BY g;
--> 1	[2,3]	[1,2,3,3,2,2,3,4]	b, a, b	52	\N
--> 2	[]	[]		-1	
SELECT groupArray(s), groupUniqArray(n), groupArrayIntersect(a), groupConcat(s) FROM t WHERE g = 9;
--> []	[]	[]	
SELECT groupArrayInsertAt('-')(s, length(a) + g), groupArrayMovingSum(2)(g), groupArrayMovingAvg(g) FROM t WHERE n IS NOT NULL AND n != 2;
--> ['-','-','','-','b']	[1,3]	[0.5,1.5]
SELECT groupArray(0)(g) FROM t;
--> error BAD_ARGUMENTS

-- Lists that are long enough to be compacted, and to be merged across threads.
SELECT groupArraySorted(3)(toString(number * 7919 % 100003)), length(groupArray(number)), length(groupArray(5)(number)), length(groupUniqArray(number % 777)), singleValueOrNull(number > 1e9) FROM numbers_mt(300000);
--> ['0','0','0']	300000	5	777	0
SELECT arraySort(groupArrayLast(3)(number)) FROM numbers(100000);
--> [99997,99998,99999]
SELECT sum(arraySum(a)), max(length(a)) FROM (SELECT groupArray(number) AS a FROM numbers_mt(300000) GROUP BY number % 70001);
--> 44999850000	5
SELECT groupArray(NULL), groupArray(nullIf(number, 1)) FROM numbers(3);
--> \N	[0,2]
SELECT groupArray(number) FROM numbers(0) SETTINGS aggregate_functions_null_for_empty = 1;
--> []
