CREATE TABLE pet (id UInt8, name String) ENGINE = Memory;
CREATE TABLE toy (id UInt16, name String) ENGINE = Memory;
INSERT INTO pet VALUES (1, 'cat'), (2, 'dog');
INSERT INTO toy VALUES (2, 'ball'), (300, 'kite');
SELECT * FROM pet JOIN toy ON pet.id = toy.id FORMAT TSVWithNames;
--> id	name	toy.id	toy.name
--> 2	dog	2	ball
SELECT * FROM pet AS a, toy AS b, pet AS c WHERE a.id = b.id AND c.id = 1 FORMAT TSVWithNames;
--> a.id	a.name	b.id	b.name	c.id	c.name
--> 2	dog	2	ball	1	cat
SELECT *, pet.id, toy.id FROM pet FULL JOIN toy USING (id) ORDER BY id FORMAT TSVWithNamesAndTypes;
--> id	name	toy.name	id	toy.id
--> UInt16	String	String	UInt16	UInt16
--> 1	cat		1	0
--> 2	dog	ball	2	2
--> 300		kite	0	300
SELECT * FROM pet FULL JOIN toy USING (id) ORDER BY id SETTINGS join_use_nulls = 1;
--> 1	cat	\N
--> 2	dog	ball
--> 300	\N	kite
SELECT id, toy.name FROM pet RIGHT JOIN toy USING id ORDER BY id;
--> 2	ball
--> 300	kite
SELECT pet.name, toy.name FROM pet LEFT JOIN toy ON pet.id = toy.id WHERE toy.id IS NULL SETTINGS join_use_nulls = 1;
--> cat	\N
SELECT name FROM pet LEFT ANTI JOIN toy USING (id);
--> cat
SELECT number + 1 AS id, name FROM numbers(2) AS n JOIN pet USING (id) ORDER BY id SETTINGS analyzer_compatibility_join_using_top_level_identifier = 1;
--> 1	cat
--> 2	dog
SELECT k, one FROM (SELECT 5 AS k) AS l LEFT JOIN (SELECT 6 AS k, 1 AS one) AS r USING (k);
--> 5	0
SELECT * FROM (SELECT 1 AS k, 5 AS t) AS l ASOF JOIN (SELECT 1 AS k, number * 2 AS t, number FROM numbers(9)) AS r USING (k, t);
--> 1	5	2
SELECT * FROM pet NATURAL JOIN (SELECT 2 AS id, 'bone' AS food) AS f;
--> 2	dog	bone
SELECT name FROM pet AS a, toy AS b, pet AS c;
--> error AMBIGUOUS_IDENTIFIER
SELECT * FROM pet JOIN toy USING (age);
--> error UNKNOWN_IDENTIFIER
SELECT id FROM pet AS a JOIN toy AS b ON a.id = b.id::UInt8 AND a.name != b.name, numbers(1) AS c;
--> error AMBIGUOUS_IDENTIFIER
SELECT id FROM pet AS a JOIN pet AS b ON a.id = b.id JOIN numbers(2) AS c ON number = id;
--> 1
SELECT * FROM (SELECT number AS up FROM numbers(3)) AS a PASTE JOIN (SELECT number AS down FROM numbers(3) ORDER BY down DESC) AS b;
--> 0	2
--> 1	1
--> 2	0
CREATE TABLE bowl (id UInt8, full UInt8) ENGINE = MergeTree ORDER BY id;
INSERT INTO bowl VALUES (1, 1), (2, 0);
SELECT name, bowl.full FROM bowl RIGHT JOIN pet ON bowl.id = pet.id PREWHERE bowl.full = 1 ORDER BY name;
--> cat	1
--> dog	0
