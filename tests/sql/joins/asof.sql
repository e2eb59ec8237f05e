CREATE TABLE trades (name String, moment Int32) ENGINE = Memory;
CREATE TABLE quotes (name String, moment Int32, price Float64) ENGINE = Memory;
INSERT INTO trades VALUES ('x', -9), ('x', 0), ('x', 5), ('x', 20), ('y', 1), ('z', 1);
INSERT INTO quotes VALUES ('x', 10, 3), ('x', -5, 1), ('x', 5, 2), ('y', 1, -4);

SELECT t.name, t.moment, price FROM trades AS t ASOF JOIN quotes AS q ON t.name = q.name AND t.moment >= q.moment ORDER BY 1, 2;
--> x	0	1
--> x	5	2
--> x	20	3
--> y	1	-4
SELECT t.name, t.moment, price FROM trades AS t ASOF JOIN quotes AS q ON t.name = q.name AND q.moment < t.moment ORDER BY 1, 2;
--> x	0	1
--> x	5	1
--> x	20	3
SELECT t.name, t.moment, price FROM trades AS t ASOF LEFT JOIN quotes AS q ON t.name = q.name AND t.moment <= q.moment ORDER BY 1, 2;
--> x	-9	1
--> x	0	2
--> x	5	2
--> x	20	0
--> y	1	-4
--> z	1	0
SELECT t.name, t.moment, price FROM trades AS t ASOF LEFT JOIN quotes AS q ON t.name = q.name AND t.moment < q.moment ORDER BY 1, 2;
--> x	-9	1
--> x	0	2
--> x	5	3
--> x	20	0
--> y	1	0
--> z	1	0
SELECT name, t.moment, price FROM trades AS t ASOF JOIN quotes USING (name, moment) ORDER BY 1, 2;
--> x	0	1
--> x	5	2
--> x	20	3
--> y	1	-4
SELECT t.name, t.moment, price FROM trades AS t ASOF JOIN quotes AS q ON t.name = q.name AND toFloat64(t.moment) > q.price ORDER BY 1, 2;
--> x	5	3
--> x	20	3
--> y	1	-4
SELECT price FROM trades AS t ASOF JOIN quotes AS q ON t.name = q.name;
--> error INVALID_JOIN_ON_EXPRESSION
