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
-- A set of few members is stored as a list, so these sizes lie on both sides of that limit.
CREATE TABLE pairs ENGINE = Memory AS SELECT number AS n,
    bitmapBuild(arrayMap(i -> toUInt32(intHash32(n * 100 + i) % 60), range(n % 70))) AS a,
    bitmapBuild(arrayMap(i -> toUInt32(intHash32(n * 101 + i) % 60), range(n % 9 * n % 61))) AS b
FROM numbers(300);
CREATE FUNCTION digest AS x -> sum(cityHash64(n, toString(x)));
CREATE FUNCTION members AS x -> digest(arraySort(bitmapToArray(x)));
SELECT members(bitmapAnd(a, b)), members(bitmapOr(a, b)), members(bitmapXor(a, b)), members(bitmapAndnot(a, b)), members(bitmapSubsetInRange(a, 5, 50)) FROM pairs;
--> 7793075948572601909	4245177847948613190	8212956801615730483	706214245607222634	380903186272634533
SELECT digest(bitmapAndCardinality(a, b)), digest(bitmapOrCardinality(a, b)), digest(bitmapXorCardinality(a, b)), digest(bitmapAndnotCardinality(a, b)) FROM pairs;
--> 4727457198223822431	16263691419189623041	17475517938952189803	12302363732599829280
SELECT digest(bitmapHasAny(a, b)), digest(bitmapHasAll(a, b)), digest(bitmapContains(a, 7)), digest(bitmapMin(a)), digest(bitmapMax(a)) FROM pairs;
--> 6718877517698663531	11529946765291170941	8212099663701343992	10781322995219134721	4060149239546753951
SELECT groupBitmapOr(a), groupBitmapXor(a), groupBitmapAndIf(a, n % 70 > 66) FROM pairs;
--> 60	33	0
-- differs: the bytes of a state are Millrace's own. Tables may hold a small set as a Roaring bitmap
SELECT bitmapToArray(CAST(unhex('0101280100000000000000000000003A300000020000000000000001000000180000001A00000001007011'), 'AggregateFunction(groupBitmap, UInt32)'));
--> [1,70000]
-- differs: likewise. This list is out of order
SELECT groupBitmapOr(CAST(unhex('01020270110100000000000100000000000000'), 'AggregateFunction(groupBitmap, UInt32)'));
--> error INCORRECT_DATA
-- Intersections that shrink from many members to few or none, among rows that change nothing.
SELECT number % 4 AS k, groupBitmapAnd(bitmapBuild(range(toUInt32(multiIf(k = 0, 100 + number % 7, k = 1, 100 - intDiv(number, 5), number = 202, 0, k = 2, 20, number % 40 = 3, 50, 33 - intDiv(number, 100)))))) FROM numbers(400) GROUP BY k ORDER BY k SETTINGS max_block_size = 30;
--> 0	100
--> 1	21
--> 2	0
--> 3	30
