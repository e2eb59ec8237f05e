CREATE VIEW points AS SELECT number AS x, number * number % 17 AS y FROM numbers_mt(100000);
SELECT round(varPop(y), 6), round(varSamp(y), 6), round(stddevPop(y), 6), round(stddevSamp(y), 6), round(skewPop(y), 6), round(skewSamp(y), 6), round(kurtPop(y), 6), round(kurtSamp(y), 6) FROM points;
--> 32.00002	32.00034	5.656856	5.656884	0.066318	0.066317	1.507831	1.507801
SELECT round(covarPop(x, y), 4), round(covarSamp(x, y), 4), round(corr(x, y), 8), round(corrStable(x, y), 8), round(covarSampStable(x, y), 4), round(avgWeighted(y, x), 6) FROM points;
--> -0.9995	-0.9995	-0.00000612	-0.00000612	-0.9995	7.99988
SELECT round(varPopStable(1e12 + number), 2) FROM numbers(10);
--> 8.25
SELECT varPop(x), varSamp(x), corr(x, y), skewPop(x), varSampStable(x), avgWeighted(x, y) FROM points WHERE x > 1e9;
--> nan	nan	nan	nan	inf	nan
SELECT varSamp(1), varPop(toDecimal32(1.5, 1)), toTypeName(varPop(toFloat32(1))), varPop(toNullable(1));
--> nan	0	Float32	0
SELECT simpleLinearRegression(number, 3 - number / 2), round(rankCorr(number, number % 3), 4), sumKahan(0.1), sumKahan(number), sumCount(number / 2) FROM numbers(10);
--> (-0.5,3)	0.1091	1	45	(22.5,10)
SELECT varPop('a');
--> error ILLEGAL_TYPE_OF_ARGUMENT

SELECT deltaSum(v), deltaSumTimestamp(v, time), boundingRatio(time, v), exponentialMovingAverage(1)(v, time) FROM values('time UInt32, v Int32', (1, 5), (2, 9), (3, 2), (5, 4));
--> 6	6	-0.25	2.96875
SELECT intervalLengthSum(a, b), maxIntersections(a, b), maxIntersectionsPosition(a, b) FROM values('a Int32, b Int32', (1, 4), (2, 6), (3, 5), (10, 11));
--> 6	3	3
SELECT rankCorr(number, nan) FROM numbers(4);
--> nan
SELECT round(varPop(toInt8(number)), 3), round(varPop(toUInt8(number)), 3), round(corr(toInt16(-number * 99), toUInt16(number * 99)), 6), round(covarPop(toInt32(-number), toUInt32(number)), 3), round(avgWeighted(-number, toInt64(number)), 3), round(varPop(toInt128(-number)), 3), round(corr(number / 7, toNullable(number % 9)), 6) FROM numbers(1003);
--> 5572.469	5279.709	0.451442	-83834	-668.333	83834	0.002227
