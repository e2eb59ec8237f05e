CREATE VIEW plain AS SELECT number AS k, number * 10 AS p FROM numbers(3);

SELECT k, a, p FROM (SELECT number % 2 AS k, sum(number) AS a FROM numbers(5) GROUP BY k WITH TOTALS) AS l JOIN plain USING (k) ORDER BY k;
--> 0	6	0
--> 1	4	10
-->
--> 0	10	0
SELECT k, p, b FROM plain LEFT JOIN (SELECT number % 2 AS k, count() AS b FROM numbers(7) GROUP BY k WITH TOTALS) AS r USING (k) ORDER BY k;
--> 0	0	4
--> 1	10	3
--> 2	20	0
-->
--> 0	0	7
SELECT k, a, b FROM (SELECT number % 2 AS k, sum(number) AS a FROM numbers(5) GROUP BY k WITH TOTALS) AS l FULL JOIN (SELECT number % 3 AS k, count() AS b FROM numbers(7) GROUP BY k WITH TOTALS) AS r USING (k) ORDER BY k;
--> 0	6	3
--> 1	4	2
--> 2	0	2
-->
--> 0	10	7
