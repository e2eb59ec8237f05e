SELECT -1 < 18446744073709551615, materialize(-1::Int64) < materialize(1::UInt64), -1::Int128 = 340282366920938463463374607431768211455::UInt128;
--> 1	1	0
SELECT 9007199254740993 > 9007199254740992.0, 9007199254740992.0 < 9007199254740993, 18446744073709551615 < 18446744073709551616.0, 1::Int64 = nan, 1::Int64 != nan;
--> 1	1	1	0	1
SELECT nan = nan, nan < 1, nan >= 1, 0.0 = -0.0, 0.1::Float32 = 0.1;
--> 0	0	0	1	0

-- Constants that the column's type cannot hold
SELECT x = 300, x != 300, x < 300, x > -1, x = 1.5, x < 1.5, x >= 1.0, x = '1', x = '257' FROM (SELECT nullIf(toUInt8(number), 2) AS x FROM numbers(3));
--> 0	1	1	1	0	1	0	0	0
--> 0	1	1	1	0	1	1	1	0
--> \N	\N	\N	\N	\N	\N	\N	\N	\N
SELECT x = 0.07, x < 0.075, x > 0.065::Decimal(9, 3), x = 0.07::Decimal(38, 20) FROM (SELECT materialize(0.07::Decimal(9, 2)) AS x);
--> 1	1	1	1
SELECT d = '2024-02-29', d < '2024-03-01', d = toDateTime('2024-02-29 00:00:00'), d < toDateTime('2024-02-29 00:00:01'), d > toDate32('1950-01-01') FROM (SELECT materialize(toDate('2024-02-29')) AS d);
--> 1	1	1	1	1
SELECT e = 'b', e > 'z', e = 2, e = materialize('b') FROM (SELECT materialize('b'::Enum('z' = 1, 'b' = 2)) AS e);
--> 1	1	1	1
SELECT toDate('2024-01-01') = 1;
--> error ILLEGAL_TYPE_OF_ARGUMENT

SELECT s, s = '', s != '', s = 'abcdefgh', s = 'abcdefghi', s < 'abcdefghi', s >= 'b' FROM (SELECT arrayJoin(['', 'abcdefgh', 'abcdefghi', 'abcdefghj', 'é']) AS s);
--> 	1	0	0	0	1	0
--> abcdefgh	0	1	1	0	1	0
--> abcdefghi	0	1	0	1	0	0
--> abcdefghj	0	1	0	0	0	0
--> é	0	1	0	0	0	1
SELECT f = 'a', f = 'a\0\0\0', f = materialize('a'), f < 'aa', f = toFixedString('a', 2) FROM (SELECT materialize(toFixedString('a', 3)) AS f);
--> 1	1	1	1	1
SELECT (1, number) < (1, 1), (number, 'a', 2) >= (1, 'a', 2), (number, 1.0) = (1, 1), (number, nullIf(1, 1)) = (1, 1), [number, 2] < [1], [number] = [1] FROM numbers(3);
--> 1	0	0	0	1	0
--> 0	1	1	\N	0	1
--> 0	1	0	0	0	0
SELECT (1, 2) = (1, 2, 3);
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT x <=> 1, x <=> NULL, x IS DISTINCT FROM 0 FROM (SELECT nullIf(number, 2) AS x FROM numbers(3));
--> 0	0	0
--> 1	0	1
--> 0	1	1
SELECT materialize(999::Decimal(5, 2)) + 1 = 1000, (1, NULL) = (2, 1), toIPv4('1.2.3.4') = toIPv6('::ffff:1.2.3.4'), (materialize(1), 'a') = '(1,\'a\')';
--> 1	\N	1	1
SELECT countIf(i < 1.5), countIf(i >= -1.5), countIf(-0.5 > i), countIf(2.5 <= i), countIf(i < 1e30), countIf(i > nan) FROM (SELECT toInt8(number - 5) AS i FROM numbers(10));
--> 7	6	5	2	10	0
SELECT groupArray((s < t, s <= 'aaaaaaaaaaaaaaaaab', 'aa' < s, s >= 'aé', s = t)) FROM (SELECT repeat('a', number * 9) AS s, repeat('a', 18) AS t FROM numbers(4));
--> [(1,1,0,0,0),(1,1,1,0,0),(0,1,1,0,1),(0,1,1,0,0)]
SELECT groupArray((i = u, i < u, u <= i, nullIf(u, 1) > i)) FROM (SELECT toInt32(number) - 1 AS n, toInt32(n) AS i, toUInt64(n) AS u FROM numbers(3));
--> [(0,1,0,1),(1,0,1,0),(1,0,1,NULL)]
-- differs: ClickHouse finds no common type for the keys
SELECT count() FROM (SELECT toInt32(number - 2) AS i FROM numbers(5)) AS a JOIN (SELECT toUInt64(number - 2) AS u FROM numbers(5)) AS b ON i = u;
--> 3
