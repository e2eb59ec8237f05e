CREATE TABLE t (g UInt8, keys Array(String), amounts Array(Nullable(Int8))) ENGINE = Memory;
INSERT INTO t VALUES (1, ['b', 'a'], [1, 2]), (1, ['a', 'c', 'd'], [3, NULL, 0]), (2, [], []), (3, ['z'], [100]), (3, ['z'], [100]);
SELECT g, sumArray(amounts), uniqArray(keys), sumForEach(amounts), countForEach(keys), argMaxArray(keys, amounts) FROM t GROUP BY g ORDER BY g;
--> 1	6	4	[4,2,0]	[2,2,1]	a
--> 2	\N	0	[]	[]	\N
--> 3	200	1	[200]	[2]	z
SELECT g, sumMap(keys, amounts), sumMapWithOverflow(keys, amounts), sumMapFiltered(['a', 'z'])(keys, amounts), maxMap((keys, keys)), avgMap(mapFromArrays(keys, amounts)) FROM t GROUP BY g ORDER BY g;
--> 1	(['a','b','d'],[5,1,0])	(['a','b','d'],[5,1,0])	(['a'],[5])	(['a','b','c','d'],['a','b','c','d'])	{'a':2.5,'b':1,'c':NULL,'d':0}
--> 2	([],[])	([],[])	([],[])	([],[])	{}
--> 3	(['z'],[200])	(['z'],[-56])	(['z'],[200])	(['z'],['z'])	{'z':100}
SELECT argMaxArray([1], [1, 2]);
--> error SIZES_OF_ARRAYS_DONT_MATCH
SELECT groupArrayResample(2, 9, 3)(number, number), quantileExactResample(0.5, 0, 10, 5)(number, number), countResample(-5, 5, 5)(toInt8(number) - 2) FROM numbers(10);
--> [[2,3,4],[5,6,7],[8]]	[2,7]	[2,5]
SELECT sumMap([number % 3], [number]), sumForEach([number, 1]), sumResample(0, 3, 1)(number, number % 3), maxMap(map(number % 2, number)) FROM numbers_mt(300000);
--> ([0,1,2],[14999850000,14999950000,15000050000])	[44999850000,300000]	[14999850000,14999950000,15000050000]	{0:299998,1:299999}

SELECT toTypeName(medianState(1)), toTypeName(quantilesState(0.5, 0.9)(toNullable(1))), toTypeName(sumIfState(1, 1)), toTypeName(maxSimpleState('a')), toTypeName(countState());
--> AggregateFunction(quantile, UInt8)	AggregateFunction(quantiles(0.5, 0.9), Nullable(UInt8))	AggregateFunction(sumIf, UInt8, UInt8)	SimpleAggregateFunction(max, String)	AggregateFunction(count)
-- States are stored, read by another process and merged.
CREATE TABLE states ENGINE = MergeTree ORDER BY g AS SELECT number % 4 AS g, uniqState(number % 1000) AS exact, uniqState(number) AS sketch, quantilesExactState(0.1, 0.9)(number) AS ranks, quantileTDigestState(number) AS digest, quantileTimingState(number % 500) AS timing, quantileState(number % 2) AS sample, topKState(1)(number % 10 > 2) AS top, sumMapState([number % 2], [1]) AS sums, groupArraySortedState(2)(toString(number)) AS least, varPopState(number % 2) AS spread, windowFunnelState(5)(number, number = 7, number = 9) AS funnel, sumResampleState(0, 2, 1)(1, number % 2) AS halves FROM numbers(400000) GROUP BY g;
-- restart
SELECT uniqMerge(exact), abs(uniqMerge(sketch) / 400000 - 1) < 0.02, quantilesExactMerge(0.1, 0.9)(ranks), quantileExactMerge(0.5)(ranks), abs(quantileTDigestMerge(digest) - 200000) < 4000, quantileTimingMerge(timing), quantileMerge(0.9)(sample) FROM states;
--> 1000	1	[40000,360000]	200000	1	249	1
SELECT topKMerge(1)(top), sumMapMerge(sums), groupArraySortedMerge(2)(least), varPopMerge(spread), windowFunnelMerge(5)(funnel), sumResampleMerge(0, 2, 1)(halves) FROM states;
--> [1]	([0,1],[200000,200000])	['0','1']	0.25	2	[200000,200000]
SELECT g, finalizeAggregation(exact), finalizeAggregation(ranks) FROM states ORDER BY g;
--> 0	250	[40000,360000]
--> 1	250	[40001,360001]
--> 2	250	[40002,360002]
--> 3	250	[40003,360003]
SELECT uniqMerge(merged) FROM (SELECT uniqMergeState(exact) AS merged FROM states GROUP BY g % 2);
--> 1000
SELECT sumMerge(exact) FROM states;
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT sumIfMerge(s) FROM (SELECT sumIfState(number, number > 2) AS s FROM numbers(5));
--> 7

SELECT arrayReduce('uniqUpTo(1)', range(number)), arrayReduce('maxIf', range(number), arrayMap(x -> x != 2, range(number))), finalizeAggregation(initializeAggregation('avgState', number)) FROM numbers(4);
--> 0	0	0
--> 1	0	1
--> 2	1	2
--> 2	1	3
SELECT arrayReduceInRanges('groupArray', [(1, 2), (-2, 5), (0, 1), (9, 1)], [1, 2, 3]);
--> [[1,2],[2,3],[],[]]
SELECT arrayReduce('absent', [1]);
--> error UNKNOWN_AGGREGATE_FUNCTION
SELECT toTypeName(sumMapSimpleState(([1], [number]))) FROM numbers(1);
--> SimpleAggregateFunction(sumMap, Tuple(Array(UInt8), Array(UInt64)))

-- A condition that drops only a few rows, among them the first and the last.
SELECT sumIf(number, number % 4999 != 0), countIf(number % 5000 > 1), anyIf(number, number != 0), anyLastIf(number, number != 9999) FROM numbers(10000) SETTINGS max_threads = 1;
--> 49980003	9996	1	9998
SELECT sumMap([0., -0.], [1, 2]), maxMap([toFloat32(0), -toFloat32(0), 1.5::Float32], [number, 1, 2]) AS m, toTypeName(m) FROM numbers(3);
--> ([0],[9])	([0,1.5],[2,2])	Tuple(Array(Float32), Array(UInt64))
SELECT sumMap([k], [1]) AS s, toTypeName(s), minMap([toString(k)], [2]), sumMapFiltered([1])([k], [1]), sumMapFiltered([NULL])([k], [1]) FROM (SELECT arrayJoin([1, 0, 1, NULL]) AS k);
--> ([NULL,0,1],[1,1,2])	Tuple(Array(Nullable(UInt8)), Array(UInt64))	([NULL,'0','1'],[2,2,2])	([1],[2])	([NULL],[1])
SELECT sumMapMerge(s) FROM (SELECT sumMapState([nullIf(number % 3, 1)], [number]) AS s FROM numbers(12) GROUP BY number % 2);
--> ([NULL,0,2],[22,18,26])
SELECT sumMapFiltered([-0.])([k], [1]).2 FROM (SELECT -0. AS k);
--> [1]
-- differs: ClickHouse refuses float keys
SELECT sumMap(map(k, 1)) FROM (SELECT arrayJoin([-0., 0.]) AS k);
--> {0:2}
