CREATE TABLE visits (id UInt32, page String DEFAULT 'home', doubled MATERIALIZED id * 2, label ALIAS concat(page, '!'), note Nullable(String) COMMENT 'free text', goals Nested(name String, worth UInt8)) ENGINE = MergeTree ORDER BY id;
DESCRIBE visits;
--> id	UInt32					
--> page	String	DEFAULT	\'home\'			
--> doubled	UInt64	MATERIALIZED	id * 2			
--> label	String	ALIAS	concat(page, \'!\')			
--> note	Nullable(String)			free text		
--> goals.name	Array(String)					
--> goals.worth	Array(UInt8)					
CREATE TABLE visits (id UInt8) ENGINE = Memory;
--> error TABLE_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS visits (id UInt8) ENGINE = Memory;
SELECT name, type, position, default_kind, is_in_sorting_key FROM system.columns WHERE table = 'visits' ORDER BY position;
--> id	UInt32	1		1
--> page	String	2	DEFAULT	0
--> doubled	UInt64	3	MATERIALIZED	0
--> label	String	4	ALIAS	0
--> note	Nullable(String)	5		0
--> goals.name	Array(String)	6		0
--> goals.worth	Array(UInt8)	7		0

-- A column's type may come from columns that are declared after it.
CREATE TABLE chain (c DEFAULT b + 1, b DEFAULT a + 1, a UInt8, maybe Int8 NULL, pair Tuple(x UInt8, y String)) ENGINE = Memory;
DESCRIBE chain SETTINGS describe_compact_output = 1;
--> c	UInt32
--> b	UInt16
--> a	UInt8
--> maybe	Nullable(Int8)
--> pair	Tuple(\n    x UInt8,\n    y String)
CREATE TABLE loop (a UInt8 DEFAULT b, b UInt8 DEFAULT a) ENGINE = Memory;
--> error CYCLIC_ALIASES
CREATE TABLE lost (a UInt8 DEFAULT absent) ENGINE = Memory;
--> error UNKNOWN_IDENTIFIER
CREATE TABLE hollow (a Array(Nothing)) ENGINE = Memory;
--> error DATA_TYPE_CANNOT_BE_USED_IN_TABLES
CREATE TABLE tuned (a UInt8) ENGINE = MergeTree ORDER BY a SETTINGS index_granularit = 1;
--> error UNKNOWN_SETTING

CREATE TABLE copy AS visits;
CREATE TABLE squares ENGINE = Memory AS SELECT number AS n, n * n AS square FROM numbers(3);
SELECT * FROM squares ORDER BY n;
--> 0	0
--> 1	1
--> 2	4
SHOW CREATE TABLE squares;
--> CREATE TABLE default.squares\n(\n    `n` UInt64,\n    `square` UInt64\n)\nENGINE = Memory
CREATE TABLE three AS numbers(3);
SELECT sum(number) FROM three;
--> 3
SELECT name, engine, sorting_key FROM system.tables WHERE database = 'default' AND name IN ('copy', 'squares') ORDER BY name;
--> copy	MergeTree	id
--> squares	Memory	
SELECT total_rows FROM system.tables WHERE name = 'squares';
--> 3

-- The old table is read while the new one is filled, and stays if that fails.
CREATE OR REPLACE TABLE squares ENGINE = Memory AS SELECT square FROM squares WHERE n = 2;
CREATE OR REPLACE TABLE squares ENGINE = Memory AS SELECT throwIf(number = 1) AS square FROM numbers(2);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
SELECT * FROM squares;
--> 4
TRUNCATE TABLE squares;
SELECT count() FROM squares;
--> 0
TRUNCATE TABLE IF EXISTS absent;

CREATE VIEW evens AS SELECT number FROM three WHERE number % 2 = 0;
SELECT * FROM evens ORDER BY number;
--> 0
--> 2
SHOW TABLES LIKE '%e%';
--> evens
--> squares
--> three
EXISTS VIEW evens;
--> 1
EXISTS VIEW three;
--> 0
DROP VIEW evens;
DROP TABLE evens;
--> error UNKNOWN_TABLE
DROP TABLE IF EXISTS evens;

CREATE DATABASE shop;
CREATE DATABASE shop;
--> error DATABASE_ALREADY_EXISTS
CREATE TABLE shop.stock (n UInt8) ENGINE = Memory;
USE shop;
INSERT INTO stock VALUES (7);
SHOW TABLES;
--> stock
USE absent;
--> error UNKNOWN_DATABASE
USE default;
SELECT * FROM shop.stock;
--> 7
DROP DATABASE shop;
EXISTS DATABASE shop;
--> 0

-- A temporary table hides one of the same name.
CREATE TEMPORARY TABLE three (word String);
INSERT INTO three VALUES ('temporary');
SELECT * FROM three;
--> temporary
SHOW TEMPORARY TABLES;
--> three
DROP TEMPORARY TABLE three;
SELECT count() FROM three;
--> 3

CREATE FUNCTION line AS (x, slope) -> x * slope + 1;
SELECT line(2, 3);
--> 7
CREATE FUNCTION line AS x -> x;
--> error FUNCTION_ALREADY_EXISTS
CREATE OR REPLACE FUNCTION line AS x -> -x;
SELECT line(2);
--> -2
CREATE FUNCTION abs AS x -> x;
--> error FUNCTION_ALREADY_EXISTS
DROP FUNCTION line;
SELECT line(2);
--> error UNKNOWN_FUNCTION

SET data_type_default_nullable = 1;
CREATE TABLE loose (a UInt8, b UInt8 NOT NULL, c DEFAULT 1) ENGINE = Memory;
DESCRIBE loose SETTINGS describe_compact_output = 1;
--> a	Nullable(UInt8)
--> b	UInt8
--> c	Nullable(UInt8)
SET data_type_default_nullable = 0;
CREATE TABLE implied (a UInt8 DEFAULT NULL, raw String EPHEMERAL) ENGINE = Memory;
DESCRIBE implied;
--> a	Nullable(UInt8)	DEFAULT	NULL			
--> raw	String	EPHEMERAL	defaultValueOfTypeName(\'String\')			
CREATE TABLE three_again AS three;
SELECT sum(number) FROM three_again;
--> 3
