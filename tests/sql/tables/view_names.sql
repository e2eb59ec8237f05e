-- Views know their tables by name, so they do not follow a RENAME, and they read whatever takes the name.
CREATE TABLE source (x UInt8) ENGINE = Log;
CREATE TABLE copies (x UInt8) ENGINE = Log;
CREATE VIEW plain AS SELECT x FROM source;
CREATE MATERIALIZED VIEW copier TO copies AS SELECT x FROM source;
RENAME TABLE source TO retired;
SELECT * FROM plain;
--> error UNKNOWN_TABLE
CREATE TABLE source (x UInt8) ENGINE = Log;
-- restart
INSERT INTO retired VALUES (1);
INSERT INTO source VALUES (2);
SELECT * FROM plain;
--> 2
SELECT * FROM copies;
--> 2
EXCHANGE TABLES source AND retired;
INSERT INTO source VALUES (3);
INSERT INTO retired VALUES (4);
SELECT groupArray(x) FROM copies;
--> [2,3]
RENAME TABLE copies TO elsewhere;
SELECT * FROM copier;
--> error UNKNOWN_TABLE

-- A name with no database is of the database that was current when the view was made, in any clause.
CREATE DATABASE other;
CREATE TABLE t (x UInt8) ENGINE = Memory;
CREATE TABLE other.t (x UInt8) ENGINE = Memory;
INSERT INTO t VALUES (1), (2);
INSERT INTO other.t VALUES (9);
CREATE VIEW other.ordered AS SELECT number FROM numbers(3) ORDER BY number IN (SELECT x FROM t) DESC, number LIMIT 1;
SELECT * FROM other.ordered;
--> 1
CREATE VIEW other.grouped AS SELECT count() AS n FROM numbers(3) GROUP BY number IN (SELECT x FROM t);
SELECT max(n) FROM other.grouped;
--> 2
-- A WITH table does not hide a table of its own name from itself, and is seen by every part of a long UNION.
CREATE VIEW other.shadowing AS WITH t AS (SELECT x + 10 AS y FROM t) SELECT sum(y) AS s FROM t;
SELECT * FROM other.shadowing;
--> 23
CREATE VIEW united AS WITH t AS (SELECT 7 AS x) SELECT x FROM t UNION DISTINCT SELECT x FROM t UNION ALL SELECT x FROM t;
SELECT groupArray(x) FROM united;
--> [7,7]
