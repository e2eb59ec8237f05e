CREATE TABLE price (item UInt8, cents UInt8) ENGINE = ReplacingMergeTree ORDER BY item;
SYSTEM STOP MERGES price;
INSERT INTO price VALUES (1, 10);
INSERT INTO price VALUES (1, 20);
SELECT cents FROM price, numbers(1) AS n SETTINGS final = 1;
--> 20
