CREATE TABLE live (month UInt8, n UInt8) ENGINE = MergeTree PARTITION BY month ORDER BY n;
CREATE TABLE archive AS live;
INSERT INTO live VALUES (1, 1), (2, 2), (3, 3), (4, 4);
SELECT partition, rows FROM system.parts WHERE table = 'live' AND active ORDER BY partition;
--> 1	1
--> 2	1
--> 3	1
--> 4	1

ALTER TABLE live DROP PARTITION 1, DETACH PARTITION ID '2';
SELECT partition_id FROM system.detached_parts;
--> 2
SELECT groupArraySorted(9)(n) FROM live;
--> [3,4]
ALTER TABLE live ATTACH PARTITION 2;
ALTER TABLE live MOVE PARTITION 3 TO TABLE archive;
ALTER TABLE archive ATTACH PARTITION 4 FROM live;
ALTER TABLE archive ATTACH PARTITION 4 FROM live;
SELECT (SELECT groupArraySorted(9)(n) FROM live), (SELECT groupArraySorted(9)(n) FROM archive);
--> [2,4]	[3,4,4]
ALTER TABLE archive REPLACE PARTITION 4 FROM live;
SELECT groupArraySorted(9)(n) FROM archive;
--> [3,4]
CHECK TABLE archive SETTINGS check_query_single_value_result = 1;
--> 1

CREATE TABLE other (month UInt8, n UInt16) ENGINE = MergeTree PARTITION BY month ORDER BY n;
ALTER TABLE other ATTACH PARTITION 4 FROM live;
--> error INCOMPATIBLE_COLUMNS
