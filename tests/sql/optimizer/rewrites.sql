CREATE TABLE visits (id UInt32, shop Int16, amount UInt8, note String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE shops (shop Int16, name String) ENGINE = MergeTree ORDER BY shop;
INSERT INTO visits SELECT number, number % 50 - 10, number % 256, toString(number % 7) FROM numbers(100000);
INSERT INTO shops SELECT number, concat('shop ', toString(number)) FROM numbers(45);

-- Metadata
SELECT count(), min(shop), max(id), max(note) FROM visits;
--> 100000	-10	99999	6
SELECT count(), min(shop) FROM visits WHERE id > 99990;
--> 9	31

-- Sums of shifted columns, which must wrap as they would have
SELECT sum(amount + 1), sum(amount - 300), sum(200 + shop), sum(id + 18446744073709551615), toTypeName(sum(amount - 1)) FROM visits;
--> 12842320	-17257680	21450000	4999850000	Int64
SELECT sum(amount + 1) FROM visits WHERE id > 1000000;
--> 0

-- Keys that follow from others
SELECT 'all', shop, shop * 2, count() FROM visits GROUP BY 1, 2, 3 ORDER BY shop LIMIT 2;
--> all	-10	-20	2000
--> all	-9	-18	2000
SELECT shop % 2, shop % 2 + 1, count() FROM visits GROUP BY 1, 2 ORDER BY 1;
--> -1	0	10000
--> 0	1	50000
--> 1	2	40000

-- Filters stay above what they would change
SELECT * FROM (SELECT id FROM visits ORDER BY id DESC LIMIT 3) WHERE id % 2 = 0;
--> 99998
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY id) AS place FROM visits) WHERE id = 70000;
--> 70000	70001
-- differs: ClickHouse lets the outer filter change the subquery's totals
SELECT * FROM (SELECT note, count() FROM visits GROUP BY note WITH TOTALS) WHERE note = '1';
--> 1	14286
-->
--> 	100000
SELECT count() FROM visits LEFT JOIN shops ON visits.shop = shops.shop WHERE name = '';
--> 20000
SELECT count() FROM visits LEFT JOIN shops ON visits.shop = shops.shop AND amount > 100 WHERE name != '';
--> 48407
SELECT count() FROM shops LEFT JOIN visits ON visits.shop = shops.shop WHERE id = 0;
--> 5

-- Joins written as products
SELECT count() FROM shops AS a, shops AS b, visits WHERE a.shop = visits.shop AND b.shop = amount AND (a.name = 'shop 1' AND b.shop = 1 OR a.name = 'shop 2' AND b.shop = 2);
--> 32

-- differs: the setting is Millrace's own
SELECT 1 SETTINGS disabled_optimizer_passes = 'push_down_filter';
--> error BAD_ARGUMENTS

-- A test of one side of an equality holds for the other
SELECT count() FROM visits, shops WHERE visits.shop = shops.shop AND shops.shop IN (3, 44) AND visits.shop < 40;
--> 2000
