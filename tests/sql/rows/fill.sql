SELECT arrayJoin([1, 4]) AS n, 'row' || toString(n) FROM system.one ORDER BY n WITH FILL;
--> 1	row1
--> 2	
--> 3	
--> 4	row4
SELECT toFloat64(arrayJoin([1.2, 4])) AS n ORDER BY n WITH FILL FROM 0 TO 2.1 STEP 0.5;
--> 0
--> 0.5
--> 1
--> 1.2
--> 1.5
--> 2
--> 4
SELECT toInt8(arrayJoin([3, 7])) AS n ORDER BY n DESC WITH FILL FROM 9 TO -1 STEP -3;
--> 9
--> 7
--> 6
--> 3
--> 0
SELECT number FROM numbers(0) ORDER BY number WITH FILL FROM 2 TO 4;
--> 2
--> 3
-- differs: ClickHouse adds the last row after the NULL, out of order.
SELECT arrayJoin([NULL, 1, 3]) AS n ORDER BY n WITH FILL TO 6;
--> 1
--> 2
--> 3
--> 4
--> 5
--> \N
-- differs: ClickHouse forgets FROM after a NULL.
SELECT arrayJoin([NULL, 1, 3]) AS n ORDER BY n NULLS FIRST WITH FILL FROM 0;
--> \N
--> 0
--> 1
--> 2
--> 3
-- differs: ClickHouse refuses a fractional step for a Decimal.
SELECT toDecimal32(arrayJoin([1, 2]), 2) AS n ORDER BY n WITH FILL STEP 0.5;
--> 1
--> 1.5
--> 2
SELECT toDate(arrayJoin(['2024-01-31', '2024-05-01'])) AS day ORDER BY day WITH FILL STEP INTERVAL 1 MONTH;
--> 2024-01-31
--> 2024-02-29
--> 2024-03-29
--> 2024-04-29
--> 2024-05-01
SELECT toDateTime64(arrayJoin([0, 1]), 3, 'UTC') AS t ORDER BY t WITH FILL STEP 0.4;
--> 1970-01-01 00:00:00.000
--> 1970-01-01 00:00:00.400
--> 1970-01-01 00:00:00.800
--> 1970-01-01 00:00:01.000
-- differs: ClickHouse makes all the rows at once, and runs out of memory.
SELECT number FROM numbers(1) ORDER BY number WITH FILL TO 1000000000000 LIMIT 2;
--> 0
--> 1

-- Several keys, a prefix, staleness and interpolation.
SELECT number * 2 AS a, number + 1 AS b FROM numbers(2) ORDER BY a WITH FILL TO 4, b WITH FILL FROM 0 TO 3;
--> 0	0
--> 0	1
--> 0	2
--> 1	0
--> 1	1
--> 1	2
--> 2	0
--> 2	1
--> 2	2
--> 3	0
--> 3	1
--> 3	2
SELECT intDiv(number, 2) * 2 AS a, number * 2 + 1 AS b FROM numbers(4) ORDER BY a WITH FILL, b WITH FILL;
--> 0	1
--> 0	2
--> 0	3
--> 1	0
--> 2	5
--> 2	6
--> 2	7
SELECT toString(number % 2) AS sensor, number AS t FROM numbers(4) ORDER BY sensor, t WITH FILL TO 5;
--> 0	0
--> 0	1
--> 0	2
--> 0	3
--> 0	4
--> 1	1
--> 1	2
--> 1	3
--> 1	4
SELECT number * 5 AS t FROM numbers(3) ORDER BY t WITH FILL STALENESS 2;
--> 0
--> 1
--> 5
--> 6
--> 10
--> 11
SELECT number * 3 + 1 AS t, t * 10 AS v, toString(t) AS s FROM numbers(2) ORDER BY t WITH FILL FROM 0 TO 6 INTERPOLATE (v AS v + 1, s);
--> 0	1	
--> 1	10	1
--> 2	11	1
--> 3	12	1
--> 4	40	4
--> 5	41	4

SELECT number FROM numbers(2) ORDER BY number WITH FILL STEP 0;
--> error INVALID_WITH_FILL_EXPRESSION
SELECT number FROM numbers(2) ORDER BY number WITH FILL FROM 5 TO 1;
--> error INVALID_WITH_FILL_EXPRESSION
SELECT toString(number) AS s FROM numbers(2) ORDER BY s WITH FILL;
--> error INVALID_WITH_FILL_EXPRESSION

-- FROM alone adds nothing after the last row.
SELECT number FROM numbers(1) ORDER BY number WITH FILL FROM 6;
--> 0
