CREATE TABLE t (d Date, k Int32, s String) ENGINE = MergeTree PARTITION BY toYYYYMM(d) ORDER BY (k, s);
INSERT INTO t VALUES ('2024-02-01', 2, 'b'), ('2024-01-05', 9, 'z'), ('2024-02-09', -1, 'c'), ('2024-02-03', 2, 'a');
INSERT INTO t VALUES ('2024-02-11', 0, 'e');
SELECT _partition_id, k, s, _part_offset FROM t ORDER BY _part, _part_offset;
--> 202401	9	z	0
--> 202402	-1	c	0
--> 202402	2	a	1
--> 202402	2	b	2
--> 202402	0	e	0
SELECT DISTINCT _part FROM t ORDER BY _part LIMIT 1 OFFSET 2;
--> 202402_3_3_0
-- restart
SELECT count(), min(d), max(k) FROM t;
--> 5	2024-01-05	9
SELECT s FROM t WHERE toYYYYMM(d) = 202401;
--> z
SELECT s FROM t WHERE _partition_id = '202402' AND k >= 2 ORDER BY s;
--> a
--> b
OPTIMIZE TABLE t PARTITION 202402 FINAL;
SELECT k, s FROM t WHERE d >= '2024-02-01' SETTINGS max_threads = 1;
--> -1	c
--> 0	e
--> 2	a
--> 2	b
SELECT uniqExact(_part) FROM t;
--> 2
SELECT * FROM t FINAL;
--> error ILLEGAL_FINAL
-- restart
SELECT count(), uniqExact(_part) FROM t;
--> 5	2
TRUNCATE TABLE t;
-- restart
SELECT count() FROM t;
--> 0

-- Keys are checked when the table is made.
CREATE TABLE bad (a Nullable(Int8)) ENGINE = MergeTree ORDER BY a;
--> error ILLEGAL_COLUMN
CREATE TABLE bad (a Int8, b Int8) ENGINE = MergeTree PRIMARY KEY b ORDER BY (a, b);
--> error BAD_ARGUMENTS
CREATE TABLE bad (a Int8) ENGINE = MergeTree ORDER BY (a, rand());
--> error BAD_ARGUMENTS
CREATE TABLE bad (a Int8) ENGINE = MergeTree ORDER BY (a, 1);
--> error ILLEGAL_COLUMN
CREATE TABLE bad (a Int8) ENGINE = MergedTree ORDER BY a;
--> error UNKNOWN_STORAGE

-- A filter raises no error for a row that an earlier one rejects, or for a value that no such row has.
CREATE TABLE mixed (n UInt32, kind String, text String) ENGINE = MergeTree ORDER BY n;
INSERT INTO mixed SELECT number, if(number % 50 = 0, 'word', 'digits'), if(number % 50 = 0, 'x', toString(number % 9)) FROM numbers(150000);
SELECT count() FROM mixed WHERE kind != 'word' AND toUInt8(text) = 3;
--> 16334
SELECT count() FROM mixed WHERE n % 7 != 0 AND intDiv(100, n % 7) = 100;
--> 21429
SELECT count() FROM mixed WHERE toUInt8(text) = 3;
--> error CANNOT_PARSE_TEXT

CREATE TABLE sliced (n UInt32) ENGINE = MergeTree PARTITION BY n ORDER BY tuple();
INSERT INTO sliced SELECT number FROM numbers(101);
--> error TOO_MANY_PARTS
INSERT INTO sliced SELECT number FROM numbers(101) SETTINGS max_partitions_per_insert_block = 0;
SELECT count(), uniqExact(_partition_id) FROM sliced;
--> 101	101

-- A replacement has none of the old rows, and one that fails leaves them.
CREATE OR REPLACE TABLE sliced (n UInt32) ENGINE = MergeTree ORDER BY n AS SELECT 7;
CREATE OR REPLACE TABLE sliced (n UInt32) ENGINE = MergeTree ORDER BY n AS SELECT throwIf(number = 5) FROM numbers(9);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
-- restart
SELECT * FROM sliced;
--> 7
DROP TABLE sliced;
-- restart
SELECT * FROM sliced;
--> error UNKNOWN_TABLE
