SELECT number FROM numbers(10) WHERE number IN (2, 300, -1, 5.0, 6.5, NULL);
--> 2
--> 5
SELECT countIf(number IN (1, 3, 5, 7, 9, 11, 13, 15)), countIf(number * 1000000000000 NOT IN (0, 1000000000000, 2, 3, 4, 5, 6, 7000000000000)) FROM numbers(20);
--> 8	17
SELECT s, s IN ('b', 'a text of some length'), s NOT IN ['b'] FROM (SELECT arrayJoin(['a', 'b', 'a text of some length', NULL]) AS s);
--> a	0	1
--> b	1	0
--> a text of some length	1	1
--> \N	\N	\N
SELECT (1, 'x') IN ((1, 'x'), (2, 'y')), (1, 'x') IN (1, 'x'), (1, NULL) IN ((1, NULL)), (1, 2) IN [(3, 4)], [1] IN [[1], [2]], 1 IN [];
--> 1	1	0	0	1	0
SELECT toDate('2024-02-29') IN ('2024-02-29', '2020-01-01'), CAST('a' AS Enum8('a' = 1, 'b' = 2)) IN ('b'), 1 IN ('1');
--> 1	0	1
SELECT n, n IN (1, NULL), n NOT IN (1, NULL) FROM (SELECT arrayJoin([1, 2, NULL]) AS n) SETTINGS transform_null_in = 1;
--> 1	1	0
--> 2	0	1
--> \N	1	0
SELECT number, 1 IN (number, number + 1), 1 NOT IN [number] FROM numbers(3);
--> 0	1	1
--> 1	1	0
--> 2	0	1

SELECT number FROM numbers(10) WHERE toInt8(number) - 2 IN (SELECT number * 255 FROM numbers(3));
--> 2
SELECT number FROM numbers(6) WHERE (number, toString(number)) NOT IN (SELECT number * 2, toString(number * 2) FROM numbers(9));
--> 1
--> 3
--> 5
SELECT n, n IN (SELECT arrayJoin([2, NULL])) FROM (SELECT arrayJoin([1, 2, NULL]) AS n);
--> 1	0
--> 2	1
--> \N	\N
SELECT count() FROM numbers_mt(300000) WHERE number IN (SELECT number * 3 FROM numbers_mt(200000) WHERE number IN (SELECT number * 2 FROM numbers(90000)));
--> 50000

SELECT (1, 2) IN ((1, 2, 3), (4, 5, 6));
--> error INCORRECT_ELEMENT_OF_SET
SELECT 1 IN ((1, 2), (3, 4));
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT 1 IN (SELECT 1, 2);
--> error NUMBER_OF_COLUMNS_DOESNT_MATCH
SELECT NULL IN (SELECT (NULL, 'x')), NULL IN (SELECT 1, 2);
--> \N	\N
