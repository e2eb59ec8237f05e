-- Seeded random rows come back unchanged from every format that can be both written and read.
-- Each check prints the rows read and whether their checksum is that of the rows written.
SET param_structure = 'b Bool, small Int8, wide UInt64, huge Int128, ratio Float64, money Decimal(9, 2), exact Decimal(30, 5), day Date, early Date32, moment DateTime, fine DateTime64(3), kind Enum8(\'a\' = 1, \'b\' = 5), id UUID, v4 IPv4, v6 IPv6, text String, maybe Nullable(String), label LowCardinality(Nullable(String)), grid Array(Array(Nullable(UInt16))), pair Tuple(x Int8, y Array(LowCardinality(String))), lookup Map(String, Tuple(p Nullable(Date), q UInt8))';
CREATE TABLE written ENGINE = Memory AS SELECT * REPLACE (if(isFinite(ratio), ratio, 0) AS ratio) FROM generateRandom({structure:String}, 7, 6, 3) LIMIT 9000;

INSERT INTO FUNCTION file('Native', Native) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('Native', Native, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('Parquet', Parquet) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('Parquet', Parquet, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('RowBinary', RowBinary) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('RowBinary', RowBinary, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('RowBinaryWithNames', RowBinaryWithNames) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('RowBinaryWithNames', RowBinaryWithNames, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('RowBinaryWithNamesAndTypes', RowBinaryWithNamesAndTypes) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('RowBinaryWithNamesAndTypes', RowBinaryWithNamesAndTypes, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('CSV', CSV) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('CSV', CSV, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('CSVWithNames', CSVWithNames) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('CSVWithNames', CSVWithNames, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('CSVWithNamesAndTypes', CSVWithNamesAndTypes) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('CSVWithNamesAndTypes', CSVWithNamesAndTypes, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('TSV', TSV) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('TSV', TSV, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('TSVWithNames', TSVWithNames) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('TSVWithNames', TSVWithNames, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('TSVWithNamesAndTypes', TSVWithNamesAndTypes) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('TSVWithNamesAndTypes', TSVWithNamesAndTypes, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('TSKV', TSKV) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('TSKV', TSKV, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('Values', Values) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('Values', Values, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONEachRow', JSONEachRow) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONEachRow', JSONEachRow, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONStringsEachRow', JSONStringsEachRow) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONStringsEachRow', JSONStringsEachRow, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONCompactEachRow', JSONCompactEachRow) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONCompactEachRow', JSONCompactEachRow, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONCompactEachRowWithNames', JSONCompactEachRowWithNames) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONCompactEachRowWithNames', JSONCompactEachRowWithNames, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONCompactStringsEachRowWithNamesAndTypes', JSONCompactStringsEachRowWithNamesAndTypes) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONCompactStringsEachRowWithNamesAndTypes', JSONCompactStringsEachRowWithNamesAndTypes, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSON', JSON) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSON', JSON, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONStrings', JSONStrings) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONStrings', JSONStrings, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONCompact', JSONCompact) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONCompact', JSONCompact, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONCompactStrings', JSONCompactStrings) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONCompactStrings', JSONCompactStrings, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONObjectEachRow', JSONObjectEachRow) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONObjectEachRow', JSONObjectEachRow, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONColumns', JSONColumns) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONColumns', JSONColumns, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONCompactColumns', JSONCompactColumns) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONCompactColumns', JSONCompactColumns, {structure:String});
--> 9000	1

INSERT INTO FUNCTION file('JSONColumnsWithMetadata', JSONColumnsWithMetadata) SELECT * FROM written;
SELECT count(), sum(cityHash64(tuple(*))) = (SELECT sum(cityHash64(tuple(*))) FROM written) FROM file('JSONColumnsWithMetadata', JSONColumnsWithMetadata, {structure:String});
--> 9000	1
