-- Vector kernels for numbers and times, over values of every size and both signs.
CREATE TABLE t ENGINE = Memory AS SELECT
    number AS n, toInt64(bitShiftRight(intHash64(n), n % 64)) * (n % 3 = 0 ? -1 : 1) AS i64, toInt32(i64) AS i32, toInt8(i64) AS i8,
    toUInt16(i64) AS u16, toUInt8(n % 70) AS k, i32 / 64 AS f, fromUnixTimestamp64Milli(toInt64(abs(i32)) * 997, 'UTC') AS at
FROM numbers(700);
CREATE FUNCTION digest AS x -> sum(cityHash64(n, toString(x)));
SELECT digest(bitShiftLeft(i8, k)), digest(bitShiftLeft(i64, k)), digest(bitShiftRight(i32, k % 32)), digest(bitShiftRight(u16, k)), digest(bitRotateLeft(u16, k)), digest(bitRotateRight(toUInt64(i64), k)) FROM t;
--> 14181979803641685729	3059662197121867770	14176232507254086414	14529620549707072084	4441721239778154633	5141888545715119301
SELECT digest(bitTest(i8, k % 8)), digest(bitTestAny(i64, k % 64, 3)), digest(bitCount(i8)), digest(bitCount(i64)), digest(byteSwap(i32)) FROM t;
--> 17409457923696157829	7463847227432171882	1372417694365156400	603485274737408611	4485465814770916261
SELECT bitTest(i8, k) FROM t;
--> error PARAMETER_OUT_OF_BOUND
SELECT bitShiftLeft(i32, i8) FROM t;
--> error ARGUMENT_OUT_OF_BOUND
SELECT digest(floor(f)), digest(ceil(f, 1)), digest(trunc(f)), digest(round(f, 2)), digest(round(i32, -1)), digest(roundBankers(i32, -1)), digest(floor(i32, -2)), digest(ceil(i32, -2)) FROM t;
--> 17352548767053748416	3997832526997054709	4423074569861263116	6588240708614940574	6941007555517023351	5449877873845187430	1829943106101611088	17990440665668426749
SELECT digest(roundToExp2(i32)), digest(countDigits(i64)), digest(gcd(abs(i32) + 1, u16 + 1)), digest(intExp2(k)), digest(intExp10(k)), digest(factorial(k % 21)), digest(isPrime(toUInt32(u16) + k * 1000)) FROM t;
--> 11988919647313305858	15876177858895785797	10296027771265323073	13615165369492295762	11160597735675085047	4760843656271328765	2755283354734777971
SELECT digest(toInt64(toDecimal64(i32, 3) / 7)), digest(accurateCastOrNull(i32, 'Int16')), digest(accurateCastOrNull(i64, 'UInt32')), digest(formatReadableSize(i64)), digest(formatReadableTimeDelta(abs(i32))) FROM t;
--> 11543906137298343821	1081508460001403453	16162961964554042754	13209241633025063261	3835670854168988321
SELECT digest(toStartOfMinute(at)), digest(toStartOfSecond(at)), digest(toMillisecond(at)), digest(toHour(at, 'Asia/Kathmandu')), digest(addMonths(at, k)), digest(toUnixTimestamp64Milli(at)) FROM t;
--> 732615177538569479	10904090936534811908	17022810384993497620	807386946547100462	8614318324423358839	17230846268433316038
SELECT digest(addHours(toDateTime(at), k)), digest(addWeeks(toDateTime(at), k)), digest(addDays(toDate(at), k)), digest(changeHour(at, k % 24)), countIf(YYYYMMDDhhmmssToDateTime(toYYYYMMDDhhmmss(at), 'UTC') = toDateTime(at)) FROM t;
--> 14905442024881149887	1461169256997571223	3098097093313153057	453705708097609779	700
SELECT digest(makeDate(1990 + k, 1 + n % 365)), digest(makeDateTime64(1990 + k, 1 + n % 12, 1 + n % 28, n % 24, n % 60, k % 60, n, 3, 'Europe/Berlin')) FROM t;
--> 15754323925738711617	1653864738860592066
SELECT toSecond(x), toMillisecond(x), toDate32(x) FROM (SELECT materialize(toDateTime64('1969-12-31 23:59:58.750', 3, 'UTC')) AS x);
--> 58	750	1969-12-31
