SELECT uniq(number % 60000), uniq(toString(number % 100), number % 3), uniqCombined(number % 1000), uniqHLL12(number % 10), uniqUpTo(5)(number % 5), uniqUpTo(5)(number) FROM numbers_mt(200000);
--> 60000	300	1000	10	5	6
SELECT abs(uniq(number) / 1e6 - 1) < 0.02, abs(uniqCombined(number) / 1e6 - 1) < 0.02, abs(uniqHLL12(toString(number)) / 1e6 - 1) < 0.06 FROM numbers_mt(1000000);
--> 1	1	1
SELECT uniq(x), uniq([x]), uniq(NULL) FROM values('x Nullable(UInt8)', 1, NULL, 1, 0);
--> 2	3	0
SELECT uniq(number), uniqUpTo(0)(number) FROM numbers(0);
--> 0	0
SELECT uniqCombined(5)(1);
--> error ARGUMENT_OUT_OF_BOUND

SELECT topK(3)(toString(floor(sqrt(number)))), topKWeighted(2)(number % 4, number % 4), approx_top_k(1)(number < 70) FROM numbers(100);
--> ['9','8','7']	[3,2]	[(1,70,0)]
-- The frequent values hide among many that come once.
SELECT topK(2)(multiIf(number % 3 = 0, 0, number % 7 = 0, 1, number)), anyHeavy(if(number % 3 = 0, number, 42)) FROM numbers_mt(300000);
--> [0,1]	42

SELECT entropy(number % 4), entropy(number % 2, number % 4 < 2), entropy(1) FROM numbers(16);
--> 2	2	0
SELECT round(cramersV(a, b), 4), round(cramersVBiasCorrected(a, b), 4), round(contingency(a, b), 4), round(abs(theilsU(a, b)), 4) FROM (SELECT number % 10 AS a, number % 4 AS b FROM numbers(150));
--> 0.5798	0.5305	0.7086	0.302
