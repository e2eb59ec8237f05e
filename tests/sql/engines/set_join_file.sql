CREATE TABLE allowed (n UInt64) ENGINE = Set;
INSERT INTO allowed VALUES (1), (3), (3);
CREATE TABLE first_seen (k UInt64, v String) ENGINE = Join(ANY, LEFT, k);
CREATE TABLE last_seen (k UInt64, v String) ENGINE = Join(ANY, LEFT, k) SETTINGS join_any_take_last_row = 1;
CREATE TABLE all_seen (k UInt64, v String) ENGINE = Join(ALL, INNER, k);
INSERT INTO all_seen VALUES (1, 'a'), (1, 'b');
INSERT INTO first_seen VALUES (1, 'a');
INSERT INTO first_seen VALUES (1, 'b'), (2, 'c');
INSERT INTO last_seen VALUES (1, 'a');
INSERT INTO last_seen VALUES (1, 'b');
CREATE TABLE notes (n UInt8, s String) ENGINE = File(CSV);
INSERT INTO notes VALUES (1, 'x');
-- restart
SELECT number FROM numbers(5) WHERE number IN allowed;
--> 1
--> 3
SELECT joinGet('first_seen', 'v', number), joinGetOrNull(last_seen, 'v', number) FROM numbers(3);
--> 	\N
--> a	b
--> c	\N
SELECT * FROM first_seen ORDER BY k;
--> 1	a
--> 2	c
SELECT k, v FROM (SELECT number AS k FROM numbers(3)) AS n ANY LEFT JOIN first_seen USING (k) ORDER BY k;
--> 0	
--> 1	a
--> 2	c
SELECT k, v FROM (SELECT number AS k FROM numbers(3)) AS n ALL INNER JOIN all_seen USING (k) ORDER BY v;
--> 1	a
--> 1	b
SELECT * FROM notes;
--> 1	x
-- differs: these engines always keep their rows
CREATE TABLE fleeting (n UInt8) ENGINE = Set SETTINGS persistent = 0;
--> error NOT_IMPLEMENTED
