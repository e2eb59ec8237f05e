SET input_format_max_rows_to_read_for_schema_inference = 1;
INSERT INTO FUNCTION file('late.jsonl', LineAsString) VALUES ('{"a":1,"b":2}'), ('{"a":3,"b":4,"c":5}');
-- differs: a member that comes after the sampled rows is not lost
SELECT * FROM 'late.jsonl';
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
-- differs: as above
CREATE TABLE copy ENGINE = Memory AS SELECT * FROM 'late.jsonl';
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
-- differs: nor is its row left out as a bad one
SELECT * FROM 'late.jsonl' SETTINGS input_format_allow_errors_num = 5;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
SELECT sum(a) FROM 'late.jsonl' SETTINGS input_format_allow_errors_num = 5;
--> 4
SELECT sum(a), count() FROM 'late.jsonl';
--> 4	2
SELECT * FROM 'late.jsonl' SETTINGS input_format_skip_unknown_fields = 1;
--> 1	2
--> 3	4
SELECT * FROM file('late.jsonl', JSONEachRow, 'a UInt8, b UInt8');
--> 1	2
--> 3	4
SELECT * FROM 'late.jsonl' SETTINGS input_format_max_rows_to_read_for_schema_inference = 2;
--> 1	2	\N
--> 3	4	5

INSERT INTO FUNCTION file('nested.jsonl', LineAsString) VALUES ('{"a":1,"t":[{"x":1}]}'), ('{"a":2,"t":[{"x":2,"y":3}]}');
-- differs: a nested member is not lost
SELECT * FROM 'nested.jsonl';
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
SELECT t FROM 'nested.jsonl';
--> [(1)]
--> [(2)]
SELECT * FROM 'nested.jsonl' SETTINGS schema_inference_hints = 't Array(Tuple(x UInt8))';
--> 1	[(1)]
--> 2	[(2)]
-- differs: nor is a named field
SELECT * FROM format(TSKV, 'a=1\na=2\tb=3\n');
--> error CANNOT_EXTRACT_TABLE_STRUCTURE

-- A later file has more columns than the first.
INSERT INTO FUNCTION file('t1.parquet') SELECT tuple(1)::Tuple(x UInt8) AS t;
INSERT INTO FUNCTION file('t2.parquet') SELECT (1, 2)::Tuple(x UInt8, y UInt8) AS t;
-- differs: the element is not lost
SELECT * FROM 't?.parquet' FORMAT Null;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
INSERT INTO FUNCTION file('1.csv', CSVWithNames) SELECT 1 AS a, 2 AS b;
INSERT INTO FUNCTION file('2.csv', CSVWithNames) SELECT 3 AS a, 4 AS b, 5 AS c;
-- differs: the column is not lost
SELECT * FROM file('?.csv', CSVWithNames) FORMAT Null;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
INSERT INTO FUNCTION file('1.parquet', Parquet) SELECT 1 AS a, 2 AS b;
INSERT INTO FUNCTION file('2.parquet', Parquet) SELECT 3 AS a, 4 AS b, 5 AS c;
-- differs: the column is not lost
SELECT * FROM file('?.parquet', Parquet) FORMAT Null;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
INSERT INTO FUNCTION file('1.native', Native) SELECT 1 AS a, 2 AS b;
INSERT INTO FUNCTION file('2.native', Native) SELECT 3 AS a, 4 AS b, 5 AS c;
-- differs: the column is not lost
SELECT * FROM file('?.native', Native) FORMAT Null;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
INSERT INTO FUNCTION file('1.avro', Avro) SELECT 1 AS a, 2 AS b;
INSERT INTO FUNCTION file('2.avro', Avro) SELECT 3 AS a, 4 AS b, 5 AS c;
-- differs: the column is not lost
SELECT * FROM file('?.avro', Avro) FORMAT Null;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
INSERT INTO FUNCTION file('1.bin', RowBinaryWithNamesAndTypes) SELECT 1 AS a, 2 AS b;
INSERT INTO FUNCTION file('2.bin', RowBinaryWithNamesAndTypes) SELECT 3 AS a, 4 AS b, 5 AS c;
-- differs: the column is not lost
SELECT * FROM file('?.bin', RowBinaryWithNamesAndTypes) FORMAT Null;
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
SELECT sum(a) FROM '?.parquet';
--> 4
SELECT * FROM '?.parquet' ORDER BY a SETTINGS schema_inference_mode = 'union';
--> 1	2	0
--> 3	4	5
SELECT * FROM '?.csv' ORDER BY a SETTINGS input_format_skip_unknown_fields = 1;
--> 1	2
--> 3	4
