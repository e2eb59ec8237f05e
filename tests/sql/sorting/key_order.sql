-- Three parts that overlap, each of several blocks.
SET max_threads = 4;
CREATE TABLE readings (site Nullable(UInt8), tick UInt32, note String) ENGINE = MergeTree ORDER BY (site, tick) SETTINGS allow_nullable_key = 1;
SYSTEM STOP MERGES readings;
INSERT INTO readings SELECT nullIf(number % 7, 3), number * 3, toString(number % 1000) FROM numbers(150000);
INSERT INTO readings SELECT nullIf(number % 5, 3), number * 3 + 1, toString(number % 999) FROM numbers(70000);
INSERT INTO readings SELECT 2, number * 3 + 2, 'few' FROM numbers(10);
SELECT * FROM readings ORDER BY site, tick LIMIT 3;
--> 0	0	0
--> 0	1	0
--> 0	16	5
SELECT note FROM readings ORDER BY site DESC NULLS FIRST, tick DESC LIMIT 3 OFFSET 70000;
--> 993
--> 986
--> 979
SELECT * FROM readings ORDER BY site DESC, tick DESC LIMIT 2;
--> 6	449985	995
--> 6	449964	988
SELECT site FROM readings ORDER BY site DESC LIMIT 2;
--> 6
--> 6
SELECT sum(tick * place) FROM (SELECT tick, row_number() OVER () AS place FROM (SELECT tick FROM readings ORDER BY site, tick));
--> 4881495879289458
SELECT sum(length(note) * place) FROM (SELECT note, row_number() OVER () AS place FROM (SELECT note FROM readings WHERE site > 1 AND tick % 11 = 0 ORDER BY site DESC NULLS FIRST, tick DESC));
--> 154476101

-- differs: the plan's steps are Millrace's own.
EXPLAIN SELECT note FROM readings ORDER BY site, tick LIMIT 3;
--> Limit (3)
-->   ReadFromMergeTree (note; in the order site ASC, tick ASC; limit 3)

SYSTEM START MERGES readings;
OPTIMIZE TABLE readings FINAL;
SELECT sum(tick * place) FROM (SELECT tick, row_number() OVER () AS place FROM (SELECT tick FROM readings ORDER BY site DESC NULLS FIRST, tick DESC));
--> 4160899051952247
