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
