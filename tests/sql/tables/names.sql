CREATE DATABASE shop;
USE shop;
CREATE TABLE a ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n;
CREATE TABLE b ENGINE = MergeTree ORDER BY n AS SELECT 2 AS n;
EXCHANGE TABLES a AND b;
SELECT * FROM a;
--> 2
RENAME TABLE a TO c, b TO a;
SELECT (SELECT * FROM a), (SELECT * FROM c);
--> 1	2
RENAME TABLE a TO c;
--> error TABLE_ALREADY_EXISTS

DETACH TABLE a;
SELECT * FROM a;
--> error UNKNOWN_TABLE
-- differs: `clickhouse local` cannot list them
SELECT table FROM system.detached_tables;
--> a
CREATE TABLE a (n UInt8) ENGINE = Memory;
--> error TABLE_ALREADY_EXISTS
ATTACH TABLE a;
ATTACH TABLE IF NOT EXISTS a;
SELECT * FROM a;
--> 1

-- A view reads the tables that its names meant when it was made.
CREATE VIEW default.outside AS WITH own AS (SELECT 10 AS m) SELECT n + m + (SELECT n FROM c) AS total FROM a, own;
USE default;
SELECT * FROM outside;
--> 13
RENAME DATABASE shop TO store;
SHOW TABLES FROM store;
--> a
--> c
