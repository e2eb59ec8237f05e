-- Integers of up to 32 bits are widened inside the loop that uses them, so each mix of signs must keep its extremes.
CREATE TABLE t (u UInt32, i Int32, b UInt8, c Int8) ENGINE = Memory;
INSERT INTO t VALUES (4294967295, -2147483648, 255, -128), (0, 2147483647, 0, 127), (25, -25, 2, -1), (35, -15, 1, 3);
SELECT u + u, u - b, b - u, u * u, u + i, u * c, i + i, i - c, i * i, i * b, u + 1, 1 - i FROM t;
--> 8589934590	4294967040	-4294967040	18446744065119617025	2147483647	-549755813760	-4294967296	-2147483520	4611686018427387904	-547608330240	4294967296	2147483649
--> 0	0	0	0	2147483647	0	4294967294	2147483520	4611686014132420609	0	1	-2147483646
--> 50	23	-23	625	0	-25	-50	-24	625	-50	26	26
--> 70	34	-34	1225	20	105	-30	-18	225	-15	36	16
SELECT u / b, i / c, u / i, c / u, b / b, i / 4 FROM t;
--> 16843009	16777216	-1.9999999995343387	-2.9802322394634206e-8	1	-536870912
--> nan	16909320.05511811	0	inf	nan	536870911.75
--> 12.5	25	-1	-0.04	1	-6.25
--> 35	-5	-2.3333333333333335	0.08571428571428572	1	-3.75
SELECT -b, -c, -i, -u, bitShiftRight(i, b), bitShiftRight(c, b), bitShiftRight(u, b), bitShiftRight(c, 1) FROM t;
--> -255	-128	-2147483648	-4294967295	0	0	0	-64
--> 0	-127	-2147483647	0	2147483647	127	0	63
--> -2	1	25	-25	-7	-1	6	-1
--> -1	-3	15	-35	-8	1	17	1
SELECT round(u, -1), roundBankers(u, -1), floor(u, -1), ceil(u, -1), trunc(u, -9), round(b, -1), round(b, -2) FROM t WHERE u < 100;
--> 0	0	0	0	0	0	0
--> 30	20	20	30	0	0	0
--> 40	40	30	40	0	0	0
SELECT round(i, -1), roundBankers(i, -1), floor(i, -1), ceil(i, -1), trunc(i, -1), round(c, -1), floor(c, -1) FROM t WHERE abs(i) < 100;
--> -30	-20	-30	-20	-20	0	-10
--> -20	-20	-20	-10	-10	0	0
SELECT round(toDecimal32(i, 2) / 10, 0), roundBankers(toDecimal32(i, 2) / 10, 0), floor(toDecimal32(i, 2) / 100, 1) FROM t WHERE abs(i) < 100;
--> -3	-2	-0.3
--> -2	-2	-0.2
SELECT addHours(toDateTime(1000000 + number, 'UTC'), toInt8(number - 1)) FROM numbers(3);
--> 1970-01-12 12:46:40
--> 1970-01-12 13:46:41
--> 1970-01-12 14:46:42
-- differs: a time outside its type is refused
SELECT addHours(toDateTime(number, 'UTC'), toInt8(number - 1)) FROM numbers(3);
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- differs: a time outside its type is refused
SELECT addHours(toDateTime(4294967295 - number, 'UTC'), toInt8(number)) FROM numbers(3);
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT timeDiff(toDateTime(u), toDateTime(b)), timeDiff(toDateTime(b), toDateTime(u)), dateDiff('minute', toDateTime(u), toDateTime(b)) FROM t;
--> -4294967040	4294967040	-71582784
--> 0	0	0
--> -23	23	0
--> -34	34	0
SELECT intHash64(u), intHash64(i), intHash64(b), intHash64(c), intHash32(u), intHash32(c) FROM t;
--> 9168733277332772950	15866026624572263334	8055013221972926055	991586871591636258	3983947013	3331033089
--> 4761183170873013810	11648569063521156533	4761183170873013810	6947037243239945742	4249604106	1789860724
--> 10509743265297359263	5120714278752325304	18198135717204167749	14600443904207254319	3477022784	3545659993
--> 12779143567665015712	1235510957065656223	10577349846663553072	9624464864560415994	1303393458	1298551497
SELECT least(u, toUInt32(b)), greatest(u, toUInt32(b)), least(i, toInt32(c)), greatest(i, toInt32(c)), i = toUInt64(i), i < toUInt64(i) FROM t;
--> 255	4294967295	-2147483648	-128	0	1
--> 0	0	127	2147483647	1	0
--> 2	25	-25	-1	0	1
--> 1	35	-15	3	0	1
WITH toUInt32(intHash32(number) % 4000000000) AS x SELECT sum(round(x, -1)), sum(roundBankers(x, -1)), sum(floor(x, -3)), sum(ceil(x, -2)), sum(trunc(x, -1)) FROM numbers(3000);
--> 5751148453300	5751148451700	5751146932000	5751148602600	5751148438950
