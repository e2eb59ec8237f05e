SELECT * FROM format(RowBinaryWithDefaults, 'a UInt8, b Nullable(String)', unhex('0007' || '00000161' || '01' || '01'));
--> 7	a
--> 0	\N
CREATE TABLE t (a UInt8, b UInt8 DEFAULT a + 1) ENGINE = Memory;
INSERT INTO FUNCTION file('d', RawBLOB) SELECT unhex('000701' || '00010009');
INSERT INTO t FROM INFILE 'd' FORMAT RowBinaryWithDefaults;
SELECT * FROM t ORDER BY a;
--> 1	9
--> 7	8

INSERT INTO FUNCTION file('r', RowBinaryWithNamesAndTypes) SELECT number AS n, toIPv4('1.2.3.4') AS ip, toUUID('00112233-4455-6677-8899-aabbccddeeff') AS u, toDate('2024-02-29') AS d, range(number % 3) AS a FROM numbers(50000);
SELECT count(), sum(n), sum(length(a)) FROM file('r', RowBinaryWithNamesAndTypes);
--> 50000	1249975000	49999
-- differs: types other than the file's are converted
SELECT DISTINCT * FROM file('r', RowBinaryWithNamesAndTypes, 'd String, u String, ip IPv6');
--> 2024-02-29	00112233-4455-6677-8899-aabbccddeeff	::ffff:1.2.3.4
-- differs: a number that the Enum lacks is refused as it is read
SELECT count(e) FROM format(RowBinary, 'e Nullable(Enum8(\'a\' = 1))', unhex('0002'));
--> error UNKNOWN_ELEMENT_OF_ENUM
SELECT * FROM format(RowBinary, 'a Array(UInt32)', unhex('FFFF7F01'));
--> error CANNOT_READ_ALL_DATA

-- Native blocks of every size, with strings on both sides of a one-byte length.
INSERT INTO FUNCTION file('n', Native) SELECT repeat('x', number % 300) AS s, toLowCardinality(nullIf(toString(number % 400), '7')) AS c FROM numbers(30000);
INSERT INTO FUNCTION file('n', Native) SELECT repeat('x', number % 300) AS s, toLowCardinality(nullIf(toString(number % 400), '7')) AS c FROM numbers(300) SETTINGS max_block_size = 1, min_insert_block_size_rows = 1;
SELECT count(), sum(length(s)), count(c), sum(cityHash64(s, c)) FROM file('n', Native);
--> 30300	4529850	30224	18248962822005557726

-- differs: a string is parsed, even if it is as long as the binary form
INSERT INTO FUNCTION file('s', RowBinaryWithNamesAndTypes) SELECT '2001:db8::1:2:34' AS ip;
-- differs: as above
SELECT * FROM file('s', RowBinaryWithNamesAndTypes, 'ip IPv6');
--> 2001:db8::1:2:34
