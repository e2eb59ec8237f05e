CREATE TABLE log_1 (n UInt8, note String) ENGINE = MergeTree ORDER BY n;
CREATE TABLE log_2 (n UInt16, extra UInt8) ENGINE = Memory;
INSERT INTO log_1 VALUES (1, 'a');
INSERT INTO log_2 VALUES (300, 5);
CREATE TABLE log_all (n UInt32, note String, extra UInt8) ENGINE = Merge(currentDatabase(), '^log_');
SELECT *, _table, _database FROM log_all ORDER BY n;
--> 1	a	0	log_1	default
--> 300		5	log_2	default
SELECT n FROM log_all WHERE _table = 'log_2';
--> 300
SELECT n, extra, note, toTypeName(n) FROM merge('^log_\\d') ORDER BY n;
--> 1	0	a	UInt16
--> 300	5		UInt16
CREATE TABLE inferred ENGINE = Merge(REGEXP('^def'), 'log_1');
SELECT * FROM inferred;
--> 1	a
CREATE TABLE nothing (n UInt8) ENGINE = Merge(currentDatabase(), 'no such table');
SELECT count() FROM nothing;
--> 0
CREATE TABLE front AS log_1 ENGINE = Buffer(currentDatabase(), log_1, 1, 10, 100, 10, 100, 1000, 10000);
INSERT INTO front VALUES (2, 'b');
SELECT * FROM front ORDER BY n;
--> 1	a
--> 2	b
-- differs: a Buffer holds nothing back
SELECT count() FROM log_1;
--> 2
ALTER TABLE log_all DROP COLUMN note;
SELECT * FROM log_all WHERE n = 300;
--> 300	5
