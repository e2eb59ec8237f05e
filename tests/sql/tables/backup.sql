-- ClickHouse needs a configuration file for backups, so these answers are not filled in from it.
CREATE DATABASE shop;
CREATE TABLE shop.orders (id UInt32, note String DEFAULT 'none') ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id;
CREATE TABLE shop.cache (n UInt8) ENGINE = Memory;
CREATE MATERIALIZED VIEW shop.total ENGINE = SummingMergeTree ORDER BY one AS SELECT 1 AS one, count() AS orders FROM shop.orders;
INSERT INTO shop.orders (id) SELECT number FROM numbers(100000);
INSERT INTO shop.cache VALUES (7);
DELETE FROM shop.orders WHERE id < 10;
BACKUP DATABASE shop TO File('monday');
--> monday	BACKUP_CREATED
BACKUP DATABASE shop TO File('monday');
--> error BACKUP_ALREADY_EXISTS
BACKUP TABLE shop.absent TO File('tuesday');
--> error UNKNOWN_TABLE
RESTORE ALL FROM File('tuesday');
--> error BACKUP_NOT_FOUND

RESTORE TABLE shop.orders FROM File('monday');
--> error CANNOT_RESTORE_TABLE
RESTORE TABLE shop.orders AS copy FROM File('monday');
--> monday	RESTORED
RESTORE TABLE shop.orders AS copy FROM File('monday') SETTINGS allow_non_empty_tables = 1;
--> monday	RESTORED
SELECT count(), min(id) FROM copy;
--> 199980	10
DROP DATABASE shop;

-- restart
RESTORE DATABASE shop FROM File('monday');
--> monday	RESTORED
SHOW TABLES FROM shop;
--> cache
--> orders
--> total
INSERT INTO shop.orders (id) VALUES (1);
SELECT count(), any(note), (SELECT n FROM shop.cache), (SELECT sum(orders) FROM shop.total) FROM shop.orders;
--> 99991	none	7	100001

-- Under a new name, views work on the restored tables and leave the first ones alone.
CREATE TABLE shop.log (id UInt32) ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW shop.logging TO shop.log AS SELECT id FROM shop.orders;
BACKUP DATABASE shop TO File('friday');
--> friday	BACKUP_CREATED
RESTORE DATABASE shop AS trial FROM File('friday');
--> friday	RESTORED
INSERT INTO shop.orders (id) VALUES (2);
INSERT INTO trial.orders (id) VALUES (3);
SELECT (SELECT groupArray(id) FROM shop.log), (SELECT groupArray(id) FROM trial.log);
--> [2]	[3]
