CREATE TABLE t (id UInt32, day Date, kind Enum8('a' = 1), size String, score Nullable(Int32)) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (kind, id);
INSERT INTO t VALUES (1, '2024-01-01', 'a', '10', NULL), (2, '2024-02-01', 'a', '20', 5);

ALTER TABLE t ADD COLUMN twice UInt64 DEFAULT id * 2 AFTER id, ADD COLUMN first String FIRST, ADD COLUMN IF NOT EXISTS size UInt8, ADD COLUMN tags Nested(key String);
ALTER TABLE t MODIFY COLUMN size UInt16, MODIFY COLUMN kind Enum8('a' = 1, 'b' = 2), COMMENT COLUMN size 'in bytes';
ALTER TABLE t MODIFY COLUMN score Int32 DEFAULT -1;
INSERT INTO t (id, day, kind, size, tags.key) VALUES (3, '2024-02-02', 'b', 30, ['x', 'y']);
ALTER TABLE t ADD COLUMN tags.weight Array(UInt8);
SELECT * FROM t ORDER BY id;
--> 	1	2	2024-01-01	a	10	-1	[]	[]
--> 	2	4	2024-02-01	a	20	5	[]	[]
--> 	3	6	2024-02-02	b	30	-1	['x','y']	[0,0]

-- Expressions follow a column to its new name.
ALTER TABLE t ADD COLUMN half Float64 ALIAS size / 2, ADD INDEX by_size size TYPE minmax GRANULARITY 1, ADD CONSTRAINT small CHECK size < 100;
ALTER TABLE t RENAME COLUMN size TO bytes;
ALTER TABLE t DROP COLUMN tags, DROP COLUMN first, DROP COLUMN IF EXISTS absent;
ALTER TABLE t MODIFY COLUMN score REMOVE DEFAULT, MODIFY COMMENT 'sizes', MODIFY SETTING min_bytes_for_wide_part = 0;
-- restart
SHOW CREATE TABLE t;
--> CREATE TABLE default.t\n(\n    `id` UInt32,\n    `twice` UInt64 DEFAULT id * 2,\n    `day` Date,\n    `kind` Enum8(\'a\' = 1, \'b\' = 2),\n    `bytes` UInt16 COMMENT \'in bytes\',\n    `score` Int32,\n    `half` Float64 ALIAS bytes / 2,\n    INDEX by_size bytes TYPE minmax GRANULARITY 1,\n    CONSTRAINT small CHECK bytes < 100\n)\nENGINE = MergeTree\nPARTITION BY toYYYYMM(day)\nORDER BY (kind, id)\nSETTINGS index_granularity = 8192, min_bytes_for_wide_part = 0\nCOMMENT \'sizes\'
SELECT id, bytes, half FROM t ORDER BY id;
--> 1	10	5
--> 2	20	10
--> 3	30	15
SELECT name, type, expr FROM system.data_skipping_indices WHERE table = 't';
--> by_size	minmax	bytes
INSERT INTO t (id, bytes) VALUES (4, 100);
--> error VIOLATED_CONSTRAINT
ALTER TABLE t DROP CONSTRAINT small, DROP INDEX by_size;
INSERT INTO t (id, bytes) VALUES (4, 100);

-- A column that is dropped and added again has lost its values.
ALTER TABLE t DROP COLUMN score;
ALTER TABLE t ADD COLUMN score Int32, ADD COLUMN rank UInt8, MODIFY ORDER BY (kind, id, rank);
SELECT sum(score), any(sorting_key), any(primary_key) FROM t, system.tables AS tables WHERE tables.name = 't';
--> 0	kind, id, rank	kind, id

ALTER TABLE t DROP COLUMN absent;
--> error NOT_FOUND_COLUMN_IN_BLOCK
ALTER TABLE t ADD COLUMN bytes UInt8;
--> error DUPLICATE_COLUMN
ALTER TABLE t RENAME COLUMN bytes TO score;
--> error DUPLICATE_COLUMN
ALTER TABLE t MODIFY ORDER BY (kind, id, rank, bytes);
--> error BAD_ARGUMENTS
ALTER TABLE t MODIFY COLUMN bytes REMOVE ALIAS;
--> error BAD_ARGUMENTS
ALTER TABLE t DROP INDEX absent;
--> error BAD_ARGUMENTS
ALTER TABLE t RENAME COLUMN id TO key;
--> error ALTER_OF_COLUMN_IS_FORBIDDEN
ALTER TABLE t MODIFY COLUMN id UInt64;
--> error ALTER_OF_COLUMN_IS_FORBIDDEN
-- differs: a value that does not fit its column is refused, and the ALTER changes nothing
ALTER TABLE t ADD COLUMN extra UInt8, MODIFY COLUMN twice Int8, UPDATE twice = 200 WHERE id = 2;
--> error CANNOT_CONVERT_TYPE
-- differs: likewise
SELECT * FROM t WHERE id = 1;
--> 1	2	2024-01-01	a	10	0	0

CREATE TEMPORARY TABLE notes (n UInt8);
INSERT INTO notes VALUES (1);
ALTER TABLE notes ADD COLUMN next UInt16 DEFAULT n + 1;
-- differs: the rows of a Memory table take the new column's default, as those of any other do
SELECT * FROM notes;
--> 1	2

CREATE TABLE reused (k Int32, a Int32, b String) ENGINE = MergeTree ORDER BY k;
INSERT INTO reused VALUES (1, 3, 'x');
-- differs: a name that one command frees may be taken by the next
ALTER TABLE reused RENAME COLUMN a TO old, ADD COLUMN a Int64 DEFAULT 7;
-- differs: likewise
SELECT * FROM reused;
--> 1	3	x	7
-- differs: likewise
ALTER TABLE reused DROP COLUMN a, RENAME COLUMN b TO a, ADD COLUMN b Float64 DEFAULT 0.5;
-- restart
-- differs: likewise
SELECT k, old, a, b FROM reused;
--> 1	3	x	0.5
