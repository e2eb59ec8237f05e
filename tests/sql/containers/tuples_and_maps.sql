SELECT (number, 'a') AS t, t.1, t.2, tupleElement(t, 3, 'none'), tupleConcat(t, tuple(NULL)) FROM numbers(2);
--> (0,'a')	0	a	none	(0,'a',NULL)
--> (1,'a')	1	a	none	(1,'a',NULL)
SELECT CAST((1, 'x'), 'Tuple(id UInt8, name String)') AS t, t.name, tupleElement(t, 'id'), tupleNames(t), [t, t].name;
--> (1,'x')	x	1	['id','name']	['x','x']
SELECT tupleElement((1, 2), 'absent');
--> error BAD_ARGUMENTS
SELECT tuplePlus((1, 2), (3, 4.5)), tupleMultiplyByNumber((1, 2), 3), tupleNegate((1, -1)), tupleHammingDistance((1, 2, 3), (3, 2, 1));
--> (4,6.5)	(3,6)	(-1,1)	2
SELECT map('a', number, 'b', 7) AS m, m['a'], m['z'], mapKeys(m), mapValues(m), mapContains(m, 'b'), length(m), toTypeName(m) FROM numbers(2);
--> {'a':0,'b':7}	0	0	['a','b']	[0,7]	1	2	Map(String, UInt64)
--> {'a':1,'b':7}	1	0	['a','b']	[1,7]	1	2	Map(String, UInt64)
SELECT map(1, 'x', 2, 'y')[number], mapFromArrays([1, 2], [number, NULL])[2] FROM numbers(3);
--> 	\N
--> x	\N
--> y	\N
SELECT map(1);
--> error NUMBER_OF_ARGUMENTS_DOESNT_MATCH
SELECT mapFilter((k, v) -> v > 1, m), mapApply((k, v) -> (upper(k), v + 1), m), mapExists((k, v) -> k = 'a', m), mapSort(m), mapReverseSort((k, v) -> v, m) FROM (SELECT map('b', 1, 'a', 2) AS m);
--> {'a':2}	{'B':2,'A':3}	1	{'a':2,'b':1}	{'a':2,'b':1}
SELECT mapConcat(map(1, 2), map(300, 4)), mapUpdate(map(1, 2, 3, 4), map(1, 0)), mapExtractKeyLike(map('ab', 1, 'b', 2), 'a%');
--> {1:2,300:4}	{3:4,1:0}	{'ab':1}
SELECT mapAdd(map('b', 1, 'a', 2), map('a', 3)), mapSubtract(([1, 2], [toInt32(1), 1]), ([2, 3], [toInt32(5), 5])), mapPopulateSeries([2, 4], [1, 1], 5);
--> {'a':5,'b':1}	([1,2,3],[1,-4,-5])	([2,3,4,5],[1,0,1,0])
SELECT L1Norm([1, -2]), L2Distance([0, 3], [4, 0]), LinfDistance((1, 5), (2, 1)), dotProduct([1, 2], [3, 4]), round(cosineDistance([1, 2], [2, 1]), 6), toTypeName(L2Norm([1::Float32]));
--> 3	5	4	11	0.2	Float32
