-- A limit that is too large for a heap, and still leaves most rows unread.
SELECT toString(intHash32(number) % 100000) AS s, [number] AS a FROM numbers(450000) ORDER BY s, a DESC LIMIT 3 OFFSET 140000;
--> 38047	[182753]
--> 38048	[444562]
--> 38048	[137116]
