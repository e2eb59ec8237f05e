CREATE TABLE wide (
    k UInt32, u UUID, f Float64, d Decimal(30, 4), s String CODEC(ZSTD(3)), l LowCardinality(Nullable(String)),
    x FixedString(3), a Array(Nullable(Int16)), m Map(String, Array(UInt8)), t Tuple(Date, String)
) ENGINE = MergeTree ORDER BY (k % 1000, k);
CREATE VIEW made AS SELECT
    toUInt32(number) AS k, toUUID('00112233-4455-6677-8899-aabbccddeeff') AS u, number / 8 AS f,
    toDecimal128(number, 4) AS d, concat('row ', toString(number)) AS s, if(number % 3 = 0, NULL, toString(number % 5)) AS l,
    toFixedString(toString(number % 1000), 3) AS x, [toInt16(number % 100), NULL] AS a,
    map(toString(number % 2), [toUInt8(number % 3)]) AS m, (toDate(number % 400), 't') AS t
FROM numbers(150000);
INSERT INTO wide SELECT * FROM made WHERE k % 3 = 0;
INSERT INTO wide SELECT * FROM made WHERE k % 3 = 1;
INSERT INTO wide SELECT * FROM made WHERE k % 3 = 2;
OPTIMIZE TABLE wide FINAL;
-- restart
SELECT uniqExact(_part), count(), sum(f), sum(d), sum(length(s)), count(l), uniqExact(x), sum(a[1]), max(t) FROM wide;
--> 1	150000	1406240625	11249925000	1388890	100000	1000	7425000	('1971-02-04','t')
SELECT countIf(s != concat('row ', toString(k)) OR f != k / 8 OR a[1] != k % 100 OR m[toString(k % 2)] != [k % 3]) FROM wide;
--> 0
SELECT * FROM wide WHERE k % 1000 = 999 AND k > 148000 ORDER BY k;
--> 148999	00112233-4455-6677-8899-aabbccddeeff	18624.875	148999	row 148999	4	999	[99,NULL]	{'1':[1]}	('1970-07-19','t')
--> 149999	00112233-4455-6677-8899-aabbccddeeff	18749.875	149999	row 149999	4	999	[99,NULL]	{'1':[2]}	('1971-02-04','t')
SELECT k FROM wide LIMIT 3 SETTINGS max_threads = 1;
--> 0
--> 1000
--> 2000

-- The other columns are fetched for the winners only.
SELECT * FROM wide WHERE s LIKE '%77%' ORDER BY f DESC LIMIT 2;
--> 149977	00112233-4455-6677-8899-aabbccddeeff	18747.125	149977	row 149977	2	977	[77,NULL]	{'1':[1]}	('1971-01-13','t')
--> 149877	00112233-4455-6677-8899-aabbccddeeff	18734.625	149877	row 149877	\N	877	[77,NULL]	{'1':[0]}	('1970-10-05','t')
SELECT upper(s) AS loud, s, m, _part_offset < 150000 FROM wide ORDER BY x DESC, k LIMIT 2 OFFSET 1;
--> ROW 1999	row 1999	{'1':[1]}	1
--> ROW 2999	row 2999	{'1':[2]}	1
SELECT s, l FROM wide WHERE k > 900000 ORDER BY f LIMIT 2;

CREATE TABLE unordered (n UInt8) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO unordered VALUES (3), (1);
INSERT INTO unordered VALUES (2);
OPTIMIZE TABLE unordered FINAL;
SELECT n, _part FROM unordered;
--> 3	all_1_2_1
--> 1	all_1_2_1
--> 2	all_1_2_1

CREATE TABLE reversed (a UInt8, b UInt8) ENGINE = MergeTree ORDER BY (a, b DESC) SETTINGS allow_experimental_reverse_key = 1;
INSERT INTO reversed VALUES (1, 1), (0, 5), (1, 3);
INSERT INTO reversed VALUES (1, 2);
OPTIMIZE TABLE reversed FINAL;
SELECT * FROM reversed WHERE a = 1 AND b < 3;
--> 1	2
--> 1	1
