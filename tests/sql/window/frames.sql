CREATE TABLE scores (team String, day Nullable(Int16), points UInt8) ENGINE = Memory;
INSERT INTO scores VALUES ('a', 1, 1), ('a', 2, 2), ('a', 2, 4), ('a', 5, 8), ('a', NULL, 16), ('b', -3, 32), ('b', -2, 64);
SELECT points, sum(points) OVER (), sum(points) OVER (PARTITION BY team), sum(points) OVER (PARTITION BY team ORDER BY day) FROM scores ORDER BY points;
--> 1	127	31	1
--> 2	127	31	7
--> 4	127	31	7
--> 8	127	31	15
--> 16	127	31	31
--> 32	127	96	32
--> 64	127	96	96
SELECT points, groupArray(points) OVER (w ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), max(points) OVER (w ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING), count() OVER (w ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), uniqExact(day) OVER w
FROM scores WINDOW w AS (PARTITION BY team ORDER BY points) ORDER BY points;
--> 1	[1,2]	0	4	1
--> 2	[1,2,4]	0	3	2
--> 4	[2,4,8]	1	2	2
--> 8	[4,8,16]	2	1	3
--> 16	[8,16]	4	0	3
--> 32	[32,64]	0	1	1
--> 64	[32,64]	0	0	2
SELECT points, sum(points) OVER (ORDER BY assumeNotNull(day) RANGE BETWEEN 1 PRECEDING AND 3 FOLLOWING), sum(points) OVER (ORDER BY toFloat64(assumeNotNull(day)) DESC RANGE 3 PRECEDING) FROM scores WHERE day IS NOT NULL ORDER BY points;
--> 1	7	7
--> 2	15	14
--> 4	15	14
--> 8	8	8
--> 32	96	96
--> 64	97	65
-- differs: the frame of a NULL is its peers, where ClickHouse adds the row before.
SELECT points, sum(points) OVER (ORDER BY day RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) FROM scores ORDER BY points;
--> 1	1
--> 2	7
--> 4	7
--> 8	8
--> 16	16
--> 32	32
--> 64	96
-- differs: ClickHouse has no GROUPS frames.
SELECT points, sum(points) OVER (PARTITION BY team ORDER BY day GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM scores ORDER BY points;
--> 1	1
--> 2	7
--> 4	7
--> 8	14
--> 16	24
--> 32	32
--> 64	96

-- Long frames, and many partitions on several threads.
SELECT sum(s), sum(m) FROM (SELECT sum(number % 17) OVER w AS s, min((number * 31) % 10007) OVER w AS m FROM numbers(5000) WINDOW w AS (ORDER BY number ROWS BETWEEN 1500 PRECEDING AND 77 FOLLOWING));
--> 54054743	16760
SELECT sum(s * number) FROM (SELECT number, sum(number) OVER (PARTITION BY number % 1009 ORDER BY number DESC) AS s FROM numbers_mt(200000)) SETTINGS max_threads = 4;
--> 199549076703849670

SELECT count() OVER (ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING) FROM scores;
--> error BAD_ARGUMENTS
SELECT count() OVER (ORDER BY day, points RANGE 1 PRECEDING) FROM scores;
--> error BAD_ARGUMENTS
SELECT count() OVER (ORDER BY team RANGE 1 PRECEDING) FROM scores;
--> error NOT_IMPLEMENTED
