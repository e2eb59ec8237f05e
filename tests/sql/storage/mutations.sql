SET mutations_sync = 2;
CREATE TABLE t (k UInt32, s String, n Nullable(Int32), a Array(UInt8)) ENGINE = MergeTree PARTITION BY intDiv(k, 150000) ORDER BY k;
INSERT INTO t SELECT number, toString(number % 1000), if(number % 4 = 0, NULL, number % 7), [number % 3] FROM numbers(200000);
DELETE FROM t WHERE k % 10 = 0 AND k < 70000;
DELETE FROM t WHERE k < 10 OR k >= 150000;
SELECT count(), min(k), max(k), count(n) FROM t;
--> 142991	11	149999	108993
SELECT k FROM t ORDER BY k LIMIT 2;
--> 11
--> 12
-- No expression sees a deleted row.
SELECT count() FROM t WHERE intDiv(7, k % 10) = 7 AND k < 65000;
--> 6499
ALTER TABLE t UPDATE s = concat(s, '!'), a = [7, n IS NULL] WHERE k BETWEEN 65530 AND 65541, UPDATE n = length(s) WHERE s LIKE '%!';
-- restart
SET mutations_sync = 2;
SELECT * FROM t WHERE k BETWEEN 65539 AND 65542 ORDER BY k;
--> 65539	539!	4	[7,0]
--> 65541	541!	4	[7,0]
--> 65542	542	1	[1]
SELECT s, a FROM t ORDER BY k DESC LIMIT 1;
--> 999	[2]

-- Nor does a conversion, and columns keep their data through drops and renames.
DELETE FROM t WHERE s LIKE '%!';
ALTER TABLE t DROP COLUMN n;
ALTER TABLE t RENAME COLUMN a TO list;
-- differs: deleted rows are not converted
ALTER TABLE t MODIFY COLUMN s UInt16;
-- differs: deleted rows are not converted
ALTER TABLE t ADD COLUMN n String DEFAULT toString(s + 1) FIRST;
-- restart
-- differs: deleted rows are not converted
SELECT * FROM t WHERE k = 149999;
--> 1000	149999	999	[2]
-- differs: deleted rows are not converted
OPTIMIZE TABLE t FINAL;
-- differs: deleted rows are not converted
SELECT count(), countIf(n != toString(k % 1000 + 1) OR list != [k % 3]) FROM t;
--> 142981	0

-- Parts are copied to a table whose columns have other storage ids.
CREATE TABLE plain (k UInt32, x UInt8, v String) ENGINE = MergeTree PARTITION BY k % 2 ORDER BY k;
INSERT INTO plain SELECT number, 1, toString(number) FROM numbers(20000);
ALTER TABLE plain DROP COLUMN x;
DELETE FROM plain WHERE k = 3;
CREATE TABLE copied (k UInt32, v String) ENGINE = MergeTree PARTITION BY k % 2 ORDER BY k;
ALTER TABLE copied ATTACH PARTITION 1 FROM plain;
ALTER TABLE plain DETACH PARTITION 1;
SELECT count() FROM plain;
--> 10000
-- restart
SELECT * FROM copied ORDER BY k LIMIT 2;
--> 1	1
--> 5	5
ALTER TABLE plain ATTACH PARTITION 1;
SELECT count(), sum(toUInt32(v)) FROM plain;
--> 19999	199989997
