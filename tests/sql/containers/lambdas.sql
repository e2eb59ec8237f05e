SELECT arrayMap(x -> x + number, range(number)), arrayMap((x, y) -> concat(y, toString(x)), [1, 2], ['a', 'b']) FROM numbers(3);
--> []	['a1','b2']
--> [1]	['a1','b2']
--> [2,3]	['a1','b2']
SELECT arrayMap(x -> arrayMap(y -> x * 10 + y + number, range(x)), range(3)) FROM numbers(2);
--> [[],[10],[20,21]]
--> [[],[11],[21,22]]
SELECT arrayMap(i -> a[i], [2, 1]), arrayMap(x -> 'same', a) FROM (SELECT [toString(number), 'z'] AS a FROM numbers(2));
--> ['z','0']	['same','same']
--> ['z','1']	['same','same']
SELECT arrayMap((x, y) -> x + y, [1], [1, 2]);
--> error SIZES_OF_ARRAYS_DONT_MATCH
SELECT arrayFilter(x -> x % 2, range(number)), arrayCount(x -> x > 0, range(number)), arrayExists(x -> x = 2, range(number)), arrayAll(x -> x < 2, range(number)) FROM numbers(4);
--> []	0	0	1
--> []	0	0	1
--> [1]	1	0	1
--> [1]	2	1	0
SELECT arrayFilter(x -> x > 1, [1, NULL, 2]), arrayCount([0, 2, 3]), arrayFilter((x, keep) -> keep, ['a', 'b'], [0, 1]);
--> [2]	2	['b']
SELECT arrayFirst(x -> x > number, [1, 2]), arrayLast(x -> x > number, [1, 2]), arrayFirstOrNull(x -> x > number, [1, 2]), arrayLastIndex(x -> x > number, [1, 2]) FROM numbers(3);
--> 1	2	1	2
--> 2	2	2	2
--> 0	0	\N	0
SELECT arrayFill(x -> x > 0, [0, 1, 0, 2, 0]), arrayReverseFill(x -> x > 0, [0, 1, 0, 2, 0]), arraySplit(x -> x > 0, [1, 0, 2, 3]), arrayReverseSplit(x -> x > 0, [1, 0, 2, 3]);
--> [0,1,1,2,2]	[1,1,2,2,0]	[[1,0],[2],[3]]	[[1],[0,2],[3]]
SELECT arraySort((x, y) -> y, ['a', 'b', 'c'], [2, 3, 1]), arrayReverseSort(x -> x % 2, [1, 2, 3]);
--> ['c','a','b']	[1,3,2]
SELECT arrayFold((text, x) -> concat(text, toString(x + number)), range(number % 3 + number % 2), '>') FROM numbers(6);
--> >
--> >12
--> >23
--> >3
--> >4
--> >567
SELECT arrayFold((sum, x) -> sum + x, [1], toUInt8(0));
--> error TYPE_MISMATCH
SELECT arrayMap(x -> x + 1, a) AS b, count() FROM (SELECT [number % 2] AS a FROM numbers(5)) GROUP BY arrayMap(x -> x + 1, a) ORDER BY count();
--> [2]	2
--> [1]	3
SELECT sum(arrayFirstIndex(x -> x % 37 = 36, a)), sum(arrayLastIndex(x -> x % 37 = 36, a)), sum(arrayCount(x -> x % 37 = 36, a)), sum(arrayExists(x -> x = 40, a)), sum(arrayAll(x -> x != 33, a)) FROM (SELECT range(number % 7, number) AS a FROM numbers(150));
--> 3843	8172	230	109	34
