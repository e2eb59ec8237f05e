-- The limit alone decides here: under force_spilling, inserts and merges keep their usual sizes.
SET max_memory_usage = 20000000, max_threads = 2, force_spilling = 0;

-- An insert over many partitions makes a few parts of each, however small its batches are.
CREATE TABLE scattered (k UInt64, p UInt8, s String) ENGINE = MergeTree PARTITION BY p ORDER BY k;
INSERT INTO scattered SELECT intHash64(number), number % 20, toString(number) FROM numbers(500000);
SELECT count() <= 80, sum(rows) FROM system.parts WHERE table = 'scattered' AND active;
--> 1	500000
SELECT count(), sum(toUInt64(s)), countIf(toUInt64(s) % 20 != p) FROM scattered;
--> 500000	124999750000	0

-- These parts are too many to read side by side, and the later row of each key must win.
CREATE TABLE wide (k UInt64, n UInt32, s String) ENGINE = ReplacingMergeTree ORDER BY k;
INSERT INTO wide SELECT intHash64(number % 60000), number, repeat(toString(number), 40) FROM numbers(120000);
SELECT count(), min(n), sum(cityHash64(s)) FROM wide FINAL;
--> 60000	60000	17390804802989708912
SELECT groupArray(k) = arrayReverseSort(groupArray(k)), uniqExact(k), max(length(s))
FROM (SELECT k, s FROM wide ORDER BY k DESC);
--> 1	60000	240
OPTIMIZE TABLE wide FINAL;
SELECT count() FROM system.parts WHERE table = 'wide' AND active;
--> 1
ALTER TABLE wide UPDATE s = reverse(s) WHERE n % 2 = 0 SETTINGS mutations_sync = 1;
SELECT count(), min(n), sum(cityHash64(s)) FROM wide;
--> 60000	60000	15161645004053507413
