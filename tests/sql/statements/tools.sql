-- The kinds of query with which JDBC, Grafana and dbt look at a server.
CREATE DATABASE mill;
USE mill;
CREATE TABLE sacks (id Int32, day Date, note Nullable(String) COMMENT 'free text') ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (id, day);
INSERT INTO sacks VALUES (1, '2024-01-05', 'rye'), (2, '2024-01-09', NULL), (3, '2024-02-01', 'oats');
CREATE TABLE ids (id Int32) ENGINE = Memory;
CREATE MATERIALIZED VIEW feed TO mill.ids AS SELECT id FROM mill.sacks;
SELECT notEmpty(displayName()), revision() >= 54460, toTypeName((revision(), uptime())), currentUser();
--> 1	1	Tuple(UInt32, UInt32)	default
SELECT trim(part.1), part.2 FROM system.tables ARRAY JOIN arrayZip(splitByChar(',', primary_key), arrayEnumerate(splitByChar(',', primary_key))) AS part WHERE system.tables.name ILIKE 'SACKS' ORDER BY 2;
--> id	1
--> day	2
SELECT family.name, known.c2 FROM system.data_type_families family LEFT JOIN (SELECT * FROM VALUES(('Date', 10), ('Bool', 1))) AS known ON family.name = known.c1 WHERE name IN ('Date', 'UUID') ORDER BY 1;
--> Date	10
--> UUID	0
SELECT columns.name, nullIf(columns.comment, ''), tables.engine FROM system.columns AS columns JOIN system.tables AS tables ON tables.database = columns.database AND tables.name = columns.table WHERE database = 'mill' AND columns.table = 'sacks' ORDER BY columns.position;
--> id	\N	MergeTree
--> day	\N	MergeTree
--> note	free text	MergeTree
SELECT name, extract(create_table_query, ' TO (\\S+)'), as_select FROM system.tables WHERE engine = 'MaterializedView' AND database = 'mill';
--> feed	mill.ids	SELECT id FROM mill.sacks
SELECT partition, min_date, max_date, toUInt32(max_time), marks, part_type, disk_name, modification_time > now() - 600, refcount > 0 FROM system.parts WHERE database = 'mill' AND active ORDER BY partition;
--> 202401	2024-01-05	2024-01-09	0	2	Compact	default	1	1
--> 202402	2024-02-01	2024-02-01	0	2	Compact	default	1	1
CREATE TABLE ticks (at DateTime, n UInt64, s String) ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY n SETTINGS min_bytes_for_wide_part = 0;
INSERT INTO ticks SELECT 1700000000 + number, number, toString(number) FROM numbers(100000);
SELECT toUInt32(min(min_time)), toUInt32(max(max_time)), max(max_date) FROM system.parts WHERE table = 'ticks' AND active;
--> 1700000000	1700099999	1970-01-01
SELECT name, data_compressed_bytes BETWEEN 1 AND 2000000, if(name = 's', 0, data_uncompressed_bytes) FROM system.columns WHERE database = 'mill' AND table = 'ticks' ORDER BY position;
--> at	1	400000
--> n	1	800000
--> s	1	0
SELECT sum(data_compressed_bytes) FROM system.columns WHERE database = 'mill' AND table = 'ids';
--> 0
ALTER TABLE sacks DETACH PARTITION 202402;
SELECT table, partition_id, disk, level FROM system.detached_parts WHERE database = 'mill';
--> sacks	202402	default	0
SELECT name, free_space <= total_space, total_space > 0 FROM system.disks WHERE name = 'default';
--> default	1	1
CREATE DICTIONARY days (id UInt64, day Date) PRIMARY KEY id SOURCE(CLICKHOUSE(DB 'mill' TABLE 'sacks')) LAYOUT(SPARSE_HASHED()) LIFETIME(MIN 100 MAX 900);
SELECT name, status, key.names, attribute.types, element_count FROM system.dictionaries;
--> days	NOT_LOADED	['id']	['Date']	0
SELECT dictGet('days', 'day', 2);
--> 2024-01-09
SELECT status, type, source, element_count, lifetime_max, bytes_allocated > 0 FROM system.dictionaries;
--> LOADED	SparseHashed	ClickHouse: mill.sacks	2	900	1
SELECT normalizeQuery(text), normalizedQueryHash(text) FROM (SELECT arrayJoin(['  SELECT -1, -2, 1+2 /* why */ FROM t LIMIT 3', 'f123(a123, `b c`, d12) IN (\'x\', 1), (1,)']) AS text);
--> SELECT -?..+? FROM t LIMIT ?	16340779562294131162
--> f123(`?`, `?`, d12) IN (?..), (?,)	17288840546138649455
SELECT id FROM sacks SETTINGS additional_table_filters = {'mill.sacks': 'note = \'rye\''};
--> 1
SELECT count() FROM (SELECT day FROM sacks) SETTINGS additional_table_filters = {'other': '0', 'sacks': 'id > 1'};
--> 1
SELECT a.id, b.id FROM sacks AS a CROSS JOIN sacks AS b ORDER BY 1, 2 SETTINGS additional_table_filters = {'b': 'id = 2'};
--> 1	2
--> 2	2
SELECT count() FROM sacks SETTINGS additional_table_filters = {};
--> 2
