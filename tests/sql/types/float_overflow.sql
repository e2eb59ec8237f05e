CREATE TABLE readings (x Float32) ENGINE = Memory;
-- differs: a value that does not fit its column is refused
INSERT INTO readings VALUES (1e300);
--> error CANNOT_CONVERT_TYPE
INSERT INTO readings VALUES (inf), (1e-300);
SELECT * FROM readings;
--> inf
--> 0
SELECT toFloat32('1e300'), toFloat64OrZero('-1e999'), JSONExtract('{"v":-1e300}', 'v', 'Float32');
--> inf	-inf	-inf
