CREATE TABLE baskets (id UInt8, items Array(String), counts Array(Nullable(UInt8))) ENGINE = Memory;
INSERT INTO baskets VALUES (1, ['fig', 'nut', 'oat'], [3, NULL, 1]), (2, [], []), (3, ['rye'], [9]), (4, [], []);
SET max_block_size = 2;
SELECT id, item, n FROM baskets ARRAY JOIN items AS item, counts AS n;
--> 1	fig	3
--> 1	nut	\N
--> 1	oat	1
--> 3	rye	9
SELECT id, item, n, items FROM baskets LEFT ARRAY JOIN items AS item, counts AS n;
--> 1	fig	3	['fig','nut','oat']
--> 1	nut	\N	['fig','nut','oat']
--> 1	oat	1	['fig','nut','oat']
--> 2		\N	[]
--> 3	rye	9	['rye']
--> 4		\N	[]
SELECT count() FROM baskets LEFT ARRAY JOIN items;
--> 6
SELECT entry FROM (SELECT map('a', 1, 'b', 2) AS m) ARRAY JOIN m AS entry;
--> ('a',1)
--> ('b',2)
SELECT items, pair FROM baskets ARRAY JOIN items, [1, 2] AS pair;
--> error SIZES_OF_ARRAYS_DONT_MATCH
