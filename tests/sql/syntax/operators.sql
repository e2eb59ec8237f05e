SELECT 1 + 2 * 3, (1 + 2) * 3, 7 - 2 - 1, 7 DIV 2, 7 MOD 4, -2 * -3, 'a' || 'b' || 'c';
--> 7	9	4	3	3	6	abc
SELECT NOT 1 = 2, NOT 0 AND 0, 1 OR 0 AND 0, 1 = 2 IS NULL, NULL IS NOT NULL, NULL <=> NULL, 1 IS DISTINCT FROM 2;
--> 1	0	1	0	0	1	1
SELECT 2 BETWEEN 1 AND 3 AND 0, 2 NOT BETWEEN 1 AND 3, 0 ? 'a' : 'b', 'ab' LIKE 'a%', 'ab' NOT ILIKE 'A%', 'ab' REGEXP 'b$';
--> 0	0	b	1	0	1
SELECT CASE WHEN number = 0 THEN 'none' WHEN number = 1 THEN 'one' END, CASE number WHEN 2 THEN 20 ELSE 0 END FROM numbers(3);
--> none	0
--> one	0
--> \N	20
SELECT EXTRACT(YEAR FROM toDate('2021-03-04')), EXTRACT(DAY FROM toDate('2021-03-04')), extract('a12', '\d+');
--> 2021	4	12
SELECT SUBSTRING('abcdef' FROM 2 FOR 3), POSITION('c' IN 'abc'), TRIM(LEADING 'x' FROM 'xxaxx'), TRIM('  a ');
--> bcd	3	axx	a
SELECT DATE_ADD(DAY, 3, toDate('2021-03-04')), DATE_SUB(toDate('2021-03-04'), INTERVAL 1 YEAR), dateDiff(day, toDate(1), toDate(5));
--> 2021-03-07	2020-03-04	4
SELECT count(*) FILTER (WHERE number > 2), sum(DISTINCT number % 3) FROM numbers(10);
--> 7	3
SELECT 3 > ALL (SELECT number FROM numbers(3)), 3 < ANY (SELECT number FROM numbers(3)), 2 = ANY (SELECT number FROM numbers(3));
--> 1	0	1
SELECT interval + 1, format, left, top FROM (SELECT 1 AS interval, 2 AS format, 3 AS left, 4 AS top);
--> 2	2	3	4
FROM numbers(2) SELECT number * 2;
--> 0
--> 2
SELECT 1 + number, -number, [number, 1], (1, 'a'), 1.0, number IN (1, 2), COUNT(*), (2 AS two) * 3 FROM numbers(1) GROUP BY number FORMAT TSVWithNames;
--> plus(1, number)	negate(number)	[number, 1]	(1, \'a\')	1.	in(number, (1, 2))	COUNT()	multiply(two, 3)
--> 1	0	[0,1]	(1,'a')	1	0	1	6
EXPLAIN AST SELECT a + 1 AS b, [1, 2] FROM d.t WHERE f(x -> x) ORDER BY a LIMIT 3;
--> SelectWithUnionQuery (children 1)
-->  ExpressionList (children 1)
-->   SelectQuery (children 5)
-->    ExpressionList (children 2)
-->     Function plus (alias b) (children 1)
-->      ExpressionList (children 2)
-->       Identifier a
-->       Literal UInt64_1
-->     Literal Array_[UInt64_1, UInt64_2]
-->    TablesInSelectQuery (children 1)
-->     TablesInSelectQueryElement (children 1)
-->      TableExpression (children 1)
-->       TableIdentifier d.t
-->    Function f (children 1)
-->     ExpressionList (children 1)
-->      Function lambda (children 1)
-->       ExpressionList (children 2)
-->        Function tuple (children 1)
-->         ExpressionList (children 1)
-->          Identifier x
-->        Identifier x
-->    ExpressionList (children 1)
-->     OrderByElement (children 1)
-->      Identifier a
-->    Literal UInt64_3
