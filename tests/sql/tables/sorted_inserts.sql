-- Chunks that are each in order need only be put in order, unless they overlap or share a key with an earlier one.
SET max_threads = 1, max_block_size = 4;
CREATE TABLE t (s String, n Nullable(Int32), v UInt32) ENGINE = MergeTree ORDER BY (s, n) SETTINGS allow_nullable_key = 1;
INSERT INTO t SELECT char(100 - intDiv(number, 4)), if(number % 4 = 3, NULL, number % 4 - 1), number FROM numbers(12);
SELECT groupArray(v) FROM t;
--> [8,9,10,11,4,5,6,7,0,1,2,3]
TRUNCATE TABLE t;
INSERT INTO t SELECT 'a', number % 4 * 3 + intDiv(number, 4), number FROM numbers(12);
SELECT groupArray(v) FROM t;
--> [0,4,8,1,5,9,2,6,10,3,7,11]
TRUNCATE TABLE t;
INSERT INTO t SELECT char(97 + intDiv(number, 2)), -number, number FROM numbers(8);
SELECT groupArray(v) FROM t;
--> [1,0,3,2,5,4,7,6]
CREATE TABLE latest (k UInt32, v UInt32) ENGINE = ReplacingMergeTree ORDER BY k;
INSERT INTO latest SELECT [5, 6, 7, 8, 2, 3, 4, 5][number + 1], number FROM numbers(8);
SELECT groupArray((k, v)) FROM latest FINAL;
--> [(2,4),(3,5),(4,6),(5,7),(6,1),(7,2),(8,3)]
CREATE TABLE months (m UInt8, k UInt32) ENGINE = MergeTree PARTITION BY m ORDER BY k;
INSERT INTO months SELECT intDiv(number, 6), number FROM (SELECT (number + 8) % 12 AS number FROM numbers(12));
SELECT m, groupArray(k) FROM months GROUP BY m ORDER BY m;
--> 0	[0,1,2,3,4,5]
--> 1	[6,7,8,9,10,11]
