CREATE TABLE kept (n UInt64, s Nullable(String)) ENGINE = Memory;
INSERT INTO kept VALUES (2, 'b'), (1, NULL);
INSERT INTO kept SELECT n + 10, s FROM kept;
SELECT * FROM kept ORDER BY n;
--> 1	\N
--> 2	b
--> 11	\N
--> 12	b
INSERT INTO kept SELECT number, 'x' FROM numbers(200000);
SELECT count(), sum(n), count(s) FROM kept;
--> 200004	19999900026	200002
-- differs: a failed insert leaves no rows
INSERT INTO kept SELECT throwIf(number = 2000000), 'y' FROM numbers(3000000);
--> error FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
-- differs: a failed insert leaves no rows
SELECT count() FROM kept;
--> 200004
OPTIMIZE TABLE kept;
--> error NOT_IMPLEMENTED
TRUNCATE TABLE kept;
SELECT count() FROM kept;
--> 0
INSERT INTO kept VALUES (1, 'gone');
-- restart
SELECT count() FROM kept;
--> 0

CREATE TABLE void (n UInt8) ENGINE = Null;
INSERT INTO void VALUES (1);
SELECT count(), sum(n) FROM void;
--> 0	0

CREATE TABLE journal (n UInt8, s String) ENGINE = TinyLog;
INSERT INTO journal VALUES (3, 'c'), (1, 'a');
INSERT INTO journal VALUES (2, 'b');
-- restart
SELECT * FROM journal;
--> 3	c
--> 1	a
--> 2	b
CREATE TABLE keyed (n UInt8) ENGINE = Log ORDER BY n;
--> error BAD_ARGUMENTS
