-- An OR of equalities is looked up in an index for each branch.
SET max_threads = 1;
CREATE TABLE l (id UInt8, a UInt8, b Nullable(UInt8)) ENGINE = Memory;
CREATE TABLE r (id UInt8, a Int32, b Nullable(UInt8)) ENGINE = Memory;
INSERT INTO l VALUES (1, 1, 1), (2, 2, 1), (3, 9, 9), (4, 1, 2), (5, 2, 2), (6, 0, NULL);
INSERT INTO r VALUES (1, 7, 1), (2, 1, 7), (3, 1, 1), (4, 2, 2), (5, 8, 8), (6, -1, NULL);

-- A pair that satisfies both branches comes once.
SELECT arraySort(groupArray((l.id, r.id))) FROM l JOIN r ON l.a = r.a OR l.b = r.b;
--> [(1,1),(1,2),(1,3),(2,1),(2,3),(2,4),(4,2),(4,3),(4,4),(5,4)]
SELECT arraySort(groupArray((l.id, r.id))) FROM l FULL JOIN r ON l.a = r.a OR l.b = r.b SETTINGS max_block_size = 1;
--> [(0,5),(0,6),(1,1),(1,2),(1,3),(2,1),(2,3),(2,4),(3,0),(4,2),(4,3),(4,4),(5,4),(6,0)]
SELECT arraySort(groupArray((l.id, r.id))) FROM l JOIN r ON l.a = r.a OR l.b <=> r.b;
--> [(1,1),(1,2),(1,3),(2,1),(2,3),(2,4),(4,2),(4,3),(4,4),(5,4),(6,6)]
-- The first branch gives the one match.
SELECT arraySort(groupArray((l.id, r.id))) FROM l LEFT ANY JOIN r ON l.a = r.a OR l.b = r.b;
--> [(1,2),(2,4),(3,0),(4,2),(5,4),(6,0)]
SELECT arraySort(groupArray(l.id)) FROM l LEFT SEMI JOIN r ON l.a = r.a OR l.b = r.b;
--> [1,2,4,5]
SELECT arraySort(groupArray(l.id)) FROM l LEFT ANTI JOIN r ON l.a = r.a OR l.b = r.b;
--> [3,6]
SELECT arraySort(groupArray(r.id)) FROM l RIGHT SEMI JOIN r ON l.a = r.a OR l.b = r.b;
--> [1,2,3,4]
SELECT arraySort(groupArray(r.id)) FROM l RIGHT ANTI JOIN r ON l.a = r.a OR l.b = r.b;
--> [5,6]
-- Branches with more to them, and a key beside them.
SELECT arraySort(groupArray((l.id, r.id))) FROM l LEFT JOIN r ON (l.a = r.a AND l.id < r.id) OR (l.b = r.b AND r.id != 1);
--> [(1,2),(1,3),(2,3),(2,4),(3,0),(4,4),(5,4),(6,0)]
SELECT arraySort(groupArray((l.id, r.id))) FROM l LEFT JOIN r ON l.id % 2 = r.id % 2 AND (l.a = r.a OR l.b = r.b);
--> [(1,1),(1,3),(2,4),(3,0),(4,2),(4,4),(5,0),(6,0)]
-- differs: ClickHouse refuses a branch with no equality.
SELECT arraySort(groupArray((l.id, r.id))) FROM l LEFT JOIN r ON l.a = r.a OR l.id > r.id + 3;
--> [(1,2),(1,3),(2,4),(3,0),(4,2),(4,3),(5,1),(5,4),(6,1),(6,2)]

-- These would not end if all pairs were tried.
SET max_threads = 3;
CREATE TABLE people ENGINE = Memory AS SELECT number AS id, concat('mail', toString(intHash32(id) % 200000)) AS mail, intHash32(id + 1) % 150000 AS phone, intDiv(id, 3) AS house FROM numbers(200000);
SELECT count(), sum(a.id * b.id % 1000) FROM people AS a JOIN people AS b ON a.mail = b.mail OR a.phone = b.phone OR a.house = b.house;
--> 1067880	515898386
SELECT count(), sum(a.id * b.id % 1000) FROM people AS a, people AS b WHERE a.id = b.id * 2 OR (a.phone = b.house AND a.id < b.id);
--> 233251	112137464
-- differs: the plan is Millrace's own.
EXPLAIN SELECT count() FROM l JOIN r ON l.id = r.id OR l.b = r.b;
--> Aggregating (count())
-->   Join (INNER ALL on id = id or b = b)
-->     ReadFromMemory (id, b)
-->     ReadFromMemory (id, b)
