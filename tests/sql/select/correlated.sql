CREATE TABLE team (id UInt8, budget Nullable(UInt8)) ENGINE = Memory;
CREATE TABLE player (team UInt8, pay Nullable(UInt8)) ENGINE = Memory;
INSERT INTO team VALUES (1, 5), (2, 9), (3, 4), (4, NULL);
INSERT INTO player VALUES (1, 2), (1, 5), (2, 7), (2, NULL);
SELECT id FROM team WHERE EXISTS (SELECT * FROM player WHERE player.team = id AND pay < budget - 2) ORDER BY id;
--> 1
SELECT id FROM team WHERE NOT EXISTS (SELECT * FROM player WHERE player.team = id) ORDER BY id;
--> 3
--> 4
SELECT id FROM team WHERE id = 4 OR EXISTS (SELECT * FROM player WHERE pay = budget) ORDER BY id;
--> 1
--> 4
-- differs: a count over no rows is 0, as in standard SQL
SELECT id, (SELECT count() FROM player WHERE player.team = id), (SELECT sum(player.team) + id FROM player WHERE player.team = id) FROM team ORDER BY id;
--> 1	2	3
--> 2	2	6
--> 3	0	\N
--> 4	0	\N
-- differs: a count over no rows is 0, as in standard SQL
SELECT id, (SELECT count() FROM player WHERE pay < budget) FROM team ORDER BY id;
--> 1	1
--> 2	3
--> 3	1
--> 4	0
-- differs: ClickHouse refuses a limit in a correlated subquery
SELECT id, (SELECT pay FROM player WHERE player.team = id ORDER BY pay DESC LIMIT 1) FROM team ORDER BY id;
--> 1	5
--> 2	7
--> 3	\N
--> 4	\N
-- differs: ClickHouse refuses a correlated IN
SELECT id, budget IN (SELECT pay FROM player WHERE player.team = id) FROM team ORDER BY id;
--> 1	1
--> 2	\N
--> 3	0
--> 4	0
SELECT id, (SELECT budget + id) FROM team ORDER BY id;
--> 1	6
--> 2	11
--> 3	7
--> 4	\N
-- differs: ClickHouse fails on a column from two queries out
SELECT id FROM team WHERE EXISTS (SELECT 1 FROM player AS p WHERE EXISTS (SELECT 1 FROM numbers(3) WHERE number = p.team AND number = id)) ORDER BY id;
--> 1
--> 2
-- differs: a second row is an error, as in standard SQL
SELECT (SELECT pay FROM player WHERE player.team = id) FROM team;
--> error INCORRECT_RESULT_OF_SCALAR_SUBQUERY
