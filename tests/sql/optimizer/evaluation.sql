-- A value that no selected row uses raises no error: under a condition, under a NULL, or in a dictionary.
SELECT if(number = 0, -1, intDiv(6, number)), multiIf(number < 1, 0, intDiv(2, number) = 2, 1, intDiv(1, number - 1)) FROM numbers(3);
--> -1	0
--> 6	1
--> 3	1
SELECT number != 0 AND intDiv(4, number) = 2, number = 0 OR intDiv(4, number) = 2 FROM numbers(3);
--> 0	1
--> 0	0
--> 1	1
SELECT if(0, intDiv(1, 0), 5);
--> 5
SELECT if(number = 1, 0, intDiv(1, number)) FROM numbers(2);
--> error ILLEGAL_DIVISION
SELECT intDiv(8, nullIf(number, 0)) FROM numbers(3);
--> \N
--> 8
--> 4
CREATE TABLE readings (id UInt32, kind String, text String) ENGINE = MergeTree ORDER BY id;
INSERT INTO readings SELECT number, if(number % 3 = 0, 'word', 'number'), if(number % 3 = 0, 'none', toString(number % 5)) FROM numbers(100000);
SELECT sum(toUInt32(text)) FROM readings WHERE kind = 'number';
--> 133332
SELECT count() FROM readings WHERE kind = 'number' AND toUInt32(text) = 4;
--> 13333
SELECT sum(toUInt32(text)) FROM readings;
--> error CANNOT_PARSE_TEXT

-- One random value, however often it is named.
SELECT countIf(r != copy) FROM (SELECT rand() AS r, if(number % 100 = 0, toUInt32(toString(r)), r) AS copy FROM numbers(1000));
--> 0
SELECT countIf(r = rand()) < 10 FROM (SELECT rand() AS r FROM numbers(1000));
--> 1
