-- Rows are added to a file only if they will be read back as they were written.
INSERT INTO FUNCTION file('order.csv', RawBLOB, 'b String') VALUES ('width,height\n1,2\n');
-- differs: the values would change places
INSERT INTO FUNCTION file('order.csv', CSVWithNames, 'height Int8, width Int8') VALUES (4, 3);
--> error CANNOT_APPEND_TO_FILE
-- differs: the row would be too long
INSERT INTO FUNCTION file('order.csv', CSVWithNames, 'width Int8, height Int8, depth Int8') VALUES (3, 4, 5);
--> error CANNOT_APPEND_TO_FILE

INSERT INTO FUNCTION file('rows', RowBinaryWithNamesAndTypes, 'n Int8') VALUES (1);
INSERT INTO FUNCTION file('rows', RowBinaryWithNamesAndTypes, 'n Int8') VALUES (2);
-- differs: the value would be read as two
INSERT INTO FUNCTION file('rows', RowBinaryWithNamesAndTypes, 'n Int16') VALUES (3);
--> error CANNOT_APPEND_TO_FILE

CREATE TABLE sizes ENGINE = File(CSVWithNames, 'order.csv');
INSERT INTO sizes (height, width) VALUES (4, 3);
-- differs: the refused rows are not there
SELECT groupArray(width) FROM sizes;
--> [1,3]

INSERT INTO FUNCTION file('semicolons.csv', RawBLOB, 'b String') VALUES ('part;count\nnut;1\n');
-- differs: the separator is another
INSERT INTO FUNCTION file('semicolons.csv') VALUES ('bolt', 2);
--> error CANNOT_APPEND_TO_FILE

INSERT INTO FUNCTION file('wide.csv', RawBLOB, 'b String') SELECT unhex('FFFE31000A00');
-- differs: the encoding is another
INSERT INTO FUNCTION file('wide.csv') VALUES (2);
--> error CANNOT_APPEND_TO_FILE

INSERT INTO FUNCTION file('array.jsonl', RawBLOB, 'b String') VALUES ('[{"n": 1}]');
-- differs: the row would follow the array
INSERT INTO FUNCTION file('array.jsonl') VALUES (2);
--> error CANNOT_APPEND_TO_FILE

INSERT INTO FUNCTION file('unended.csv.gz', RawBLOB, 'b String') VALUES ('1');
INSERT INTO FUNCTION file('unended.csv.gz') VALUES (2);
-- differs: added rows begin on a line of their own
SELECT groupArray(c1) FROM 'unended.csv.gz';
--> [1,2]

SET format_csv_delimiter = ';';
INSERT INTO FUNCTION file('semicolons.csv') VALUES ('bolt', 2);
-- differs: the refused row is not there
SELECT groupArray(count) FROM 'semicolons.csv';
--> [1,2]

INSERT INTO FUNCTION file('commas.csv', RawBLOB, 'b String') VALUES ('part;price\nnut;1,5\n');
-- differs: 2.125 would be read as 2125
INSERT INTO FUNCTION file('commas.csv') VALUES ('bolt', 2.125);
--> error CANNOT_APPEND_TO_FILE
