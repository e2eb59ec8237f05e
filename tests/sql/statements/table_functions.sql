SELECT groupArray(number) FROM numbers(3);
--> [0,1,2]
SELECT groupArray(number) FROM numbers(10, 7, 3);
--> [10,13,16]
SELECT count(), sum(number) FROM numbers_mt(1000000);
--> 1000000	499999500000
SELECT count(), sum(zero) FROM zeros(100000);
--> 100000	0
SELECT groupArray(generate_series) FROM generate_series(2, 9, 3);
--> [2,5,8]
SELECT groupArray(generate_series) FROM generate_series(5, 1, -2);
--> [5,3,1]
SELECT count() FROM generate_series(5, 4);
--> 0
WITH 2 AS size SELECT count() FROM numbers(size * 2);
--> 4
SELECT * FROM numbers(-1);
--> error ILLEGAL_TYPE_OF_ARGUMENT
SELECT * FROM numbers(1, 2, 0);
--> error BAD_ARGUMENTS

-- A limit, or a filter on the number, ends a read of the endless tables.
SELECT number FROM system.numbers WHERE number % 1000 = 999 LIMIT 2;
--> 999
--> 1999
SELECT groupArray(number) FROM system.numbers WHERE number BETWEEN 1000000000000 AND 1000000000002;
--> [1000000000000,1000000000001,1000000000002]
SELECT groupArray(number) FROM system.numbers WHERE number IN (3, 5);
--> [3,5]
SELECT count() FROM (SELECT * FROM system.zeros_mt LIMIT 100000);
--> 100000
SELECT * FROM system.one;
--> 0

SELECT *, toTypeName(c1), toTypeName(c2) FROM values((1, 'a'), (300, NULL));
--> 1	a	UInt16	Nullable(String)
--> 300	\N	UInt16	Nullable(String)
SELECT * FROM values('day Date, n Decimal(9, 2)', ('2024-01-02', 1.5));
--> 2024-01-02	1.5
SELECT * FROM values('a', 'b');
--> a
--> b
SELECT * FROM values('a UInt8, b UInt8', (1, 2), (1, 2, 3));
--> error BAD_ARGUMENTS

SELECT count(), max(length(s)), max(length(a)), uniqExact(e), countIf(n IS NULL) > 0
FROM (SELECT * FROM generateRandom('s String, a Array(UUID), e Enum(''x'', ''y''), n Nullable(Int8)', 1, 5, 3) LIMIT 1000) SETTINGS max_threads = 1;
--> 1000	5	3	2	1
SELECT (SELECT sum(n) FROM (SELECT * FROM generateRandom('n UInt32', 7) LIMIT 9)) = (SELECT sum(n + 0) FROM (SELECT * FROM generateRandom('n UInt32', 7) LIMIT 9));
--> 1

SELECT name, alias_to, is_aggregate FROM system.functions WHERE name IN ('lcase', 'median') ORDER BY name;
--> lcase	lower	0
--> median	quantile	1
SELECT count() FROM system.processes WHERE query LIKE '%a needle%';
--> 1
SELECT number FROM numbers(100) SETTINGS max_result_rows = 10;
--> error TOO_MANY_ROWS_OR_BYTES
