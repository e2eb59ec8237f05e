CREATE TABLE sale (shop String, item String, amount Int32) ENGINE = Memory;
INSERT INTO sale VALUES ('n', 'tea', 1), ('n', 'jam', 2), ('s', 'tea', 4), ('s', 'tea', 8);
SELECT shop, sum(amount) AS total FROM sale GROUP BY 1 HAVING total > 3 ORDER BY -1;
--> s	12
SELECT upper(shop), amount IN (1, 2), count() FROM sale GROUP BY UPPER(shop), amount IN (1, 2) ORDER BY ALL;
--> N	1	2
--> S	0	2
SELECT shop, length(item) + sum(amount), 7 FROM sale GROUP BY ALL ORDER BY 1;
--> n	6	7
--> s	15	7
SELECT arrayMap(x -> x + amount % 2, [1]) AS a, count() FROM sale GROUP BY arrayMap(x -> x + amount % 2, [1]) ORDER BY a;
--> [1]	3
--> [2]	1
SELECT shop, item, sum(amount), grouping(shop, item) AS g FROM sale GROUP BY ROLLUP (shop, item) ORDER BY g, shop, item;
--> n	jam	2	0
--> n	tea	1	0
--> s	tea	12	0
--> n		3	1
--> s		12	1
--> 		15	3
SELECT shop, item, sum(amount) FROM sale GROUP BY shop, item WITH CUBE ORDER BY ALL SETTINGS group_by_use_nulls = 1;
--> n	jam	2
--> n	tea	1
--> n	\N	3
--> s	tea	12
--> s	\N	12
--> \N	jam	2
--> \N	tea	13
--> \N	\N	15
SELECT shop, item, count() FROM sale GROUP BY GROUPING SETS ((shop), (item), ()) ORDER BY ALL;
--> 		4
--> 	jam	1
--> 	tea	3
--> n		2
--> s		2
SELECT shop, sum(amount) AS total FROM sale GROUP BY shop WITH TOTALS HAVING total > 3;
--> s	12
-->
--> 	12
SELECT shop, sum(amount) AS total FROM sale GROUP BY shop WITH TOTALS HAVING total > 3 SETTINGS totals_mode = 'before_having';
--> s	12
-->
--> 	15
SELECT count(), 5 AS five FROM sale WHERE amount > 100 GROUP BY five;
SELECT item FROM sale GROUP BY shop;
--> error NOT_AN_AGGREGATE
SELECT shop FROM sale WHERE sum(amount) > 1 GROUP BY shop;
--> error ILLEGAL_AGGREGATION
SELECT sum(max(amount)) FROM sale;
--> error ILLEGAL_AGGREGATION
SELECT shop FROM sale GROUP BY 2;
--> error BAD_ARGUMENTS
SELECT toNullable(c) AS k, count(), grouping(k) FROM (SELECT 5 AS c) GROUP BY ALL WITH ROLLUP ORDER BY 3;
--> 5	1	0
--> \N	1	1
