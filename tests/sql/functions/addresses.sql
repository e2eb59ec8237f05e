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
