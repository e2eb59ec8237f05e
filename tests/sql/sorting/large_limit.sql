-- A limit that is too large for a heap, and still leaves most rows unread.
SELECT toString(intHash32(number) % 100000) AS s, [number] AS a FROM numbers(450000) ORDER BY s, a DESC LIMIT 3 OFFSET 140000;
--> 38047	[182753]
--> 38048	[444562]
--> 38048	[137116]
SELECT count(), sum(n), min(s) FROM (SELECT toString(intHash32(number) % 100000) AS s, number AS n FROM numbers(450000) ORDER BY s, n LIMIT 400000, 100000);
--> 50000	11216718128	89997
SELECT count(), sum(n) FROM (SELECT intHash32(number) % 5000 AS k, number AS n FROM numbers(450000) ORDER BY k LIMIT 300000, 100000 WITH TIES) WHERE k > 3400;
--> 94195	21167676951
