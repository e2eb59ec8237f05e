SELECT (SELECT max(number) FROM numbers(5)) + 1, (SELECT 1 WHERE 0), (SELECT 1, 'a'), toTypeName((SELECT 1));
--> 5	\N	(1,'a')	Nullable(UInt8)
SELECT (SELECT number FROM numbers(2));
--> error INCORRECT_RESULT_OF_SCALAR_SUBQUERY
SELECT EXISTS (SELECT * FROM system.numbers), EXISTS (SELECT 1 WHERE 0), 3 IN (SELECT number FROM numbers(4));
--> 1	0	1
SELECT number FROM numbers(9) WHERE number IN (SELECT number * 2 FROM numbers(9) WHERE number NOT IN (SELECT 1)) LIMIT 2;
--> 0
--> 4
WITH odd AS (SELECT number * 2 + 1 AS n FROM numbers(3)), big AS (SELECT n FROM odd WHERE n > 1) SELECT * FROM odd WHERE n IN big;
--> 3
--> 5
WITH 5 AS n SELECT * FROM (SELECT n UNION ALL SELECT n + 300 UNION DISTINCT SELECT 5) ORDER BY 1;
--> 5
--> 305
SELECT number FROM numbers(4) EXCEPT SELECT 1 INTERSECT SELECT 1 EXCEPT SELECT number FROM numbers(2, 5);
--> 0
SELECT 1 UNION SELECT 2;
--> error EXPECTED_ALL_OR_DISTINCT
SELECT 1 UNION ALL SELECT 1, 2;
--> error UNION_ALL_RESULT_STRUCTURES_MISMATCH
SELECT b, a FROM (SELECT 1, 2) AS t (a, b);
--> 2	1
WITH RECURSIVE fib AS (SELECT 1 AS n, 0 AS a, 1 AS b UNION ALL SELECT n + 1, b, a + b FROM fib WHERE n < 30) SELECT max(b) FROM fib;
--> 832040
WITH RECURSIVE up AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM up) SELECT n FROM up LIMIT 2;
--> 1
--> 2
WITH RECURSIVE up AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM up) SELECT sum(n) FROM up SETTINGS max_recursive_cte_evaluation_depth = 5;
--> error TOO_DEEP_RECURSION
CREATE VIEW squares AS SELECT number AS n, n * n AS square FROM numbers(4);
WITH 100 AS number SELECT square FROM squares WHERE squares.n = 3;
--> 9
CREATE TABLE copy (n UInt8) ENGINE = Memory;
WITH source AS (SELECT 7) INSERT INTO copy SELECT * FROM source;
SELECT * FROM copy;
--> 7
SELECT * FROM (SELECT false UNION ALL SELECT 1 = 1) ORDER BY 1;
--> false
--> true
