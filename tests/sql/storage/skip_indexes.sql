SET mutations_sync = 2;
CREATE TABLE t (
    k UInt32, id UInt64, name Nullable(String), kind LowCardinality(String), f Float64,
    INDEX by_id id TYPE bloom_filter GRANULARITY 1, INDEX by_name name TYPE bloom_filter(0.01) GRANULARITY 4,
    INDEX by_kind (kind, f) TYPE set(10) GRANULARITY 1
) ENGINE = MergeTree ORDER BY k;
INSERT INTO t SELECT number, number * 7919 % 200003, if(number % 5 = 0, NULL, toString(number * 31 % 200003)), if(number = 140000, 'm', ['a', 'z'][number % 2 + 1]), -0. FROM numbers(200000);
SELECT k FROM t WHERE id = 100000;
--> 98966
SELECT k FROM t WHERE id IN (5, 77777, 200002, 900000) ORDER BY k;
--> 24584
--> 132645
--> 136787
SELECT k FROM t WHERE name = '5001';
SELECT count() FROM t WHERE name IN (NULL, '5001') SETTINGS transform_null_in = 1;
--> 40000
SELECT k FROM t WHERE kind = 'm';
--> 140000
SELECT count() FROM t WHERE f = 0 AND id != 5;
--> 199999
ALTER TABLE t UPDATE id = 100000 WHERE k = 7;
-- restart
SELECT k FROM t WHERE id = 100000 ORDER BY k;
--> 7
--> 98966
ALTER TABLE t DROP INDEX by_id;
ALTER TABLE t UPDATE id = 123456 WHERE k = 190000 SETTINGS mutations_sync = 2;
ALTER TABLE t ADD INDEX by_id id TYPE bloom_filter GRANULARITY 1;
SELECT k FROM t WHERE id = 123456 ORDER BY k;
--> 24514
--> 190000
OPTIMIZE TABLE t FINAL;
SELECT k FROM t WHERE id = 123456 ORDER BY k;
--> 24514
--> 190000
