SELECT toTypeName(255), toTypeName(256), toTypeName(-128), toTypeName(-129), toTypeName(4294967296), toTypeName(-(1));
--> UInt8	UInt16	Int8	Int16	UInt64	Int16
SELECT 18446744073709551615, 18446744073709551616, -9223372036854775808, -9223372036854775809, toTypeName(-0);
--> 18446744073709551615	18446744073709552000	-9223372036854775808	-9223372036854776000	UInt8
SELECT 0x1F, 0b101, 1_000_000, 017, .5, 5., 1e3, 1.5E-3, 0x1p4, inf, -inf, nan;
--> 31	5	1000000	17	0.5	5	1000	0.0015	16	inf	-inf	nan
SELECT 'it''s', 'a\tb', '\x41', '\d', x'4142', b'01000001', $$no 'escape\n$$, $t$a$$b$t$;
--> it\'s	a\tb	A	\\d	AB	A	no \'escape\\n	a$$b
SELECT TRUE, false, NULL, toTypeName(true), [], [1, 2], (1,), (1, 'a').2, [[1], [2, 3]][2][1];
--> true	false	\N	Bool	[]	[1,2]	(1)	a	2
SELECT 1 /* outer /* inner */ still */ + 2 AS `a b`, `a b` * 2 AS "名前", "名前" + 1;
--> 3	6	7
SELECT 0.1::Decimal(30, 25), -5::Int8, [1.10, 2]::Array(Decimal(5, 2)), (1 + 1)::String, CAST(7 AS Nullable(Int8));
--> 0.1	-5	[1.1,2]	2	7
SELECT DATE '2021-03-04' + INTERVAL 1 MONTH, DATE '2021-03-04' - INTERVAL '2 days', TIMESTAMP '2021-03-04 05:06:07';
--> 2021-04-04	2021-03-02	2021-03-04 05:06:07
SET param_n = 41, param_names = ['a', 'b'], param_column = 'number';
SELECT {n:UInt8} + 1, {names:Array(String)}, {column:Identifier} FROM numbers(1);
--> 42	['a','b']	0
SELECT {missing:UInt8};
--> error UNKNOWN_QUERY_PARAMETER
SELECT {names:UInt8};
--> error BAD_QUERY_PARAMETER
SELECT 1 +;
--> error SYNTAX_ERROR
SELECT 1 FROM;
--> error SYNTAX_ERROR
SELECT [5000000000, -1], if(materialize(1), 5000000000, -1);
--> [5000000000,-1]	5000000000
-- differs: a second dot is refused at once
SELECT 1..5;
--> error SYNTAX_ERROR
