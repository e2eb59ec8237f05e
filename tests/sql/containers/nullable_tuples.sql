-- Functions and outer joins make a Tuple Nullable, as they do any scalar.
SET enable_nullable_tuple_type = 1;
CREATE VIEW pairs AS SELECT number AS n, if(number % 2, NULL, (number % 4, toString(number % 4))) AS t FROM numbers(6);
SELECT t, t.1, t.2, t IS NULL, toTypeName(t), toTypeName(t.1) FROM pairs LIMIT 2;
--> (0,'0')	0	0	0	Nullable(Tuple(UInt8, String))	Nullable(UInt8)
--> \N	\N	\N	1	Nullable(Tuple(UInt8, String))	Nullable(UInt8)
SELECT t = (0, '0'), t < (1, ''), t IN ((0, '0'), (5, '')), t <=> NULL, ifNull(t, (9, 'none')), toString(t) FROM pairs LIMIT 3;
--> 1	1	1	0	(0,'0')	(0,\'0\')
--> \N	\N	\N	1	(9,'none')	\N
--> 0	0	0	0	(2,'2')	(2,\'2\')
SELECT t, count() FROM pairs GROUP BY t ORDER BY t DESC;
--> (2,'2')	1
--> (0,'0')	2
--> \N	3
SELECT DISTINCT t FROM pairs ORDER BY t NULLS FIRST;
--> \N
--> (0,'0')
--> (2,'2')
SELECT max(t), count(t), uniqExact(t), groupArray(t), argMax((n, n), t), maxOrNullIf((n, 1), n > 9) FROM pairs;
--> (2,'2')	3	2	[(0,'0'),(2,'2'),(0,'0')]	(2,2)	\N
SELECT [t, NULL], arrayElementOrNull([(1, 2)], n), has([t], (0, '0')), arraySort([t, (1, 'a')]) FROM pairs LIMIT 2;
--> [(0,'0'),NULL]	\N	1	[(0,'0'),(1,'a')]
--> [NULL,NULL]	(1,2)	0	[(1,'a'),NULL]
SELECT count() FROM pairs WHERE t IN (SELECT t FROM pairs WHERE n < 2);
--> 2
SELECT a.n, b.t FROM pairs AS a LEFT JOIN (SELECT 0 AS n, (1, 'x') AS t) AS b ON a.n = b.n ORDER BY a.n LIMIT 2 SETTINGS join_use_nulls = 1;
--> 0	(1,'x')
--> 1	\N
SELECT t FROM pairs LIMIT 2 FORMAT JSONCompactEachRow;
--> [[0,"0"]]
--> [null]
SELECT toTypeName(CAST((1, 2), 'Tuple(a UInt8, b UInt8)')), map(toFixedString('a', 1), 5)[toFixedString('a', 2)];
--> Tuple(\n    a UInt8,\n    b UInt8)	0

CREATE TABLE stored ENGINE = MergeTree ORDER BY n AS SELECT * FROM pairs;
-- restart
SELECT t FROM stored WHERE n < 2;
--> (0,'0')
--> \N
