SET mutations_sync = 1;
CREATE TABLE t (id UInt32, part UInt8, a Int32, b Int32, total MATERIALIZED a + b, label MATERIALIZED toString(total), odd ALIAS id % 2, note String DEFAULT 'none') ENGINE = MergeTree PARTITION BY part ORDER BY id;
INSERT INTO t SELECT number, number % 2, number, 10 * number, 'some' FROM numbers(6);

-- Assignments read the values from before, and a row that is not chosen raises no error.
ALTER TABLE t UPDATE a = b, b = a WHERE odd;
ALTER TABLE t UPDATE a = intDiv(100, id) WHERE id IN (SELECT number + 1 FROM numbers(2));
SELECT id, a, b, total FROM t ORDER BY id;
--> 0	0	0	0
--> 1	100	1	101
--> 2	50	20	70
--> 3	30	3	33
--> 4	4	40	44
--> 5	50	5	55
-- differs: a MATERIALIZED column follows another that it reads
SELECT countIf(label != toString(total)) FROM t;
--> 0
ALTER TABLE t DELETE IN PARTITION 0 WHERE id < 2, UPDATE note = 'kept' WHERE id < 3;
DELETE FROM t WHERE id = 5;
ALTER TABLE t CLEAR COLUMN note IN PARTITION 1;
SELECT id, note FROM t ORDER BY id;
--> 1	none
--> 2	kept
--> 3	none
--> 4	some
SELECT count() FROM system.mutations WHERE NOT is_done;
--> 0

ALTER TABLE t MODIFY COLUMN total MATERIALIZED a - b;
ALTER TABLE t MATERIALIZE COLUMN total;
SELECT id, total FROM t ORDER BY id;
--> 1	99
--> 2	30
--> 3	27
--> 4	-36

ALTER TABLE t UPDATE id = 1 WHERE 1;
--> error CANNOT_UPDATE_COLUMN
ALTER TABLE t UPDATE total = 1 WHERE 1;
--> error CANNOT_UPDATE_COLUMN
ALTER TABLE t UPDATE absent = 1 WHERE 1;
--> error NO_SUCH_COLUMN_IN_TABLE
-- differs: a value that does not fit its column is refused
ALTER TABLE t UPDATE a = 1e10 WHERE 1;
--> error CANNOT_CONVERT_TYPE

CREATE TABLE doubled (key UInt8, value UInt8) ENGINE = MergeTree ORDER BY key;
INSERT INTO doubled VALUES (1, 1), (1, 1), (1, 2);
OPTIMIZE TABLE doubled FINAL DEDUPLICATE;
SELECT count() FROM doubled;
--> 2
OPTIMIZE TABLE doubled FINAL DEDUPLICATE BY key;
SELECT count() FROM doubled;
--> 1
