SELECT DISTINCT number % 3 AS r FROM numbers(9) ORDER BY r DESC LIMIT 1, 2;
--> 1
--> 0
SELECT DISTINCT number % 2 FROM numbers(4) ORDER BY number DESC;
--> 1
--> 0
SELECT DISTINCT ON (r) number % 2 AS r, number FROM numbers(6) ORDER BY number DESC;
--> 1	5
--> 0	4
SELECT number FROM numbers(9) ORDER BY number LIMIT 1 OFFSET 1 BY number % 3 LIMIT 2;
--> 3
--> 4
SELECT intDiv(number, 3) AS k FROM numbers(9) ORDER BY k OFFSET 1 ROW FETCH FIRST 3 ROWS WITH TIES;
--> 0
--> 0
--> 1
--> 1
--> 1
SELECT TOP 2 nullIf(number, 1) AS n FROM numbers(3) ORDER BY n DESC NULLS FIRST;
--> \N
--> 2
SELECT number * 3 AS n, n + 1 AS next, 'row' AS kind FROM numbers(2) ORDER BY n WITH FILL TO 5;
--> 0	1	row
--> 1	0	
--> 2	0	
--> 3	4	row
--> 4	0	
SELECT number * 3 AS n, 10 + number AS v FROM numbers(2) ORDER BY n WITH FILL INTERPOLATE (v AS v * 2);
--> 0	10
--> 1	20
--> 2	40
--> 3	11
SELECT number, sum(number) OVER w, rank() OVER (ORDER BY number DESC) AS r FROM numbers(4) WINDOW w AS (ORDER BY number ROWS 1 PRECEDING) QUALIFY r < 3 ORDER BY number;
--> 2	3	2
--> 3	5	1
SELECT number % 2 AS k, sum(count()) OVER (ORDER BY k) FROM numbers(5) GROUP BY k ORDER BY k;
--> 0	3
--> 1	5
SELECT number FROM numbers(3) WHERE row_number() OVER () = 1;
--> error ILLEGAL_AGGREGATION
SELECT number FROM numbers(3) LIMIT 'a';
--> error INVALID_LIMIT_EXPRESSION
SELECT number FROM numbers(3) LIMIT 1 WITH TIES;
--> error WITH_TIES_WITHOUT_ORDER_BY
SELECT number FROM numbers(10) ORDER BY number DESC LIMIT -2 OFFSET -1;
--> 2
--> 1
SELECT number FROM numbers(10) LIMIT 0.25 OFFSET 0.15;
--> 2
--> 3
--> 4
SELECT intDiv(number, 3) AS k FROM numbers(10) ORDER BY k LIMIT 0.1 WITH TIES;
--> 0
--> 0
--> 0
SELECT 3 AS n ORDER BY n WITH FILL FROM 1;
--> 1
--> 2
--> 3
