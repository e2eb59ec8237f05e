SELECT hex(0), hex(-1), hex(1::Float32), hex(1::Decimal(9, 1)), hex(toDate('1970-01-03')), hex('é'), hex(toUUID('00112233-4455-6677-8899-aabbccddeeff')), hex(toIPv6('1::2')), bin('a');
--> 00	FF	0000803F	0A000000	02	C3A9	00112233445566778899AABBCCDDEEFF	00010000000000000000000000000002	01100001
SELECT hex(unhex('aBc')), hex(unbin('100000001')), unhex(''), char(208, 176, 65.9, 321);
--> 0ABC	0101		аAA
SELECT bitmaskToArray(-127::Int8), bitmaskToList(0), bitPositionsToArray(bitShiftLeft(1::UInt128, 100));
--> [1,-128]		[100]
SELECT s, base64Encode(s), base64URLEncode(s), base32Encode(s), base58Encode(s) FROM values('s String', '', '\0\0a', 'ab', '???>', 'abcde');
--> 				
--> \0\0a	AABh	AABh	AAAGC===	112g
--> ab	YWI=	YWI	MFRA====	8Qq
--> ???>	Pz8/Pg==	Pz8_Pg	H47T6PQ=	2cmTuX
--> abcde	YWJjZGU=	YWJjZGU	MFRGGZDF	BzFRgmr
SELECT countIf(base64Decode(base64Encode(s)) = s AND base64URLDecode(base64URLEncode(s)) = s AND base32Decode(base32Encode(s)) = s AND base58Decode(base58Encode(s)) = s) FROM (SELECT substring(SHA256(toString(number)), 1, number % 33) AS s FROM numbers(200));
--> 200
SELECT tryBase64Decode('YQ'), tryBase32Decode('M1======'), tryBase58Decode('0');
--> 		
SELECT base64Decode('*');
--> error INCORRECT_DATA
SELECT sum(cityHash64(base32Encode(s), base58Encode(s))), countIf(base32Decode(base32Encode(s)) != s OR base58Decode(base58Encode(s)) != s)
FROM (SELECT left('\0\0the quick brown fox jumps over the lazy dog', number) AS s FROM numbers(46));
--> 5494943583529268746	0
SELECT bitmaskToList(toInt8(-127)), bitmaskToList(0), bitPositionsToArray(toInt16(-1)), bitmaskToArray(toUInt64(9223372036854775809)), bin(toInt8(-1)), hex(0);
--> 1,-128		[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15]	[1,9223372036854775808]	11111111	00
SELECT sum(CRC32(base64Encode(s))), sum(CRC32(base64URLEncode(s))) FROM (SELECT substring(repeat('größer? >>', 30), 1, number * 7 % 300) AS s FROM numbers(300));
--> 646741460731	652356571295
SELECT base64Encode(materialize('')), base64URLEncode(toFixedString(toString(number), 4)) FROM numbers(2);
--> 	MAAAAA
--> 	MQAAAA
