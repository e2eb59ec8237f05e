-- Construction
SELECT [number, NULL, -1::Int8 + 1::UInt8 * 0 > 0] AS a, toTypeName(a) FROM numbers(2);
--> [0,NULL,0]	Array(Nullable(UInt64))
--> [1,NULL,0]	Array(Nullable(UInt64))
SELECT [], [[]], [[1], []], toTypeName([1, -1, 300]);
--> []	[[]]	[[1],[]]	Array(Int32)
SELECT [1, 'a'];
--> error NO_COMMON_TYPE
SELECT range(number), range(2, number + 3), range(5, 0, -2), toTypeName(range(3)) FROM numbers(3);
--> []	[2]	[5,3,1]	Array(UInt8)
--> [0]	[2,3]	[5,3,1]	Array(UInt8)
--> [0,1]	[2,3,4]	[5,3,1]	Array(UInt8)
SELECT range(0, 5, 0);
--> error ARGUMENT_OUT_OF_BOUND
SELECT range(number + 10000000000) FROM numbers(1);
--> error ARGUMENT_OUT_OF_BOUND
SELECT arrayWithConstant(number, 'x'), arrayResize(range(number), 2), arrayResize(range(number), -2, 9) FROM numbers(4);
--> []	[0,0]	[9,9]
--> ['x']	[0,0]	[9,0]
--> ['x','x']	[0,1]	[0,1]
--> ['x','x','x']	[0,1]	[1,2]
SELECT arrayConcat(range(number), [NULL], [7]), arrayPushBack(range(number), 5), arrayPushFront(['b'], toString(number)) FROM numbers(3);
--> [NULL,7]	[5]	['0','b']
--> [0,NULL,7]	[0,5]	['1','b']
--> [0,1,NULL,7]	[0,1,5]	['2','b']
SELECT arrayZip(range(number), arrayEnumerate(range(number))), arrayZipUnaligned(range(number), ['a']) FROM numbers(3);
--> []	[(NULL,'a')]
--> [(0,1)]	[(0,'a')]
--> [(0,1),(1,2)]	[(0,'a'),(1,NULL)]
SELECT arrayZip([1], [1, 2]);
--> error SIZES_OF_ARRAYS_DONT_MATCH
SELECT arrayFlatten([[range(number), []], [[9]]]), emptyArrayToSingle(range(number)) FROM numbers(3);
--> [9]	[0]
--> [0,9]	[0]
--> [0,1,9]	[0,1]

-- Access and search
SELECT a[1], a[-1], a[3], a[-3], a[number], a[18446744073709551615] FROM (SELECT number, ['x', toString(number)] AS a FROM numbers(3));
--> x	0				
--> x	1			x	
--> x	2			2	
SELECT [[1], [2, 3]][number], [1, NULL][number], arrayElementOrNull([5], number), [7][nullIf(number, 2)] FROM numbers(3);
--> []	\N	\N	0
--> [1]	1	5	7
--> [2,3]	\N	\N	\N
SELECT has(range(number), 1), has([0, 2], number), has([1, NULL], nullIf(number, 0)), indexOf(range(number), 1), countEqual([1, 1, NULL], number) FROM numbers(3);
--> 0	1	1	0	0
--> 0	0	1	0	2
--> 1	1	0	2	0
SELECT has([1.5, 2], 2), has([-1], 255), has([], 1), has([[1]], [1]), has([(1, 'a')], (1, 'a')), arrayRemove([1, NULL, 2], NULL);
--> 1	0	0	1	1	[1,2]

-- Shapes
SELECT arraySlice(a, number), arraySlice(a, -number, 2), arraySlice(a, 2, -number), arraySlice(a, NULL, number) FROM (SELECT toInt8(number) AS number, [1, 2, 3] AS a FROM numbers(6));
--> []	[]	[]	[]
--> [1,2,3]	[3]	[2]	[1]
--> [2,3]	[2,3]	[]	[1,2]
--> [3]	[1,2]	[]	[1,2,3]
--> []	[1]	[]	[1,2,3]
--> []	[]	[]	[1,2,3]
SELECT arrayPopBack(range(number)), arrayPopFront(range(number)), arrayReverse(range(number)) FROM numbers(3);
--> []	[]	[]
--> []	[]	[0]
--> [0]	[1]	[1,0]
SELECT arrayRotateLeft([1, 2, 3], n), arrayRotateRight([1, 2, 3], n), arrayShiftLeft([1, 2, 3], n), arrayShiftRight(['a', 'b'], n, '-') FROM (SELECT toInt8(number * 2 - 3) AS n FROM numbers(5));
--> [1,2,3]	[1,2,3]	[0,0,0]	['-','-']
--> [3,1,2]	[2,3,1]	[0,1,2]	['b','-']
--> [2,3,1]	[3,1,2]	[2,3,0]	['-','a']
--> [1,2,3]	[1,2,3]	[0,0,0]	['-','-']
--> [3,1,2]	[2,3,1]	[0,0,0]	['-','-']
SELECT arrayShingles(range(number + 2), 2) FROM numbers(2);
--> [[0,1]]
--> [[0,1],[1,2]]

