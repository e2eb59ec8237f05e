CREATE TABLE t (id UInt8, name String DEFAULT concat('n', toString(id)), size UInt8 MATERIALIZED length(name), tags Array(String), day Nullable(Date)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (1, 'it''s', ['a', 'b'], '2024-02-29'), (1 + 1, upper('two'), [], NULL)
    -- a comment between rows
    (3, 'three', splitByChar(',', 'x,y'), toDate('2024-01-01') + 1), (4, NULL, [], NULL);
INSERT INTO t (id, name) VALUES (5, DEFAULT);
INSERT INTO t (name, id) SELECT if(number = 0, NULL, 'seven'), number + 6 FROM numbers(2);
INSERT INTO t (t.* EXCEPT (name, tags, day)) VALUES (8);
INSERT INTO t FORMAT JSONEachRow {"id": 9} {"id": 10, "name": "ten", "tags": ["z"]};
INSERT INTO t (id, name) FORMAT CSV 11,eleven;
SELECT *, size FROM t ORDER BY id;
--> 1	it\'s	['a','b']	2024-02-29	4
--> 2	TWO	[]	\N	3
--> 3	three	['x','y']	2024-01-02	5
--> 4	n4	[]	\N	2
--> 5	n5	[]	\N	2
--> 6	n6	[]	\N	2
--> 7	seven	[]	\N	5
--> 8	n8	[]	\N	2
--> 9	n9	[]	\N	2
--> 10	ten	['z']	\N	3
--> 11	eleven	[]	\N	6

INSERT INTO t (absent) VALUES (1);
--> error NO_SUCH_COLUMN_IN_TABLE
INSERT INTO t (size) VALUES (1);
--> error ILLEGAL_COLUMN
INSERT INTO t (id, id) VALUES (1, 1);
--> error DUPLICATE_COLUMN
INSERT INTO t SELECT 1;
--> error NUMBER_OF_COLUMNS_DOESNT_MATCH
INSERT INTO t (id, name) VALUES (1);
--> error SYNTAX_ERROR
-- differs: a value that does not fit its column is refused
INSERT INTO t (id) VALUES (12), (300);
--> error CANNOT_CONVERT_TYPE
-- differs: likewise
INSERT INTO t (id) SELECT number * 100 FROM numbers(4);
--> error CANNOT_CONVERT_TYPE
-- differs: a statement that fails leaves no rows
SELECT count() FROM t;
--> 11

CREATE TABLE hidden (raw String EPHEMERAL, size UInt64 DEFAULT length(raw), dice UInt64 DEFAULT rand64(), same DEFAULT dice) ENGINE = Memory;
INSERT INTO hidden (raw) VALUES ('abc');
SELECT size, dice = same FROM hidden;
--> 3	1

CREATE TABLE nested (n Nested(key String, value UInt8)) ENGINE = Memory;
INSERT INTO nested (n.key) VALUES (['a', 'b']);
INSERT INTO nested VALUES (['a'], [1, 2]);
--> error SIZES_OF_ARRAYS_DONT_MATCH
SELECT * FROM nested;
--> ['a','b']	[0,0]

CREATE TABLE checked (n Int8, CONSTRAINT positive CHECK n > 0) ENGINE = Memory;
INSERT INTO checked VALUES (1), (-1);
--> error VIOLATED_CONSTRAINT
INSERT INTO checked VALUES (2);
SELECT * FROM checked;
--> 2

INSERT INTO FUNCTION file('rows.csv') SELECT number, 'x' FROM numbers(2);
SELECT 5, 'y' INTO OUTFILE 'more.csv';
CREATE TABLE loaded (n UInt8, s String) ENGINE = Memory;
INSERT INTO loaded FROM INFILE 'rows.csv';
INSERT INTO loaded FROM INFILE 'more.csv' FORMAT CSV;
SELECT * FROM loaded ORDER BY n;
--> 0	x
--> 1	x
--> 5	y

INSERT INTO loaded SELECT n * 2, upper(s) FROM input('s String, n UInt8') FORMAT CSV z,9;
-- differs: `clickhouse local` looks for this data on standard input
SELECT * FROM loaded WHERE n > 9;
--> 18	Z
