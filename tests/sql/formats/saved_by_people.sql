-- differs: other separators are found
SELECT part, count + 1 FROM format(CSV, 'part;count\nbolt;4\n');
--> bolt	5
-- differs: also when the structure is given
SELECT * FROM format(CSVWithNames, 'part String, count UInt8', 'count|part\n4|bolt\n');
--> bolt	4
-- differs: a spreadsheet may name its separator
SELECT part FROM format(CSV, 'sep=;\r\npart;count\r\na,b;4\r\n');
--> a,b
-- differs: a byte order mark, CRLF and blank lines
SELECT part, count FROM format(CSV, '\xEF\xBB\xBFpart,count\r\n\r\nbolt,4\r\n\r\nnut,9\r\n\r\n');
--> bolt	4
--> nut	9
-- differs: UTF-16
SELECT a + b FROM format(TSV, unhex('FFFE6100090062000A003100090032000A00'));
--> 3
-- differs: a title above the header
SELECT sum(count) FROM format(CSV, 'Stock report,,\n\npart,count,bay\nbolt,4,A\nnut,9,B\n');
--> 13
-- differs: empty and repeated names, and a separator at the end of each line
SELECT * FROM format(CSV, ',n,n,\n0,1,2,\n') FORMAT TSVWithNames;
--> c1	n	n_2
--> 0	1	2
-- differs: names match whatever their case and spacing
SELECT * FROM format(CSVWithNames, 'unit_price UInt8', 'Unit Price,other\n4,x\n');
--> 4
-- differs: decimal commas, and the points that go with them
SELECT price, count FROM format(CSV, 'price;count\n1.250,5;9.000\n0,25;12\n');
--> 1250.5	9000
--> 0.25	12
-- differs: dates that can mean only one thing
SELECT a, b, c, d FROM format(CSV, 'a,b,c,d\n31/01/2024,1/31/2024 2:05 PM,01.02.2024,3 Feb 2024\n');
--> 2024-01-31	2024-01-31 14:05:00	2024-02-01	2024-02-03
-- differs: a date that could mean two things stays text
SELECT a, toTypeName(a) FROM format(CSV, 'a\n01/02/2024\n');
--> 01/02/2024	Nullable(String)
-- differs: and is refused as a Date
SELECT * FROM format(CSVWithNames, 'a Date', 'a\n01/02/2024\n');
--> error CANNOT_PARSE_DATE
-- differs: quotes around every field do not make it text
SELECT count + 1 FROM format(CSV, '"part","count"\n"bolt","4"\n');
--> 5

SELECT * FROM format(CSV, 'a String, b String, c Nullable(UInt8)', '5" disk, "say ""hi"",\nthere" ,\n');
--> 5" disk	say "hi",\nthere	\N
SELECT * FROM format(JSONEachRow, '[\n  {\n    "a": "\\u00e9\\ud83d\\ude00"\n  },\n  {"a": null}\n]');
--> é😀
--> \N
SELECT * FROM format(JSONEachRow, 'day Date, kind Enum(\'2\' = 1, \'1\' = 2), n UInt8', '{"day":1,"kind":1,"n":"7","other":{"x":["}"]}}');
--> 1970-01-02	2	7

-- A first row that only resembles the names is a row.
SELECT * FROM format(TSV, '_1 UInt8', '1\n3\n');
--> 1
--> 3
SELECT * FROM format(CSV, 's String', 'S\nT\n');
--> S
--> T

-- Bad rows
-- differs: the code names the cause
SELECT * FROM format(CSV, 'a UInt8, b UInt8', '1,2\n3\n');
--> error INCORRECT_NUMBER_OF_COLUMNS
-- differs: likewise
SELECT * FROM format(CSV, 'a String', '"open\n');
--> error CANNOT_PARSE_QUOTED_STRING
-- differs: a value that does not fit is refused
SELECT * FROM format(CSV, 'a UInt8', '300\n');
--> error CANNOT_PARSE_TEXT
-- differs: the code names the cause
SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a":1}\n{"a":');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
SET input_format_allow_errors_num = 2;
SELECT a FROM format(CSV, 'a UInt8, b UInt8', '1,2\nx,4\n5\n7,8\n');
--> 1
--> 7
-- differs: a row is bad whichever columns are read
SELECT count() FROM format(JSONEachRow, 'a UInt8, b UInt8', '{"a":1,"b":"x"}\n{"a":\n{"a":3}\n');
--> 1
-- differs: the code names the cause
SELECT count() FROM format(CSV, 'a UInt8, b UInt8', '1\n2\n3\n');
--> error INCORRECT_NUMBER_OF_COLUMNS
-- differs: a comment above the header may hold separators
SELECT count FROM format(CSV, '# Nuts, bolts, screws\npart,count\nnut,1\nbolt,2\n');
--> 1
--> 2