-- Sets
SELECT arrayDistinct(a), arrayUniq(a), arrayEnumerateUniq(a), arrayEnumerateDense(a), arrayCompact(a) FROM (SELECT [1, number, NULL, 1, 1, NULL] AS a FROM numbers(2));
--> [1,0]	3	[1,1,1,2,3,2]	[1,2,3,1,1,3]	[1,0,NULL,1,NULL]
--> [1]	2	[1,2,1,3,4,2]	[1,1,2,1,1,2]	[1,NULL,1,NULL]
SELECT arrayUniq([1, 1, 2], ['a', 'b', 'a']), arrayEnumerateUniq([1, 1, 1], ['a', 'b', 'a']);
--> 3	[1,1,2]
SELECT arraySort(arrayIntersect(range(number), [1, 1, 2], [2, 1])), arraySort(arrayUnion(range(number), [1])), arraySort(arraySymmetricDifference(range(number), [1])) FROM numbers(4);
--> []	[1]	[1]
--> []	[0,1]	[0,1]
--> [1]	[0,1]	[0]
--> [1,2]	[0,1,2]	[0,2]
SELECT hasAll(range(number), [0, 1]), hasAny(range(number), [1, 7]), hasSubstr(range(number), [1, 2]), hasAll([], []), hasAny([NULL], [NULL]) FROM numbers(4);
--> 0	0	0	1	1
--> 0	0	0	1	1
--> 1	1	0	1	1
--> 1	1	1	1	1

-- Order and arithmetic
SELECT arraySort([3, -1, 2]), arrayReverseSort(['b', 'c', 'a']), arraySort([nan, NULL, 1, -inf]), arrayReverseSort([nan, NULL, 1, 2]), arraySort([[2], [1, 5], [1]]);
--> [-1,2,3]	['c','b','a']	[-inf,1,nan,NULL]	[2,1,nan,NULL]	[[1],[1,5],[2]]
SELECT arraySum(a), arrayAvg(a), arrayMin(a), arrayMax(a), arrayCumSum(a), arrayDifference(a) FROM (SELECT arrayMap(x -> toInt8(x * x - 2), range(number)) AS a FROM numbers(4));
--> 0	0	0	0	[]	[]
--> -2	-2	-2	-2	[-2]	[0]
--> -3	-1.5	-2	-1	[-2,-3]	[0,1]
--> -1	-0.3333333333333333	-2	2	[-2,-3,-1]	[0,1,3]
SELECT arrayProduct([1.5, 2]), arraySum([1.25::Decimal32(2), 2::Decimal32(2)]), arrayCumSumNonNegative([2, -5, 1]);
--> 3	3.25	[2,0,1]
SELECT arrayCompact(x -> x % 2, [1, 3, 2, 4, 5]), tupleElement([(1, 2)], 3, 'none'), toTypeName(arrayIntersect([(1, NULL), (NULL, 2)], [(1, 2)]));
--> [1,2,5]	none	Array(Tuple(UInt8, UInt8))
SELECT arrayZipUnaligned(range(number % 3), arrayMap(x -> toString(x), range(3 - number)), [NULL, 2.5]) FROM numbers(4);
--> [(NULL,'0',NULL),(NULL,'1',2.5),(NULL,'2',NULL)]
--> [(0,'0',NULL),(NULL,'1',2.5)]
--> [(0,'0',NULL),(1,NULL,2.5)]
--> [(NULL,NULL,NULL),(NULL,NULL,2.5)]
SELECT arrayZipUnaligned(range(number), arrayMap(x -> x + 1, range(number))), arrayZipUnaligned(range(0 * number), [number]) FROM numbers(3);
--> []	[(NULL,0)]
--> [(0,1)]	[(NULL,1)]
--> [(0,1),(1,2)]	[(NULL,2)]
SELECT emptyArrayToSingle(arrayMap(x -> toString(x), range(number % 2))), emptyArrayToSingle(arrayMap(x -> toNullable(x), range(number % 2))), emptyArrayToSingle(range(0 * number)), emptyArrayToSingle([number]) FROM numbers(3);
--> ['']	[NULL]	[0]	[0]
--> ['0']	[0]	[0]	[1]
--> ['']	[NULL]	[0]	[2]
