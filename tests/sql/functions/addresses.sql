SELECT IPv4NumToString(IPv4StringToNum('192.0.2.1')), IPv4NumToStringClassC(toIPv4('192.0.2.1')), IPv6NumToString(IPv6StringToNum('192.0.2.1')), IPv4ToIPv6(toIPv4('192.0.2.1'));
--> 192.0.2.1	192.0.2.xxx	::ffff:192.0.2.1	::ffff:192.0.2.1
SELECT IPv4StringToNumOrNull('192.0.2'), IPv4StringToNumOrDefault(''), isIPv4String('192.0.2.1'), isIPv6String('192.0.2.1');
--> \N	0	1	0
SELECT IPv4StringToNum('192.0.2');
--> error CANNOT_PARSE_IPV4
SELECT IPv4CIDRToRange(toIPv4('192.0.2.77'), bits), IPv6CIDRToRange(toIPv6('2001:db8::77'), bits) FROM values('bits UInt8', 0, 28, 200);
--> ('0.0.0.0','255.255.255.255')	('::','ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff')
--> ('192.0.2.64','192.0.2.79')	('2001:db0::','2001:dbf:ffff:ffff:ffff:ffff:ffff:ffff')
--> ('192.0.2.77','192.0.2.77')	('2001:db8::77','2001:db8::77')
SELECT cutIPv6(toIPv6('2001:db8::1:2'), 2, 0), cutIPv6(toIPv6('::ffff:192.0.2.1'), 0, 1);
--> 2001:db8::1:0	::ffff:192.0.2.0
SELECT a, isIPAddressInRange(a, '192.0.2.0/25'), isIPAddressInRange(a, '2001:db8::/32') FROM values('a Nullable(String)', '192.0.2.127', '192.0.2.128', '2001:db8::1', NULL);
--> 192.0.2.127	1	0
--> 192.0.2.128	0	0
--> 2001:db8::1	0	1
--> \N	0	0
SELECT isIPAddressInRange('192.0.2.1', '192.0.2.0');
--> error CANNOT_PARSE_TEXT

SELECT UUIDNumToString(UUIDStringToNum('00112233-4455-6677-8899-aabbccddeeff'), 2);
--> 33221100-5544-7766-8899-aabbccddeeff
SELECT uniqExact(generateUUIDv4()), countIf(match(toString(generateUUIDv4(1)), '^.{14}4.{4}[89ab]')) FROM numbers(1000);
--> 1000	1000
SELECT a = arraySort(a), length(arrayDistinct(a)) FROM (SELECT groupArray(toString(generateUUIDv7())) AS a FROM numbers(1000));
--> 1	1000
SELECT snowflakeIDToDateTime64(dateTime64ToSnowflakeID(toDateTime64('2024-01-31 10:00:00.123', 3, 'UTC'), 1000), 1000, 'UTC');
--> 2024-01-31 10:00:00.123
-- Only toIPv4 takes zeros in front of a number.
SELECT s, isIPv4String(s), IPv4StringToNumOrNull(s) FROM (SELECT arrayJoin(['0.0.0.0', '255.249.100.99', '01.2.3.4', '1.2.3.256', '1.2.300.4', '1..3.44', '1.2.3.4.5', '1000.2.3.4', '1.2.3.4 ', '11.22.33.']) AS s);
--> 0.0.0.0	1	0
--> 255.249.100.99	1	4294534243
--> 01.2.3.4	0	\N
--> 1.2.3.256	0	\N
--> 1.2.300.4	0	\N
--> 1..3.44	0	\N
--> 1.2.3.4.5	0	\N
--> 1000.2.3.4	0	\N
--> 1.2.3.4 	0	\N
--> 11.22.33.	0	\N
SELECT toIPv4('01.2.3.004');
--> 1.2.3.4
SELECT IPv4StringToNum('1.02.3.4');
--> error CANNOT_PARSE_IPV4
SELECT s, toIPv6OrNull(s) FROM (SELECT arrayJoin(['::', '1::', ':1', '1:', '1:2:3:4:5:6:7::', '1:2:3:4:5:6:7:8:9', '00001::', '1::2::3', 'A:b:3:4:5:6:1.2.3.4', '1:2:3:4:5:6:7:1.2.3.4', '::1.2.3', '1::2:']) AS s);
--> ::	::
--> 1::	1::
--> :1	\N
--> 1:	\N
--> 1:2:3:4:5:6:7::	1:2:3:4:5:6:7:0
--> 1:2:3:4:5:6:7:8:9	\N
--> 00001::	\N
--> 1::2::3	\N
--> A:b:3:4:5:6:1.2.3.4	a:b:3:4:5:6:102:304
--> 1:2:3:4:5:6:7:1.2.3.4	\N
--> ::1.2.3	\N
--> 1::2:	\N
-- Many UUIDs come from a stream: they differ, have their version and variant, and set every other bit half the time.
SELECT uniqExact(id), countIf(match(toString(id), '^.{14}4.{4}[89ab]')), abs(avg(bitCount(reinterpretAsUInt128(id))) - 63) < 0.5 FROM (SELECT generateUUIDv4() AS id FROM numbers(100000));
--> 100000	100000	1
SELECT uniqExact(id), countIf(match(toString(id), '^.{14}7.{4}[89ab]')) FROM (SELECT generateUUIDv7() AS id FROM numbers(100000));
--> 100000	100000
-- Every combination of lengths.
SELECT countIf(IPv4StringToNum(s) = toUInt32(toIPv4(s)) AND IPv4NumToString(IPv4StringToNum(s)) = s) FROM (SELECT arrayStringConcat(arrayMap(place -> [7, 42, 251][1 + intDiv(number, place) % 3], [1, 3, 9, 27]), '.') AS s FROM numbers(81));
--> 81
SELECT hex(UUIDToNum(u)), hex(UUIDToNum(u, 2)) FROM (SELECT reinterpretAsUUID(MD5(toString(number))) AS u FROM numbers(2));
--> EF65D5958420CDCFDA6487F9F9DFE766	95D565EF2084CFCDDA6487F9F9DFE766
--> 8223B9A03842CAC49B84756F9A50CC0D	A0B923824238C4CA9B84756F9A50CC0D
SELECT snowflakeIDToDateTime(bitShiftLeft(4294967295998 + number, 22), 0, 'UTC'), snowflakeIDToDateTime(bitShiftLeft(number, 22), 999, 'UTC') FROM numbers(2);
--> 2106-02-07 06:28:15	1970-01-01 00:00:00
--> 2106-02-07 06:28:15	1970-01-01 00:00:01
-- differs: a time that does not fit is refused
SELECT snowflakeIDToDateTime(bitShiftLeft(4294967295999 + number, 22)) FROM numbers(2);
--> error VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
