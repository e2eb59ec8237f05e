CREATE TABLE events (k UInt8, at DateTime, keep UInt8, note String DEFAULT 'gone' TTL at + INTERVAL 1 DAY)
ENGINE = MergeTree ORDER BY k TTL at + INTERVAL 1 MONTH WHERE keep = 0;
INSERT INTO events VALUES (1, '2001-01-01 00:00:00', 0, 'a'), (2, '2001-01-01 00:00:00', 1, 'b'), (3, '2100-01-01 00:00:00', 0, 'c');
OPTIMIZE TABLE events FINAL;
SELECT k, note FROM events;
--> 2	gone
--> 3	c

CREATE TABLE once (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS non_replicated_deduplication_window = 2;
INSERT INTO once SETTINGS insert_deduplication_token = 'a' VALUES (1);
INSERT INTO once SETTINGS insert_deduplication_token = 'b' VALUES (1);
-- restart
INSERT INTO once SETTINGS insert_deduplication_token = 'a' VALUES (2);
INSERT INTO once VALUES (3);
INSERT INTO once VALUES (3);
INSERT INTO once SETTINGS insert_deduplication_token = 'a' VALUES (4);
SELECT n FROM once ORDER BY n;
--> 1
--> 1
--> 3
--> 4
TRUNCATE TABLE once;
INSERT INTO once VALUES (3);
SELECT n FROM once;
--> 3

CREATE TABLE repeats (k UInt8, a UInt8, b UInt8) ENGINE = MergeTree ORDER BY k;
INSERT INTO repeats VALUES (1, 1, 1), (1, 1, 1), (2, 1, 1), (1, 1, 2);
OPTIMIZE TABLE repeats FINAL DEDUPLICATE;
SELECT count() FROM repeats;
--> 3
OPTIMIZE TABLE repeats FINAL DEDUPLICATE BY k, a;
SELECT k, a FROM repeats;
--> 1	1
--> 2	1

-- Dropping a partition forgets only the inserts that wrote to it.
CREATE TABLE daily (day UInt8) ENGINE = MergeTree PARTITION BY day ORDER BY day SETTINGS non_replicated_deduplication_window = 9;
INSERT INTO daily VALUES (1);
INSERT INTO daily VALUES (11);
ALTER TABLE daily DROP PARTITION 1;
-- restart
INSERT INTO daily VALUES (1);
INSERT INTO daily VALUES (11);
SELECT day FROM daily ORDER BY day;
--> 1
--> 11
