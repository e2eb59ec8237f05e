INSERT INTO FUNCTION file('north/01.csv', CSVWithNames) SELECT number AS n FROM numbers(2);
INSERT INTO FUNCTION file('north/02.csv', CSVWithNames) SELECT number + 10 AS n FROM numbers(2);
INSERT INTO FUNCTION file('south/deep/03.csv', CSVWithNames) SELECT 100 AS n;
SELECT _file, sum(n) FROM file('north/*.csv') GROUP BY _file ORDER BY _file;
--> 01.csv	1
--> 02.csv	21
SELECT sum(n) FROM file('{north,south}/**/0?.csv');
--> 122
SELECT sum(n) FROM file('north/{02..05}.csv');
--> 21
SELECT sum(n) FROM file('north/*{0..2}*.csv');
--> 22
SELECT n FROM 'north/*.csv' WHERE endsWith(_path, 'north/02.csv') AND n > 10;
--> 11
SELECT count() FROM file('absent/*.csv', CSV, 'n UInt8');
--> 0
-- differs: the code names the cause
SELECT * FROM 'absent.csv';
--> error FILE_DOESNT_EXIST
INSERT INTO FUNCTION file('north/*.csv') SELECT 1;
--> error DATABASE_ACCESS_DENIED

-- Rows are added to a text file, and nothing is replaced unasked.
INSERT INTO FUNCTION file('north/01.csv', CSVWithNames) SELECT 5 AS n;
SELECT groupArray(n) FROM 'north/01.csv';
--> [0,1,5]
INSERT INTO FUNCTION file('kept.parquet') SELECT 1 AS n;
INSERT INTO FUNCTION file('kept.parquet') SELECT 2 AS n;
--> error CANNOT_APPEND_TO_FILE
SET engine_file_truncate_on_insert = 1;
INSERT INTO FUNCTION file('kept.parquet') SELECT number + throwIf(number = 90000) AS n FROM numbers(100000);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
-- differs: a failed write changes nothing
SELECT * FROM 'kept.parquet';
--> 1
INSERT INTO FUNCTION file('half.csv') SELECT throwIf(number = 90000) FROM numbers(100000);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
-- differs: and leaves no file
SELECT count() FROM file('half.*', LineAsString, 'line String');
--> 0

-- Megabytes of rows, with line breaks in quotes, are split among threads.
INSERT INTO FUNCTION file('long.csv') SELECT number, concat('a\n"', toString(number), '",\n') FROM numbers(200000);
SELECT count(), countIf(c2 = concat('a\n"', toString(c1), '",\n')) FROM 'long.csv' SETTINGS max_threads = 4;
--> 200000	200000
SELECT groupArray(c1) = range(200000) FROM 'long.csv' SETTINGS max_threads = 1;
--> 1
INSERT INTO FUNCTION file('long.tsv') SELECT repeat('wide\\', 300000), number FROM numbers(3);
SELECT length(c1), c2 FROM 'long.tsv' ORDER BY c2;
--> 1500000	0
--> 1500000	1
--> 1500000	2

INSERT INTO FUNCTION file('packed.jsonl.gz') SELECT number AS n FROM numbers(500000);
INSERT INTO FUNCTION file('packed.jsonl.zst') SELECT * FROM 'packed.jsonl.gz';
INSERT INTO FUNCTION file('packed.jsonl.lz4') SELECT * FROM 'packed.jsonl.zst';
SELECT count(), sum(n) FROM 'packed.jsonl.lz4';
--> 500000	124999750000

SET engine_file_truncate_on_insert = 0;
INSERT INTO FUNCTION file('lines', LineAsString) VALUES ('one'), ('two');
SELECT line, _size, _time > now() - 600 FROM file('lines', LineAsString);
--> one	8	1
--> two	8	1
INSERT INTO FUNCTION file('kept.parquet') SELECT 3 AS n SETTINGS engine_file_allow_create_multiple_files = 1;
SELECT _file, n FROM 'kept*.parquet' ORDER BY n;
--> kept.parquet	1
--> kept.1.parquet	3
SELECT count() FROM file('absent.csv', CSV, 'n UInt8') SETTINGS engine_file_empty_if_not_exists = 1;
--> 0
INSERT INTO FUNCTION file('unended.csv', RawBLOB, 'b String') VALUES ('1,2');
INSERT INTO FUNCTION file('unended.csv') SELECT 3, 4;
-- differs: added rows begin on a line of their own
SELECT * FROM 'unended.csv';
--> 1	2
--> 3	4

INSERT INTO FUNCTION file('mixed/1.jsonl') SELECT 1 AS a;
INSERT INTO FUNCTION file('mixed/2.jsonl') SELECT 'x' AS b, 2 AS a;
SELECT * FROM 'mixed/*' ORDER BY a SETTINGS schema_inference_mode = 'union';
--> 1	\N
--> 2	x

-- An INSERT takes the columns of a file by name.
CREATE TABLE named (a UInt8, b String, c UInt8) ENGINE = Memory;
INSERT INTO named SELECT * FROM 'mixed/2.jsonl';
INSERT INTO named SELECT * FROM format(CSV, '3,y,4');
SELECT * FROM named ORDER BY a;
--> 2	x	0
--> 3	y	4

-- Threads read one file, and its rows stay in order.
INSERT INTO FUNCTION file('ordered.tsv') SELECT number, repeat('x', 30) FROM numbers(300000) SETTINGS max_threads = 1;
SET max_threads = 4;
INSERT INTO FUNCTION file('copied.tsv') SELECT c1 + 1 FROM 'ordered.tsv' WHERE c1 NOT BETWEEN 50000 AND 99999;
SELECT groupArray(c1) = arrayConcat(range(1, 50001), range(100001, 300001)) FROM 'copied.tsv' SETTINGS max_threads = 1;
--> 1
-- differs: ClickHouse promises no order
SELECT c1 FROM executable('cat ordered.tsv', TSV) LIMIT 2 OFFSET 250000;
--> 250000
--> 250001

CREATE TABLE defaulted (b String DEFAULT 'none', a UInt8 DEFAULT 9) ENGINE = Memory;
INSERT INTO defaulted SELECT * FROM format(JSONEachRow, '{"a": 1} {"b": "x"}');
INSERT INTO defaulted SELECT * FROM format(JSONEachRow, 'a String, b UInt8', '{"a": "y"}');
SELECT * FROM defaulted ORDER BY b;
--> none	1
--> x	9
--> y	0
INSERT INTO defaulted SELECT * FROM format(CSV, 'a UInt8, b UInt8, c UInt8', '1,2,3');
--> error NUMBER_OF_COLUMNS_DOESNT_MATCH
-- differs: a header with other names is no error
INSERT INTO defaulted SELECT * FROM format(CSV, 'b,other\nz,4');
SELECT a FROM defaulted WHERE b = 'z';
--> 4

INSERT INTO FUNCTION file('spark/part-0.parquet') SELECT 1 AS n;
INSERT INTO FUNCTION file('spark/_SUCCESS', CSV) SELECT 1 WHERE 0;
-- differs: the mark is not taken for data
SELECT sum(n) FROM 'spark/*';
--> 1

CREATE TABLE single (n UInt8) ENGINE = File(Parquet, 'single.parquet');
INSERT INTO single VALUES (1);
-- differs: the table would not read a second file
INSERT INTO single SETTINGS engine_file_allow_create_multiple_files = 1 VALUES (2);
--> error CANNOT_APPEND_TO_FILE
SELECT _file, n FROM 'single*.parquet';
--> single.parquet	1
