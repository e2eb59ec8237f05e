CREATE TABLE visit (visitor UInt8) ENGINE = MergeTree ORDER BY visitor SAMPLE BY visitor;
INSERT INTO visit SELECT number FROM numbers(256);
SELECT min(visitor), max(visitor), any(_sample_factor) FROM visit SAMPLE 0.25;
--> 0	63	4
SELECT min(visitor), max(visitor) FROM visit SAMPLE 1 / 4 OFFSET 3 / 4;
--> 192	255
SELECT count() FROM visit SAMPLE 1;
--> 256
-- differs: the share comes from the exact number of rows, not from whole granules
SELECT count() FROM visit SAMPLE 32;
--> 32
