SELECT round(x), round(x, 1), roundBankers(x), floor(x), ceil(x), trunc(x, -1) FROM (SELECT arrayJoin([-12.55, -2.5, 0.5, 1.5, 17.25]) AS x);
--> -13	-12.6	-13	-13	-12	-10
--> -2	-2.5	-2	-3	-2	-0
--> 0	0.5	0	0	1	0
--> 2	1.5	2	1	2	0
--> 17	17.2	17	17	18	10
SELECT round(x), round(x, 1), roundBankers(x, 1), floor(x), ceil(x), trunc(x, -1) FROM (SELECT arrayJoin([-12.5, -2.25, 0.5, 17.75])::Decimal(9, 2) AS x);
--> -13	-12.5	-12.5	-13	-12	-10
--> -2	-2.3	-2.2	-3	-2	0
--> 1	0.5	0.5	0	1	0
--> 18	17.8	17.8	17	18	10
SELECT round(x, -1), roundBankers(x, -1), floor(x, -1), ceil(x, -1), round(x, 2), roundToExp2(x) FROM (SELECT arrayJoin([-25, 14, 25, 35]) AS x);
--> -30	-20	-30	-20	-25	0
--> 10	10	10	20	14	8
--> 30	20	20	30	25	16
--> 40	40	30	40	35	32
SELECT round(1.2345, number), roundDown(number, [2, 1]), roundDuration(number * 100), roundAge(number * 20) FROM numbers(4);
--> 1	1	0	0
--> 1.2	1	60	18
--> 1.23	2	180	35
--> 1.234	2	300	55
SELECT sqrt(number), pow(2, number), sign(number - 1), intExp10(number), factorial(number + 18), widthBucket(number, 1, 2, 4) FROM numbers(3);
--> 0	1	-1	1	6402373705728000	0
--> 1	2	0	10	121645100408832000	1
--> 1.4142135623730951	4	1	100	2432902008176640000	5
SELECT log(0), isNaN(sqrt(-1)), intExp2(64), countIf(isPrime(number)), isPrime(18446744073709551557), isPrime(3215031751) FROM numbers(1000);
--> -inf	1	18446744073709551615	168	1	0
SELECT factorial(21);
--> error BAD_ARGUMENTS

SELECT bitAnd(x, 255), bitOr(x, 1), bitXor(x, x), bitNot(x), bitShiftLeft(x, 4), bitShiftRight(x, 4), bitShiftRight(x, 16), bitRotateLeft(x, 8), bitCount(x), bitTest(x, 15), byteSwap(x) FROM (SELECT arrayJoin([-2, 300]::Array(Int16)) AS x);
--> 254	-1	0	1	-32	-1	0	-257	15	1	-257
--> 44	301	0	-301	4800	18	0	11265	4	0	11265
SELECT bitShiftLeft(1::UInt128, 100), bitXor(toFixedString('ab', 2), toFixedString('  ', 2)), bitShiftRight('abc', 8), length(bitShiftLeft('abc', 4)), bitHammingDistance(1, 1000);
--> 1267650600228229401496703205376	AB	ab	4	7
SELECT bitTest(1, 8);
--> error PARAMETER_OUT_OF_BOUND

SELECT uniqExact(rand64()), min(randUniform(2, 3)) >= 2, round(avg(randNormal(10, 1))), round(avg(randPoisson(4))), uniqExact(randConstant()), min(isValidUTF8(randomStringUTF8(5))) FROM numbers(10000);
--> 10000	1	10	4	1	1
SELECT formatReadableSize(x), formatReadableQuantity(x), formatReadableTimeDelta(x), bar(x, 0, 2000, 4) FROM (SELECT arrayJoin([0, 1300, -98765432]) AS x);
--> 0.00 B	0.00	0 seconds	
--> 1.27 KiB	1.30 thousand	21 minutes and 40 seconds	██▌
--> -94.19 MiB	-98.77 million	-3 years, 1 month, 17 days, 14 hours, 50 minutes and 32 seconds	
SELECT formatReadableTimeDelta(61.25, 'seconds', 'milliseconds'), parseTimeDelta('2 days, 1.5h'), parseReadableSize('2.5kb'), printf('%05d|%-3s|%x', -42, 'a', 255), conv('-1', 10, 16);
--> 61 seconds and 250 milliseconds	178200	2500	-0042|a  |ff	FFFFFFFFFFFFFFFF
SELECT exp10(23), hex(bitSlice('abc', 2, -3)), hex(bitSlice('abc', -5)), toDecimalString(-1.255::Decimal(9, 3), 2), toDecimalString(12, 2), formatReadableTimeDelta(1e30);
--> 1e23	C2C4C0	18	-1.26	12.00	3.170979198376459e22 years
SELECT countIf(cbrt(number * number * number) != number), cbrt(-0.001), cbrt(0), cbrt(inf), cbrt(1e300), cbrt(1e-300) FROM numbers(100000);
--> 0	-0.1	0	inf	1e100	1e-100
SELECT countIf(log10(exp10(toInt32(number) - 300)) != toInt32(number) - 300), log10(2), log10(0), log10(-1), log10(inf), log10(5e-324) FROM numbers(600);
--> 0	0.3010299956639812	-inf	nan	inf	-323.3062153431158
SELECT tanh(0.5), tanh(-30), tanh(1000), exp10(2.5), exp10(-0.5), exp10(400);
--> 0.4621171572600098	-1	1	316.2277660168379	0.31622776601683794	inf
-- differs: the last digits are those of the true values
SELECT asin(1), asin(-0.5), acos(-1), acos(1), acos(0), acos(1.5), atan(1), atan(-inf), atan(1e-300), log1p(1e-17), log1p(-1), log1p(-2), log1p(inf);
--> 1.5707963267948966	-0.5235987755982989	3.141592653589793	0	1.5707963267948966	nan	0.7853981633974483	-1.5707963267948966	1e-300	1e-17	-inf	nan	inf
-- differs: likewise
SELECT max(abs(sin(asin(x)) - x)) < 3e-16, max(abs(cos(acos(x)) - x)) < 5e-16, max(abs(tan(atan(x * 3)) - x * 3)) < 3e-15, max(abs(exp(log1p(x)) - 1 - x)) < 1e-15
FROM (SELECT number / 5000 - 1 AS x FROM numbers(10001));
--> 1	1	1	1
SELECT tan(pi() / 4), tan(pi() / 2), tan(pi()), tan(-0.), tan(1), tan(-2), tan(355), tan(1e6), tan(1e-300), tan(inf), tan(nan);
--> 0.9999999999999999	16331239353195370	-1.2246467991473532e-16	-0	1.5574077246549023	2.185039863261519	0.000030144353373184265	-0.373624453987599	1e-300	nan	nan
SELECT max(abs(tan(x) * cos(x) / sin(x) - 1)) < 7e-16 FROM (SELECT (number - 49999.5) * 2.0137 AS x FROM numbers(100000));
--> 1
