SELECT number, row_number() OVER (PARTITION BY number >= 5 ORDER BY number DESC), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(3) OVER (PARTITION BY number >= 5 ORDER BY number)
FROM numbers(6) WINDOW w AS (PARTITION BY number >= 5 ORDER BY intDiv(number, 2)) ORDER BY number;
--> 0	5	1	1	0	0.4	1
--> 1	4	1	1	0	0.4	1
--> 2	3	3	2	0.5	0.8	2
--> 3	2	3	2	0.5	0.8	2
--> 4	1	5	3	1	1	3
--> 5	1	1	1	0	1	1
SELECT number, lag(toString(number)) OVER w, lead(toNullable(number), 2) OVER w, lag(number, number % 2, number + 100) OVER w, lead(number, 9223372036854775807, 7) OVER w
FROM numbers(5) WINDOW w AS (PARTITION BY number = 3 ORDER BY number) ORDER BY number;
--> 0		2	0	7
--> 1	0	4	0	7
--> 2	1	\N	2	7
--> 3		\N	103	7
--> 4	2	\N	4	7
SELECT number, lagInFrame(number, 2, 9) OVER w, leadInFrame(number, 1, 9) OVER w, nth_value(number, 3) OVER w, first_value(number) OVER w, last_value(number) OVER w
FROM numbers(4) WINDOW w AS (ORDER BY number ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) ORDER BY number;
--> 0	9	1	0	0	1
--> 1	9	2	2	0	2
--> 2	9	3	3	1	3
--> 3	9	9	0	2	3
SELECT nonNegativeDerivative(number * (3 - number), toDateTime(30 * number), INTERVAL 1 MINUTE) OVER w, round(exponentialTimeDecayedSum(2)(number, number) OVER w, 6), round(exponentialTimeDecayedCount(2)(number) OVER w, 6),
    round(exponentialTimeDecayedAvg(2)(number, number) OVER w, 6), round(exponentialTimeDecayedMax(2)(4 - number * number, number) OVER w, 6)
FROM numbers(4) WINDOW w AS (ORDER BY number ROWS 2 PRECEDING);
--> 0	0	1	0	4
--> 4	1	1.606531	0.622459	3
--> 0	2.606531	1.97441	1.320157	1.819592
--> 0	4.580941	1.97441	2.320157	1.103638

SELECT lag(number, -1) OVER () FROM numbers(2);
--> error BAD_ARGUMENTS
SELECT lag(toUInt8(number), 1, 1000) OVER () FROM numbers(2);
--> error BAD_ARGUMENTS
SELECT nth_value(number, 0) OVER () FROM numbers(2);
--> error BAD_ARGUMENTS
SELECT ntile(0) OVER (ORDER BY number) FROM numbers(2);
--> error BAD_ARGUMENTS

-- Times a few nanoseconds apart.
SELECT round(nonNegativeDerivative(number, addNanoseconds(toDateTime64('2024-05-06 07:08:09', 9, 'UTC'), 4 * number)) OVER (ORDER BY number)) FROM numbers(2);
--> 0
--> 250000000
