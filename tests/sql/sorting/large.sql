-- Enough rows for several key ranges. Each sum changes if any two rows swap.
SET max_threads = 4;
CREATE TABLE shuffled (n UInt64, few Int8, text String, gaps Nullable(Float64)) ENGINE = Memory;
INSERT INTO shuffled SELECT (number * 7919) % 200003 AS n, n % 5 - 2, concat('common prefix ', toString(n % 30011)), if(n % 3 = 0, NULL, n % 1000 / 7) FROM numbers(200003);
SELECT sum(n * place) FROM (SELECT n, row_number() OVER () AS place FROM (SELECT n FROM shuffled ORDER BY n DESC));
--> 1333393334200004
SELECT sum(n * place) FROM (SELECT n, row_number() OVER () AS place FROM (SELECT n FROM shuffled ORDER BY few DESC, n));
--> 2133425334540004
SELECT sum(n * place) FROM (SELECT n, row_number() OVER () AS place FROM (SELECT n FROM shuffled ORDER BY text, n DESC));
--> 1975648726995146
SELECT sum(n * place) FROM (SELECT n, row_number() OVER () AS place FROM (SELECT n FROM shuffled ORDER BY gaps DESC NULLS FIRST, text DESC, n));
--> 2001363784243223
SELECT sum(n * place) FROM (SELECT n, row_number() OVER (ORDER BY few, text, n) AS place FROM shuffled);
--> 1995214324870318
SELECT text, n FROM shuffled ORDER BY text, n LIMIT 3 OFFSET 150000;
--> common prefix 3569	153624
--> common prefix 3569	183635
--> common prefix 357	357

-- A top-N, whose bound reaches the scan of a MergeTree table.
CREATE TABLE stored ENGINE = MergeTree ORDER BY few AS SELECT * FROM shuffled;
SELECT n FROM stored ORDER BY n DESC LIMIT 3;
--> 200002
--> 200001
--> 200000
SELECT text, n FROM stored ORDER BY text DESC, n LIMIT 3 OFFSET 6;
--> common prefix 9999	190065
--> common prefix 9998	9998
--> common prefix 9998	40009
SELECT gaps, n FROM stored ORDER BY gaps NULLS FIRST, n DESC LIMIT 2;
--> \N	200001
--> \N	199998
SELECT gaps, n FROM stored ORDER BY gaps DESC, n DESC LIMIT 2;
--> 142.71428571428572	199999
--> 142.71428571428572	197999
SELECT sum(n) FROM (SELECT n FROM stored ORDER BY gaps, n LIMIT 20000);
--> 1991494704
