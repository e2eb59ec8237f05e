SELECT b + 1 AS c, number * 2 AS b FROM numbers(4) WHERE c > 3 ORDER BY c DESC;
--> 7	6
--> 5	4
SELECT number + 10 AS number FROM numbers(3) WHERE number > 10;
--> 11
--> 12
SELECT number + 10 AS number FROM numbers(3) WHERE number > 1 SETTINGS prefer_column_name_to_alias = 1;
--> 12
SELECT a + 1 AS b, b + 1 AS a FROM (SELECT 1 AS a, 20 AS b);
--> 22	3
SELECT (number + 1 AS next) * next FROM numbers(3) WHERE (number % 2 AS odd) = 0 AND odd < 1;
--> 1
--> 9
WITH number * 3 AS triple SELECT * FROM (SELECT triple FROM numbers(2));
--> 0
--> 3
WITH 2 AS n SELECT count() FROM numbers(n + 1) LIMIT n;
--> 3
WITH x -> x * x AS square SELECT square(4), arrayMap(square, [1, 2]);
--> 16	[1,4]
SELECT arrayMap(x -> arrayMap(y -> x + y + number, [10]), [1, 2]), arrayMap(x, y -> x * y, [2], [3]) FROM numbers(2);
--> [[11],[12]]	[6]
--> [[12],[13]]	[6]
SELECT count() FROM (SELECT rand() AS r, r AS same FROM numbers(1000) WHERE r % 2 = 0) WHERE r % 2 = 1 OR r != same;
--> 0
SELECT 1 AS x, 1 AS x;
--> 1	1
SELECT 1 AS x, 2 AS x;
--> error MULTIPLE_EXPRESSIONS_FOR_ALIAS
SELECT nmber FROM numbers(1);
--> error UNKNOWN_IDENTIFIER
CREATE FUNCTION twice AS x -> x * 2;
SELECT twice(twice(number)), arrayMap(twice, [5]) FROM numbers(2);
--> 0	[10]
--> 4	[10]
-- differs: the limit counts elements, not the nodes of ClickHouse's tree
SELECT 1 AS a, (a, a) AS b, (b, b) AS c, (c, c) AS d, (d, d) AS e, (e, e) AS f SETTINGS max_expanded_ast_elements = 60;
--> error TOO_BIG_AST
WITH x -> x + 1 AS next, next AS successor SELECT successor(1), arrayMap(successor, [2]);
--> 2	[3]
SELECT NULL IN (SELECT 1, 2), anyIf(nullIf(number, 1), number > 0) RESPECT NULLS FROM numbers(3);
--> \N	\N
