CREATE DATABASE shop;
CREATE TABLE shop.orders (id Int32, price Decimal(9, 2) COMMENT 'net', code Nullable(FixedString(3)), at DateTime64(3), weight Float64 CODEC(ZSTD(3))) ENGINE = MergeTree ORDER BY id;
CREATE VIEW shop.cheap AS SELECT id FROM shop.orders WHERE price < 1;
CREATE TABLE shop.ids (id Int32) ENGINE = Memory;
CREATE MATERIALIZED VIEW shop.feed TO shop.ids AS SELECT id FROM shop.orders;
SELECT name, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, compression_codec, is_in_sampling_key FROM system.columns WHERE database = 'shop' AND table = 'orders' ORDER BY position;
--> id	\N	32	2	0	\N		0
--> price	\N	9	10	2	\N		0
--> code	3	\N	\N	\N	\N		0
--> at	\N	\N	\N	\N	3		0
--> weight	\N	\N	\N	\N	\N	CODEC(ZSTD(3))	0
SELECT t.name, t.engine, d.engine, has_own_data, dependencies_database, dependencies_table, target_table FROM system.tables t JOIN system.databases d ON system.tables.database = system.databases.name WHERE t.database LIKE 'shop' ORDER BY t.name;
--> cheap	View	Atomic	0	[]	[]	
--> feed	MaterializedView	Atomic	0	[]	[]	ids
--> ids	Memory	Atomic	0	[]	[]	
--> orders	MergeTree	Atomic	1	['shop']	['feed']	
SELECT name, engine_full FROM system.tables WHERE database = 'shop' AND name = 'ids';
--> ids	Memory
SELECT name, alias_to, case_insensitive FROM system.data_type_families WHERE name IN ('BIGINT', 'UInt8') ORDER BY name;
--> BIGINT	Int64	1
--> UInt8		0
SELECT name, value, readonly FROM system.settings WHERE name = 'join_use_nulls';
--> join_use_nulls	0	0
SELECT count() FROM system.table_engines WHERE name IN ('MergeTree', 'Memory');
--> 2
SELECT count() FROM system.table_functions WHERE name IN ('file', 'numbers');
--> 2
SELECT schema_name FROM information_schema.schemata ORDER BY 1;
--> INFORMATION_SCHEMA
--> default
--> information_schema
--> shop
--> system
SELECT table_name, TABLE_TYPE FROM information_schema.tables WHERE table_schema = 'shop' ORDER BY 1;
--> cheap	VIEW
--> feed	VIEW
--> ids	FOREIGN TABLE
--> orders	BASE TABLE
SELECT COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE, DATA_TYPE, COLUMN_COMMENT FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 'orders' ORDER BY 2;
--> id	1	0	Int32	
--> price	2	0	Decimal(9, 2)	net
--> code	3	1	Nullable(FixedString(3))	
--> at	4	0	DateTime64(3)	
--> weight	5	0	Float64	
SELECT table_name, is_insertable_into FROM information_schema.views WHERE table_schema = 'shop' ORDER BY 1;
--> cheap	NO
--> feed	YES
SELECT table_name, column_name FROM information_schema.key_column_usage WHERE table_schema = 'shop';
--> orders	id
EXISTS information_schema.tables;
--> 1
SELECT * FROM information_schema.absent;
--> error UNKNOWN_TABLE
SELECT is_aggregate, alias_to, origin, notEmpty(syntax), toTypeName((arguments, returned_value)) FROM system.functions WHERE name = 'lower';
--> 0		System	1	Tuple(String, String)
