CREATE TABLE clicks (page String, ms UInt32, slow ALIAS ms > 100) ENGINE = MergeTree ORDER BY page;
INSERT INTO clicks VALUES ('home', 50);
CREATE MATERIALIZED VIEW by_page ENGINE = AggregatingMergeTree ORDER BY page POPULATE AS SELECT page, sumState(ms) AS total FROM clicks GROUP BY page;

-- Columns are matched by name, and those that a view leaves out take their defaults.
CREATE TABLE alerts (level UInt8 DEFAULT 3, page String, owner String) ENGINE = MergeTree ORDER BY page;
CREATE TABLE owners ENGINE = Memory AS SELECT 'cart' AS page, 'shop' AS owner;
CREATE MATERIALIZED VIEW alerting TO alerts AS SELECT owner, page FROM (SELECT * FROM clicks WHERE ms > 100) AS slow LEFT JOIN owners USING page;
CREATE MATERIALIZED VIEW loud ENGINE = Log AS SELECT upper(page) AS page FROM alerts;

INSERT INTO clicks VALUES ('home', 10), ('cart', 200), ('help', 300);
SELECT page, sumMerge(total) FROM by_page GROUP BY page ORDER BY page;
--> cart	200
--> help	300
--> home	60
SELECT * FROM alerts ORDER BY page;
--> 3	cart	shop
--> 3	help	
SELECT * FROM alerting ORDER BY page;
--> shop	cart
--> 	help
SELECT * FROM loud ORDER BY page;
--> CART
--> HELP
SELECT name, engine FROM system.tables WHERE name IN ('alerting', 'by_page') ORDER BY name;
--> alerting	MaterializedView
--> by_page	MaterializedView
CREATE MATERIALIZED VIEW misfit TO alerts AS SELECT page AS path FROM clicks;
--> error THERE_IS_NO_COLUMN

ALTER TABLE alerting MODIFY QUERY SELECT page, 9 AS level FROM clicks WHERE ms > 1000;
INSERT INTO clicks VALUES ('near', 999), ('late', 1001);
SELECT * FROM alerts WHERE page IN ('near', 'late');
--> 9	late	
DROP VIEW alerting;
INSERT INTO clicks VALUES ('later', 2000);
SELECT count() FROM alerts;
--> 3

CREATE TABLE gone (page String) ENGINE = Memory;
CREATE MATERIALIZED VIEW orphan TO gone AS SELECT page FROM clicks;
DROP TABLE gone;
INSERT INTO clicks SETTINGS ignore_materialized_views_with_dropped_target_table = 1 VALUES ('kept', 1);
DROP VIEW orphan;

-- Many blocks on many threads, through a table that keeps nothing.
CREATE TABLE stream (n UInt64) ENGINE = Null;
CREATE MATERIALIZED VIEW sums ENGINE = SummingMergeTree ORDER BY digit AS SELECT n % 3 AS digit, count() AS rows FROM stream GROUP BY digit;
INSERT INTO stream SELECT number FROM numbers_mt(9000000);
SELECT * FROM sums FINAL ORDER BY digit;
--> 0	3000000
--> 1	3000000
--> 2	3000000

CREATE MATERIALIZED VIEW picky ENGINE = Memory AS SELECT throwIf(page = 'bad') AS ok FROM clicks;
INSERT INTO clicks VALUES ('bad', 1);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
-- differs: a table and its views commit together
SELECT (SELECT count() FROM clicks WHERE page = 'bad'), (SELECT count() FROM by_page WHERE page = 'bad');
--> 0	0

CREATE TABLE ring (n UInt8) ENGINE = Memory;
-- differs: a cycle is found when rows go round it
CREATE MATERIALIZED VIEW round TO ring AS SELECT n FROM ring;
-- differs: likewise
INSERT INTO ring VALUES (1);
--> error TOO_DEEP_RECURSION
