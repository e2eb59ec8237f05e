-- NULL and NaN keep to their end in both directions, and -0 ties with 0.
CREATE TABLE floats (id UInt8, x Nullable(Float64)) ENGINE = Memory;
INSERT INTO floats VALUES (1, nan), (2, NULL), (3, 0), (4, -0.0), (5, inf), (6, -1.5), (7, NULL), (8, -inf);
SELECT groupArray(id) FROM (SELECT id FROM floats ORDER BY x, id);
--> [8,6,3,4,5,1,2,7]
SELECT groupArray(id) FROM (SELECT id FROM floats ORDER BY x DESC, id);
--> [5,3,4,6,8,1,2,7]
SELECT groupArray(id) FROM (SELECT id FROM floats ORDER BY x NULLS FIRST, id DESC);
--> [7,2,1,8,6,4,3,5]
SELECT groupArray(id) FROM (SELECT id FROM floats ORDER BY toFloat32(x) DESC NULLS FIRST, id LIMIT 5);
--> [2,7,1,5,3]

-- Strings that share a long start, or differ only in trailing zeros.
SELECT length(s), hex(substring(s, -2)) FROM (SELECT concat(repeat('x', 40), arrayJoin(['b', '', '\0', 'a\0', '\0\0', 'a', '\xff'])) AS s) ORDER BY s DESC;
--> 41	78FF
--> 41	7862
--> 42	6100
--> 41	7861
--> 42	0000
--> 41	7800
--> 40	7878
SELECT arrayJoin(['b', NULL, '', 'a', NULL, 'ab']) AS s ORDER BY s;
-->
--> a
--> ab
--> b
--> \N
--> \N

-- Wide, signed and nested types.
SELECT arrayJoin([toInt128('-170141183460469231731687303715884105728'), toInt128(-1), toInt128('18446744073709551616'), toInt128(3)]) AS n ORDER BY n DESC;
--> 18446744073709551616
--> 3
--> -1
--> -170141183460469231731687303715884105728
SELECT arrayJoin([[2], [], [1, NULL], [1], [NULL], [1, 0]]) AS a ORDER BY a;
--> []
--> [1]
--> [1,0]
--> [1,NULL]
--> [2]
--> [NULL]
SELECT arrayJoin([[2], [], [1, NULL], [1], [NULL], [1, 0]]) AS a ORDER BY a DESC;
--> [2]
--> [1,0]
--> [1,NULL]
--> [1]
--> [NULL]
--> []
SELECT arrayJoin([[['a'], []], [['a', '']], [['a\0']], [[]], [['a']]]) AS a ORDER BY a;
--> [[]]
--> [['a']]
--> [['a'],[]]
--> [['a','']]
--> [['a\0']]
SELECT arrayJoin([(1, 'b'), (-1, 'z'), (1, 'a')]) AS t ORDER BY t DESC;
--> (1,'b')
--> (1,'a')
--> (-1,'z')
SELECT toUUID(arrayJoin(['00000000-0000-0002-0000-000000000001', '00000000-0000-0001-0000-000000000002'])) AS u ORDER BY u;
--> 00000000-0000-0002-0000-000000000001
--> 00000000-0000-0001-0000-000000000002

-- Collation.
SELECT arrayJoin(['z', 'Ä', 'a', 'B', 'å']) AS s ORDER BY s COLLATE 'en';
--> a
--> å
--> Ä
--> B
--> z
SELECT arrayJoin(['z', 'Ä', NULL, 'a', 'å']) AS s ORDER BY s DESC COLLATE 'sv' LIMIT 3;
--> Ä
--> å
--> z
SELECT arrayJoin(['b', 'a']) AS s ORDER BY s COLLATE 'nowhere';
--> error UNSUPPORTED_COLLATION_LOCALE

-- Limits on a sort's input.
SELECT number FROM system.numbers ORDER BY number SETTINGS max_rows_to_sort = 100;
--> error TOO_MANY_ROWS_OR_BYTES
SELECT number FROM system.numbers ORDER BY number DESC SETTINGS max_rows_to_sort = 2, max_block_size = 2, sort_overflow_mode = 'break';
--> 1
--> 0
-- differs: ClickHouse drops this sort, and its limit with it.
SELECT count() FROM (SELECT number FROM system.numbers ORDER BY number) SETTINGS max_rows_to_sort = 100;
--> error TOO_MANY_ROWS_OR_BYTES
