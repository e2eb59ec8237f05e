-- Threads fold separate spans of the key. Each bound lies inside a run of equal first keys.
SET max_threads = 4, optimize_on_insert = 0;
CREATE TABLE sums (a Int32, b UInt8, v UInt64) ENGINE = SummingMergeTree ORDER BY (a, b);
INSERT INTO sums SELECT intDiv(number, 7) - 1000, number % 3, number FROM numbers(500000);
INSERT INTO sums SELECT intDiv(number, 5) - 3000, number % 4, 1 FROM numbers(400000);
SELECT count(), sum(v), sum(cityHash64(a, b, v)) FROM sums FINAL;
--> 320000	125000150000	5405449514884177635
SELECT count(), sum(v) FROM sums FINAL WHERE a >= 100 AND v % 2 = 1;
--> 148648	49094371256
SELECT b, v FROM sums FINAL WHERE a = 30000 ORDER BY b;
--> 0	434009
--> 1	651010
--> 2	434006
--> 3	1

CREATE TABLE latest (s String, v UInt32) ENGINE = ReplacingMergeTree ORDER BY lower(s);
INSERT INTO latest SELECT concat(char(120 + number % 20), toString(number % 70000)), number FROM numbers(300000);
SELECT count(), min(v), sum(length(s)) FROM latest FINAL;
--> 70000	230000	408890
