CREATE TABLE latest (k UInt32, s String) ENGINE = ReplacingMergeTree ORDER BY k;
SELECT * FROM latest FINAL;
SYSTEM STOP MERGES latest;
INSERT INTO latest VALUES (2, 'a'), (1, 'b'), (2, 'c');
INSERT INTO latest VALUES (1, 'd'), (3, 'e');
SELECT count() FROM latest;
--> 4
SELECT * FROM latest FINAL ORDER BY k;
--> 1	d
--> 2	c
--> 3	e
SELECT count() FROM latest FINAL WHERE s = 'b';
--> 0
SELECT s FROM latest FINAL WHERE k < 3 AND s != 'c';
--> d
INSERT INTO latest SETTINGS optimize_on_insert = 0 VALUES (4, 'f'), (4, 'g');
SELECT count() FROM latest;
--> 6
SYSTEM START MERGES latest;
OPTIMIZE TABLE latest FINAL;
SELECT * FROM latest;
--> 1	d
--> 2	c
--> 3	e
--> 4	g

CREATE TABLE versions (k UInt32, v UInt32, gone UInt8, s String) ENGINE = ReplacingMergeTree(v, gone) ORDER BY k;
INSERT INTO versions SELECT number, 2, number % 10 = 0, 'second' FROM numbers(100000);
INSERT INTO versions SELECT number, 1 + number % 3, 0, 'other' FROM numbers(50000, 100000);
SELECT s, count(), sum(k) FROM versions FINAL GROUP BY s ORDER BY s;
--> other	83333	8749925000
--> second	60000	2250000000
OPTIMIZE TABLE versions FINAL;
SELECT s, count(), sum(gone) FROM versions GROUP BY s ORDER BY s;
--> other	83333	0
--> second	66667	6667
INSERT INTO versions VALUES (1, 1, 2, 'bad flag');
--> error INCORRECT_DATA

CREATE TABLE sums (k UInt8, small UInt8, n Int64, f Float64, note String) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO sums VALUES (1, 200, 5, 0.5, 'first'), (2, 0, 7, 0, 'x'), (1, 100, 1, 0.25, 'second'), (3, 0, 0, 0, 'zero');
INSERT INTO sums VALUES (2, 0, -7, 0, 'y'), (1, 1, 1, 1, 'third');
SELECT * FROM sums FINAL ORDER BY k;
--> 1	45	7	1.75	first
OPTIMIZE TABLE sums FINAL;
SELECT * FROM sums;
--> 1	45	7	1.75	first
CREATE TABLE total (a UInt64, b UInt64) ENGINE = SummingMergeTree(a) ORDER BY b;
INSERT INTO total SETTINGS optimize_on_insert = 0 SELECT number, 9 FROM numbers(30000);
SELECT * FROM total FINAL;
--> 449985000	9

CREATE TABLE states (
    k UInt8, users AggregateFunction(uniqExact, UInt64), top SimpleAggregateFunction(max, String),
    middle AggregateFunction(quantileExact(0.5), UInt64)
) ENGINE = AggregatingMergeTree ORDER BY k;
INSERT INTO states SELECT number % 2, uniqExactState(number), 'b', quantileExactState(0.5)(number) FROM numbers(10) GROUP BY 1;
INSERT INTO states SELECT number % 2, uniqExactState(number), 'a', quantileExactState(0.5)(number) FROM numbers(6, 20) GROUP BY 1;
OPTIMIZE TABLE states FINAL;
-- restart
SELECT k, finalizeAggregation(users), top, finalizeAggregation(middle) FROM states;
--> 0	13	b	10
--> 1	13	b	11

CREATE TABLE signed (k UInt8, n UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY k;
INSERT INTO signed VALUES (1, 1, 1), (2, 1, 1), (3, 1, -1), (4, 1, -1);
INSERT INTO signed VALUES (1, 1, -1), (1, 2, 1), (2, 1, -1), (4, 2, 1);
SELECT * FROM signed FINAL ORDER BY k;
--> 1	2	1
--> 4	2	1
OPTIMIZE TABLE signed FINAL;
SELECT * FROM signed;
--> 1	2	1
--> 3	1	-1
--> 4	1	-1
--> 4	2	1
INSERT INTO signed VALUES (9, 9, 0);
--> error INCORRECT_DATA

CREATE TABLE paired (k UInt8, sign Int8, v UInt8) ENGINE = VersionedCollapsingMergeTree(sign, v) ORDER BY k;
INSERT INTO paired VALUES (1, -1, 1), (1, 1, 2), (2, -1, 1);
INSERT INTO paired VALUES (1, 1, 1);
SELECT * FROM paired FINAL ORDER BY k;
--> 1	1	2
--> 2	-1	1
INSERT INTO paired VALUES (1, -1, 2), (2, 1, 1);
OPTIMIZE TABLE paired FINAL;
SELECT count() FROM paired;
--> 0

CREATE TABLE bad (k UInt8) ENGINE = ReplacingMergeTree(absent) ORDER BY k;
--> error NO_SUCH_COLUMN_IN_TABLE
CREATE TABLE bad (k UInt8) ENGINE = CollapsingMergeTree ORDER BY k;
--> error NUMBER_OF_ARGUMENTS_DOESNT_MATCH

CREATE TABLE mapped (k UInt8, hitsMap Nested(page String, n Int32, w Float64)) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO mapped VALUES (1, ['b', 'a'], [1, 2], [0.5, 1]), (2, ['z', 'z'], [1, 1], [0, 0]);
INSERT INTO mapped VALUES (1, ['a', 'c'], [-2, 5], [-1, 0]);
OPTIMIZE TABLE mapped FINAL;
SELECT * FROM mapped;
--> 1	['b','c']	[1,5]	[0.5,0]
--> 2	['z']	[2]	[0]

-- Only FINAL makes OPTIMIZE rewrite a lone part.
CREATE TABLE lone (k UInt8, n UInt8) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO lone SETTINGS optimize_on_insert = 0 VALUES (1, 1), (1, 2);
OPTIMIZE TABLE lone;
SELECT count() FROM lone;
--> 2

SET allow_suspicious_primary_key = 1;
CREATE TABLE keyless (n UInt8) ENGINE = ReplacingMergeTree ORDER BY tuple();
INSERT INTO keyless VALUES (1), (2);
SELECT count() FROM keyless FINAL;
--> 1
CREATE TABLE apart (n UInt8) ENGINE = SummingMergeTree ORDER BY tuple();
INSERT INTO apart VALUES (1), (2);
OPTIMIZE TABLE apart FINAL;
SELECT count() FROM apart;
--> 2
