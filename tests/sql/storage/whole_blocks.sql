-- Blocks that a merge leaves whole are copied, and their bounds and Bloom filters still hold.
CREATE TABLE events (
    k UInt32, s String, n Nullable(Int16), a Array(String), d Date, tag String, INDEX by_tag tag TYPE bloom_filter
) ENGINE = MergeTree ORDER BY k;
CREATE VIEW made AS SELECT
    toUInt32(number) AS k, concat('row ', toString(number)) AS s, if(number % 7 = 0, NULL, toInt16(number % 200 - 100)) AS n,
    [toString(number % 3)] AS a, toDate(intDiv(number, 1000)) AS d, concat('tag ', toString(intDiv(number, 50))) AS tag
FROM numbers(300000);
INSERT INTO events SELECT * FROM made WHERE k >= 131072 AND k % 50000 != 0;
INSERT INTO events SELECT * FROM made WHERE k < 131072;
INSERT INTO events SELECT * FROM made WHERE k = 250000;
DELETE FROM events WHERE k = 299999;
OPTIMIZE TABLE events FINAL;
-- restart
SELECT uniqExact(_part), count(), min(n), max(n), count(n), min(d), max(d), max(s) FROM events;
--> 1	299997	-100	99	257140	1970-01-01	1970-10-27	row 99999
SELECT countIf(s != concat('row ', toString(k)) OR n != k % 200 - 100 OR a != [toString(k % 3)] OR d != toDate(intDiv(k, 1000))) FROM events;
--> 0
SELECT k FROM events WHERE s IN ('row 5', 'row 70000', 'row 140000', 'row 250000') ORDER BY k;
--> 5
--> 70000
--> 140000
--> 250000
SELECT count(), min(k) FROM events WHERE d = toDate(66);
--> 1000	66000
SELECT count(), min(k) FROM events WHERE tag = 'tag 1400';
--> 50	70000

-- Long stretches of sorted rows arrive out of order, with strings as constants, as codes and flat.
CREATE TABLE stretches (k UInt32, s Nullable(String)) ENGINE = MergeTree PARTITION BY intDiv(k, 90000) ORDER BY k;
INSERT INTO stretches
SELECT number + 100000, 'same' FROM numbers(30000)
UNION ALL SELECT k, if(k % 5 = 0, NULL, a[1]) FROM events WHERE k < 70000
UNION ALL SELECT k, tag FROM events WHERE k >= 130000 AND k < 140000
UNION ALL SELECT number + 70000, toString(number) FROM numbers(30000);
SELECT count(), count(s), uniqExact(s), sum(k * length(s)) FROM stretches;
--> 140000	126000	30201	38481625505

-- Many small parts are sorted, and the newest row of a key still wins.
CREATE TABLE shards (p UInt16, k UInt16, v UInt8) ENGINE = ReplacingMergeTree PARTITION BY p ORDER BY (k, p);
INSERT INTO shards SELECT number % 80, intDiv(number, 80), 1 FROM numbers(240);
INSERT INTO shards SELECT number % 80, intDiv(number, 80), 2 FROM numbers(160);
SELECT k, count(), sum(v) FROM shards FINAL GROUP BY k ORDER BY k;
--> 0	80	160
--> 1	80	160
--> 2	80	80
SELECT k FROM shards ORDER BY k DESC LIMIT 2 OFFSET 79;
--> 2
--> 1
OPTIMIZE TABLE shards FINAL;
-- restart
SELECT uniqExact(_part), count(), sum(v) FROM shards;
--> 80	240	400
