CREATE TABLE t (g UInt8, n Int32, f Float64, d Decimal(9, 2), day Date, w UInt8) ENGINE = Memory;
INSERT INTO t SELECT number % 2, (number * 37) % 101 - 20, number / 8, number / 4, toDate('2024-01-01') + number, number % 3 + 1 FROM numbers(40);
SELECT g, quantilesExact(0.9, 0, 0.5, 1)(n), quantileExactLow(n), quantileExactHigh(n), medianExact(d), medianExact(day), medianExact(w) FROM t GROUP BY g ORDER BY g;
--> 0	[74,-20,33,80]	27	33	5	2024-01-21	2
--> 1	[70,-17,30,77]	23	30	5.25	2024-01-22	2
SELECT quantilesExactInclusive(0.25, 1)(n), quantilesExactExclusive(0.25, 0.99)(f) FROM t;
--> [5.25,80]	[1.15625,4.875]
SELECT quantilesExactWeighted(0, 0.5, 1)(n, w), quantileExactWeighted(d, w), quantileExactWeightedInterpolated(0.25)(f, w), round(quantileInterpolatedWeighted(0.25)(f, w), 6) FROM t;
--> [-20,33,80]	5	1.25	1.229167
SELECT quantiles(0, 0.25, 1)(n), median(d), median(day), quantileDeterministic(f, w) FROM t;
--> [-20,5.25,80]	4.87	2024-01-20	2.4375
SELECT quantilesTDigest(0.1, 0.5)(n), quantileTDigestWeighted(n, w), quantileTDigest(day), quantileBFloat16(n * 100) FROM t;
--> [-11,27]	33	2024-01-20	2688
SELECT quantilesTiming(0, 0.5, 1)(n), quantileTimingWeighted(n, w * 100) FROM t;
--> [0,40,80]	43
SELECT toTypeName(quantile(n)), toTypeName(quantileTDigest(n)), toTypeName(quantileTiming(n)), toTypeName(quantile(d)), toTypeName(quantiles(0.5)(toNullable(n))) FROM t;
--> Float64	Float32	Float32	Decimal(9, 2)	Array(Float64)
SELECT quantile(n), quantiles(0.5)(n), quantileExact(n), quantileExact(f), quantileTiming(n), quantileTDigest(n), quantile(toNullable(n)) FROM t WHERE g = 9;
--> nan	[nan]	0	nan	nan	nan	\N
SELECT quantileExact(x), quantile(x) FROM values('x Nullable(Float64)', nan, 1, NULL, 3, 2);
--> 2	2
SELECT quantile(1.5)(n) FROM t;
--> error PARAMETER_OUT_OF_BOUND
SELECT quantile('a');
--> error ILLEGAL_TYPE_OF_ARGUMENT

-- Many rows on many threads: the exact ones stay exact, and the sketches close.
SELECT quantilesExact(0.5, 0.999)(number), quantileExactWeighted(0.25)(number % 1000, 2), quantileTiming(0.9)(number % 1000) FROM numbers_mt(1000000);
--> [500000,999000]	249	899
SELECT abs(quantile(0.9)(number) - 900000) < 20000, abs(quantileTDigest(0.9)(number * 7919 % 1000000) - 900000) < 5000, abs(quantileTiming(number % 20000) - 10000) <= 16 FROM numbers_mt(1000000);
--> 1	1	1
SELECT quantileTiming(toDate(number)) AS timing, toTypeName(timing) FROM numbers(9);
--> 4	Float32
SELECT arrayMap(x -> round(x, 4), quantilesDD(0.05, 0, 0.2, 0.3, 0.5, 0.61, 1)(number - 100)), round(quantileDD(0.05, 0.1)(number / 1000), 6) FROM numbers(400);
--> [-104.8603,-21.1427,19.1291,94.8736,141.5821,285.2779]	0.042686
SELECT quantilesTDigest(0.1, 0.5, 0.9)(multiIf(number < 5000, -inf, number < 5003, 7, inf)) FROM numbers(10003);
--> [-inf,7,inf]
