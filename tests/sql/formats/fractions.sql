-- A number with a fraction is no integer, in a typed file as in a text.
INSERT INTO FUNCTION file('n.parquet') SELECT 2.7 AS f, 2.5::Decimal(9, 1) AS d, [1.5] AS list, arrayJoin([3., NULL]) AS whole;
SELECT * FROM file('n.parquet', auto, 'whole Nullable(UInt8)');
--> 3
--> \N
-- differs: the fraction is not cut
SELECT * FROM file('n.parquet', auto, 'f Int32');
--> error CANNOT_CONVERT_TYPE
-- differs: the fraction is not cut
SELECT * FROM file('n.parquet', auto, 'd Int32');
--> error DECIMAL_OVERFLOW
-- differs: the fraction is not cut
SELECT * FROM file('n.parquet', auto, 'list Array(Int32)');
--> error CANNOT_CONVERT_TYPE
INSERT INTO FUNCTION file('n.native') SELECT 2.7 AS f, 2.5::Decimal(9, 1) AS d, [1.5] AS list, arrayJoin([3., NULL]) AS whole;
SELECT * FROM file('n.native', auto, 'whole Nullable(UInt8)');
--> 3
--> \N
-- differs: the fraction is not cut
SELECT * FROM file('n.native', auto, 'f Int32');
--> error CANNOT_CONVERT_TYPE
-- differs: the fraction is not cut
SELECT * FROM file('n.native', auto, 'd Int32');
--> error DECIMAL_OVERFLOW
-- differs: the fraction is not cut
SELECT * FROM file('n.native', auto, 'list Array(Int32)');
--> error CANNOT_CONVERT_TYPE
INSERT INTO FUNCTION file('n.avro') SELECT 2.7 AS f, 2.5::Decimal(9, 1) AS d, [1.5] AS list, arrayJoin([3., NULL]) AS whole;
SELECT * FROM file('n.avro', auto, 'whole Nullable(UInt8)');
--> 3
--> \N
-- differs: the fraction is not cut
SELECT * FROM file('n.avro', auto, 'f Int32');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: the fraction is not cut
SELECT * FROM file('n.avro', auto, 'd Int32');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: the fraction is not cut
SELECT * FROM file('n.avro', auto, 'list Array(Int32)');
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
CREATE TABLE whole (f Int32) ENGINE = Memory;
INSERT INTO whole SELECT 2.7;
SELECT * FROM whole;
--> 2
