SELECT groupBitAnd(x), groupBitOr(x), groupBitXor(x), groupBitmap(x) FROM values('x Int16', -1, 14, 7, 7);
--> 6	-1	-15	3
CREATE TABLE seen (day UInt8, users AggregateFunction(groupBitmap, UInt64)) ENGINE = MergeTree ORDER BY day;
INSERT INTO seen SELECT number % 3 AS day, groupBitmapState(intDiv(number, 2) * 10000000000) FROM numbers(300) GROUP BY day;
SELECT day, bitmapCardinality(users), bitmapMin(users), bitmapMax(users), bitmapContains(users, 10000000000) FROM seen ORDER BY day;
--> 0	100	0	1480000000000	1
--> 1	100	0	1490000000000	0
--> 2	100	10000000000	1490000000000	1
SELECT groupBitmapOr(users), groupBitmapAnd(users), groupBitmapXor(users), groupBitmapMerge(users), bitmapCardinality(groupBitmapAndStateIf(users, day < 2)) FROM seen;
--> 150	0	0	150	50
SELECT arraySort(bitmapToArray(bitmapXor(bitmapBuild([-1, 2]), bitmapBuild([2, -3])))), bitmapMin(bitmapBuild(emptyArrayUInt8()));
--> [-3,-1]	4294967295
SELECT bitmapCardinality(1);
--> error ILLEGAL_TYPE_OF_ARGUMENT
