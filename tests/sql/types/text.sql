SELECT 1e20, 1e21, 0.000001, 1e-7, -0., 0.1::Float32, 1.5e300, nan, -inf;
--> 100000000000000000000	1e21	0.000001	1e-7	-0	0.1	1.5e300	nan	-inf
SELECT toDecimal64('-0.050', 4), toDecimal32(100, 2), toDecimal128('12345678901234567890.123456789', 10), toDecimal32('1e2', 1);
--> -0.05	100	12345678901234567890.123456789	100
SELECT toInt128('-170141183460469231731687303715884105728'), toUInt128('340282366920938463463374607431768211455');
--> -170141183460469231731687303715884105728	340282366920938463463374607431768211455
SELECT 'tab\there\\ ''quoted'' and long enough for a vector\n', ['it''s', '\0'], (1, NULL, toDate(1)), map('k', [true]);
--> tab\there\\ \'quoted\' and long enough for a vector\n	['it\'s','\0']	(1,NULL,'1970-01-02')	{'k':[true]}
SELECT toUUID('00112233445566778899AABBCCDDEEFF'), toIPv4('10.0.200.1'), toIPv6('2001:DB8:0:0:0:0:0:1'), toIPv6('10.0.0.1');
--> 00112233-4455-6677-8899-aabbccddeeff	10.0.200.1	2001:db8::1	::ffff:10.0.0.1
SELECT toDateTime64(-0.25, 2, 'UTC'), toDateTime64('0001-02-03 04:05:06', 0, 'UTC'), toDate32('1900-01-01');
--> 1969-12-31 23:59:59.75	0001-02-03 04:05:06	1900-01-01
SELECT CAST(' [ (1 , ''a\\tb''), (2,NULL) ]' AS Nullable(String)), CAST('[ (1 , ''a\\tb''), (2,NULL) ]', 'Array(Tuple(Int8, Nullable(String)))');
-->  [ (1 , \'a\\tb\'), (2,NULL) ]	[(1,'a\tb'),(2,NULL)]
SELECT CAST('[''2020-01-02'']', 'Array(Date)');
--> ['2020-01-02']
SELECT toBool('Yes'), toBool('off'), toBool('T'), toFloat64('+1.'), toFloat32('-Infinity'), toInt8('+5');
--> true	false	true	1	-inf	5
SELECT toInt8OrNull('128'), toInt8OrNull('-128'), toUInt8OrNull('-1'), toUInt64OrNull('18446744073709551616'), toInt32OrNull(''), toInt32OrNull('1 ');
--> \N	-128	\N	\N	\N	\N
SELECT toFloat64OrNull('1e'), toDecimal32OrNull('1x', 1), toUUIDOrNull('0'), toIPv4OrNull('1.2.3.256'), toIPv6OrNull(':::');
--> \N	\N	\N	\N	\N
SELECT toDate('2020-1-2'), toDate('20200102'), toDate('2020/01/02'), toDate('2020-01-02 23:59:59');
--> 2020-01-02	2020-01-02	2020-01-02	2020-01-02
SELECT toDateTime('2020-01-02T10:00:00+05:30', 'UTC'), toDateTime('1600000000', 'UTC'), toDateTime64('2020-01-02 03:04:05.6789', 3);
--> 2020-01-02 04:30:00	2020-09-13 12:26:40	2020-01-02 03:04:05.678
SELECT toUInt8('seven');
--> error CANNOT_PARSE_TEXT
SELECT toBool('perhaps');
--> error CANNOT_PARSE_BOOL
SELECT toUUID('00112233');
--> error CANNOT_PARSE_UUID
SELECT toFixedString('long', 2);
--> error TOO_LARGE_STRING_SIZE
SELECT toDateTime64(1.5, 2, 'Asia/Tokyo') SETTINGS date_time_output_format = 'iso';
--> 1970-01-01T00:00:01.50Z
SELECT toDecimal32(1.5, 3), true SETTINGS output_format_decimal_trailing_zeros = 1, bool_true_representation = 'Y';
--> 1.500	Y
