-- Short arrays are compared directly, and long ones through a table. Wide integers and strings are numbered first.
CREATE TABLE t ENGINE = Memory AS SELECT
    number AS n,
    arrayMap(i -> toUInt32(intHash32(n * 100 + i) % 9), range(n % 17)) AS short,
    arrayMap(i -> toUInt32(intHash32(n * 200 + i) % 9), range(n % 4)) AS few,
    arrayMap(i -> bitShiftLeft(toUInt64(intHash32(n * 100 + i) % 30), 32), range(n % 45)) AS long,
    arrayMap(x -> bitShiftLeft(toUInt64(x), 32), few) AS wide,
    arrayMap(x -> toString(x), short) AS words
FROM numbers(400);
CREATE FUNCTION digest AS x -> sum(cityHash64(n, toString(x)));
SELECT digest(arrayDistinct(short)), digest(arrayDistinct(long)), digest(arrayUniq(wide)), digest(arrayEnumerateUniq(words)), digest(arrayEnumerateDense(long)) FROM t;
--> 10982646873629756909	13232132907636161087	2512235216364538135	11236983602100598564	7147908654583464514
SELECT digest(hasAll(short, few)), digest(hasAny(long, wide)), digest(hasAll(short, [1, 2, 3, 4, 1])), digest(hasAny(range(5, 100), few)), digest(hasAll(words, ['1', '2'])) FROM t;
--> 2548555292357023654	18124179214481046241	7137532942084517759	10253786809900514051	17708430860335129225
SELECT digest(arraySort(arrayIntersect(short, few))), digest(arraySort(arrayUnion(long, wide))), digest(arrayExcept(long, wide)), digest(hasSubstr(long, arraySlice(long, 2, 20))) FROM t;
--> 3882120101475111240	1284542581482730484	2985522097426463058	3704230961013791623
SELECT digest(indexOf(short, n % 9)), digest(indexOf(long, wide[1])), digest(has(arrayMap(x -> toUInt8(bitShiftRight(x, 32)), long), 7)), digest(indexOf(range(100), n)) FROM t;
--> 10874484298171859875	4712694013956219822	7258359411688397783	11818142827000477281
SELECT digest(arrayMin(long)), digest(arrayMax(words)), digest(arrayLast(x -> x > 5, short)), digest(arrayFilter(x -> toUInt8(x), short)), digest(emptyArrayToSingle(few)) FROM t;
--> 11406653555437780795	405756013345073657	9264767928080430688	17354895893984036392	993262826006564888
SELECT digest(L1Norm(short)), digest(L2SquaredDistance(short, arrayReverse(short))), digest(LinfNorm(long)), digest(L1Norm(CAST(arrayConcat(short, short) AS Array(Float32)))) FROM t;
--> 7803598948347834381	10542459189709078527	3029937258635554040	8300710568598051915
SELECT arrayMin([nan, 1]), arrayMax([1, nan]), arrayMin([nan]), LpNorm([3, 4], 2), LpNorm((3, -4), 1);
--> 1	1	nan	5	7
SELECT arrayJaccardIndex([1, 1, 2], [2, 2, 2]), toTypeName(arrayIntersect([1, 300], [1]));
--> 0.2	Array(UInt8)
SELECT mapPopulateSeries(map(3, 7, 3, 6, 1, 2)), mapPopulateSeries(map(5, 1), 2), mapPopulateSeries(map(-128::Int8, 1, 127::Int8, 2))[127];
--> {1:2,2:0,3:6}	{}	2
SELECT mapPopulateSeries(map(1, 1), -1);
--> error CANNOT_CONVERT_TYPE
-- Large maps take linear time.
WITH mapFromArrays(range(100000), range(100000)) AS m SELECT length(mapAdd(m, m)), length(mapUpdate(m, m)), length(mapPopulateSeries(m));
--> 100000	100000	100000
-- A short row among longer ones does not find the elements of the rows after it.
SELECT hasAny(a, b), hasAll(a, b), arrayUniq(a), arraySort(arrayIntersect(a, b)) FROM values('a Array(UInt32), b Array(UInt32)', ([], [1]), ([1], [2]), ([2, 3, 4, 5, 6, 7, 2], [7, 8]), ([8, 9, 10, 11, 12, 13], [8]), ([14], [0]));
--> 0	0	0	[]
--> 0	0	1	[]
--> 1	0	6	[7]
--> 1	1	6	[8]
--> 0	0	1	[]
