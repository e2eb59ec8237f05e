CREATE TABLE trip (id UInt8, km_out UInt8, km_back UInt8, km ALIAS km_out + km_back, twice ALIAS km * 2, seen UInt8 MATERIALIZED 1, stop Nested(town String, nights UInt8), car Tuple(make String, seats UInt8)) ENGINE = Memory;
INSERT INTO trip VALUES (1, 10, 20, ['Ely', 'Rye'], [1, 2], ('Kia', 4)), (2, 30, 40, [], [], ('Fiat', 2));
SELECT * FROM trip ORDER BY id FORMAT TSVWithNames;
--> id	km_out	km_back	stop.town	stop.nights	car
--> 1	10	20	['Ely','Rye']	[1,2]	('Kia',4)
--> 2	30	40	[]	[]	('Fiat',2)
SELECT km, twice, seen FROM trip WHERE km > 30;
--> 70	140	1
SELECT COLUMNS('^km_') APPLY sum APPLY (x -> x + 1) FROM trip FORMAT TSVWithNames;
--> plus(sum(km_out), 1)	plus(sum(km_back), 1)
--> 41	61
SELECT * EXCEPT (car, km_back) EXCEPT 'stop' REPLACE (id * 100 AS id) FROM trip ORDER BY km_out FORMAT TSVWithNames;
--> id	km_out
--> 100	10
--> 200	30
SELECT * EXCEPT STRICT (boat) FROM trip;
--> error BAD_ARGUMENTS
SELECT car.make, trip.car.seats, car.*, untuple(car), stop.town.size0 FROM trip WHERE id = 1 FORMAT TSVWithNames;
--> car.make	car.seats	car.make	car.seats	tupleElement(car, \'make\')	tupleElement(car, \'seats\')	stop.town.size0
--> Kia	4	Kia	4	Kia	4	2
SELECT stop, [car] AS cars, cars.seats, map('a', id) AS m, m.keys FROM trip WHERE id = 1;
--> [('Ely',1),('Rye',2)]	[('Kia',4)]	[4]	{'a':1}	['a']
SELECT id, stop.town, stop.nights FROM trip ARRAY JOIN stop ORDER BY 2;
--> 1	Ely	1
--> 1	Rye	2
SELECT id, s.town, stop.nights, n FROM trip LEFT ARRAY JOIN stop AS s, arrayEnumerate(stop.town) AS n ORDER BY id, n;
--> 1	Ely	[1,2]	1
--> 1	Rye	[1,2]	2
--> 2		[]	0
SELECT arrayJoin([1, 2]) AS a, arrayJoin([1, 2]) AS same, arrayJoin([3, 4]) AS b WHERE a < 2;
--> 1	1	3
--> 1	1	4
SELECT arrayJoin(stop.nights) % 2 AS odd, count() FROM trip GROUP BY odd ORDER BY odd;
--> 0	1
--> 1	1
SELECT arrayJoin([count(), 9]), toTypeName(arrayJoin([[]])) FROM trip;
--> 2	Array(Nothing)
--> 9	Array(Nothing)
SELECT id FROM trip ARRAY JOIN id;
--> error TYPE_MISMATCH
SELECT * REPLACE (-number AS number) FROM numbers(4) WHERE number < -1 ORDER BY number;
--> -3
--> -2
SELECT * REPLACE (b AS a, a AS b) FROM (SELECT 1 AS a, 2 AS b);
--> 2	1
SELECT id FROM (SELECT *, 'new' AS id FROM trip);
--> new
--> new
SELECT stop.town AS town FROM trip ARRAY JOIN town;
--> Ely
--> Rye
SELECT a, b FROM system.one ARRAY JOIN [1, 2] AS a, ['x'] AS b SETTINGS enable_unaligned_array_join = 1;
--> 1	x
--> 2	
SELECT * EXCEPT (car) EXCEPT 'stop' FROM trip WHERE id = 1 SETTINGS asterisk_include_alias_columns = 1, asterisk_include_materialized_columns = 1;
--> 1	10	20	1	30	60
SELECT * REPLACE (5 AS a) APPLY toString EXCEPT (b) FROM (SELECT 1 AS a, 2 AS b) FORMAT TSVWithNames;
--> toString(5)	toString(b)
--> 5	2
SELECT * REPLACE (a AS b), b + 0, sum(b) OVER () FROM (SELECT 1 AS a, 2 AS b);
--> 1	1	1	1
SELECT * REPLACE (1 AS number, 2 AS number) FROM numbers(1);
--> error ILLEGAL_TYPE_OF_ARGUMENT
