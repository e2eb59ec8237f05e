-- Aggregates take other paths when one group has many rows.
CREATE TABLE t ENGINE = Memory AS
SELECT number AS n, toInt32(intHash32(n) % 20001) - 10000 AS x, intHash64(n) AS wide, x / 8 AS f, toUInt32(n * 7919 % 30011) AS at FROM numbers(30011);
SELECT argMax(n, wide), argMin(n, toInt64(wide)), argMax(at, (f, n)), min(wide), max(f), groupBitXor(wide), sumCount(x), sumKahan(f) FROM t;
--> 18349	15888	4018	994435772592372	1249.875	16307188149968129967	(-644155,30011)	-80519.375
SELECT round(varPop(f), 3), round(covarSamp(f, at), 3), round(skewPop(f), 6), round(avgWeighted(f, at / 2), 6) FROM t;
--> 521420.319	-13835.825	0.004908	-3.605046
SELECT groupArraySorted(3)(x), groupArraySorted(2)(wide), groupArraySorted(2)(-f), length(groupArray(3)(x)), uniqUpTo(5)(x), abs(uniqHLL12(wide) / 30011 - 1) < 0.05 FROM t;
--> [-10000,-10000,-10000]	[994435772592372,2063449957898665]	[-1249.875,-1249.625]	3	6	1
SELECT quantilesExactWeighted(0.1, 0.9)(x, n % 3), quantilesExactWeighted(0.1, 0.9)(toInt64(wide), 1), quantileExactWeighted(0.3)(f, 2), quantileBFloat16(0.7)(f) FROM t;
--> [-8020,7949]	[-7395731384165406788,7429827138970462936]	-496.375	502
SELECT intervalLengthSum(toInt64(x * 3), toInt64(x * 3 + 2)), maxIntersections(toInt32(x), toInt32(x + 5)), maxIntersectionsPosition(toInt64(x), toInt64(x + 9)) FROM t;
--> 31054	22	-2944
SELECT sum(steps), sum(matches) FROM (
    SELECT windowFunnel(900)(at, x % 50 = 0, x % 50 = 1, x % 50 = 2) AS steps, sequenceCount('(?1)(?2)')(at, x % 5 = 0, x % 5 = 1) AS matches FROM t GROUP BY n % 40);
--> 90	2005
SELECT windowFunnel(9)(at, x > 99999, x = 1), sequenceMatch('(?1)')(toNullable(at), x > 99999, x < -99999) FROM t;
--> 0	0
SELECT sum(arraySum(sums)), sum(arraySum(means)) FROM (SELECT groupArrayMovingSum(1)(x) AS sums, groupArrayMovingAvg(1)(x) AS means FROM t GROUP BY n % 3);
--> -644155	-644155
SELECT arraySort(groupArrayLast(2)(x)), anyLast(x), any(wide), groupArraySorted(2)(toFloat32(f)), singleValueOrNull(x), singleValueOrNull(x > -99999) FROM t;
--> [-2876,-1245]	-2876	4761183170873013810	[-1250,-1250]	\N	1
SELECT sum(arraySum(last)), sum(arraySum(least)), sum(few), count(single), sum(latest), sum(arraySum(placed)) FROM (
    SELECT groupArrayLast(1)(x) AS last, groupArraySorted(3)(x) AS least, uniqUpTo(3)(x % (n % 40 + 1)) AS few, singleValueOrNull(n % 80 > 19) AS single,
        anyLast(x) AS latest, groupArrayInsertAt(7, 3)(x, at % 500) AS placed
    FROM t GROUP BY n % 40);
--> -12181	-1193005	156	20	-12181	31349
SELECT quantilesBFloat16Weighted(0.1, 0.9)(x, n % 3), quantileTimingWeighted(0.3)(abs(x) % 1000, n % 3), quantileTimingWeightedIf(0.3)(abs(x) % 1000, 3, n < 100), round(corr(x, at), 6), round(varPopStable(x)) FROM t;
--> [-8000,7936]	302	239	-0.002212	33370900
SELECT deltaSumTimestamp(x, n), deltaSumTimestamp(toInt64(x) * 1000000, n), deltaSumTimestamp(wide, n * 1000) FROM t;
--> 100492024	100492024000000	17548737546609050945
-- differs: ClickHouse takes the rows of a block as they come, whatever their times
SELECT deltaSumTimestamp(x, at) = (SELECT deltaSum(x) FROM (SELECT x FROM t ORDER BY at)) FROM t;
--> 1
SELECT approx_top_k(2)(intDiv(n, 20000)), approx_top_sum(1)(intDiv(n, 20000), n % 3), topKWeighted(2)(n, if(n IN (5, 25000), n * 1000, 1)) FROM t;
--> [(0,20000,0),(1,10011,0)]	[(0,19999,0)]	[25000,5]
-- Samples stay fair when they are merged, whether from states that are all alike or from ones that have dropped rows.
SELECT quantilesMerge(0.05, 0.45, 0.95)(state) FROM (SELECT initializeAggregation('quantilesState(0.5)', n % 10) AS state FROM t);
--> [0,4,9]
SELECT length(arrayDistinct(groupArraySampleMerge(1000, 1)(state) AS sample)), abs(arrayAvg(sample) - 15000) < 1500 FROM (
    SELECT groupArraySampleState(1000, 1)(n) AS state FROM t GROUP BY n < 5000);
--> 1000	1
-- differs: with a seed, ClickHouse picks the same position in every group
SELECT abs(avg(sample[1]) - 15000) < 1500, uniqExact(intDiv(sample[1], 1000)) > 25 FROM (SELECT groupArraySample(1, 1)(n) AS sample FROM t GROUP BY n % 1000);
--> 1	1
-- differs: the bytes of a state are Millrace's own. That of a sample does not grow with the rows
SELECT length(CAST(groupArraySampleState(3)(n), 'String')) < 200 FROM t;
--> 1
SELECT groupBitmap(toUInt16(x)), bitmapCardinality(groupBitmapState(at)), groupBitmapOr(bitmapBuild([at % 700, 1000])), groupBitmapAnd(bitmapBuild([at % 700, 1000])) FROM t;
--> 15527	30011	701	1
