-- Every length, up to several blocks of each algorithm.
CREATE VIEW texts AS SELECT substring(repeat('größer als ', 30), 1, number) AS s FROM numbers(300);
SELECT sum(cityHash64(s)), sum(farmFingerprint64(s)), sum(sipHash64(s)), sum(halfMD5(s)), sum(xxHash32(s)), sum(xxHash64(s)), sum(xxh3(s)) FROM texts;
--> 1808728015258759804	10150235183710052733	2958819896631495842	17242198806201692433	658278051071	8263288935737798644	8785994824561810663
SELECT sum(CRC32(MD5(s))), sum(CRC32(SHA1(s))), sum(CRC32(SHA224(s))), sum(CRC32(SHA256(s))), sum(CRC32(SHA512(s))) FROM texts;
--> 670202921448	634709577072	638913763083	632164451115	629334654690
SELECT sum(murmurHash2_32(s)), sum(murmurHash2_64(s)), sum(murmurHash3_32(s)), sum(murmurHash3_64(s)), sum(gccMurmurHash(s)), sum(kafkaMurmurHash(s)) FROM texts;
--> 669627649354	15744480190802651321	665846086481	15377266464078643681	16155787709353714406	329763302076
SELECT sum(CRC32(sipHash128(s))), sum(CRC32IEEE(sipHash128Reference(s))), sum(CRC64(murmurHash3_128(s))), sum(javaHash(s)), sum(hiveHash(SHA256(s))) FROM texts;
--> 636271619102	658957368604	14719587352025341846	-16792229577	308318434720

-- Several arguments, and every kind of type.
SELECT cityHash64(t), farmFingerprint64(t), sipHash64(t), xxHash32(t), murmurHash3_64(t), hex(sipHash128(t)) FROM (SELECT (-1::Int8, 1.5, 2.5::Decimal(9, 1), toDate('2024-01-31'), toIPv4('1.2.3.4'), 7::UInt128, 'a') AS t);
--> 12965199621817637196	18073460490528631604	5432337297950003304	442972819	17707247737157788008	620EE639B8CFBB33DC8EADB4C899095C
SELECT cityHash64(a, m), murmurHash2_32(a, m), hex(murmurHash3_128(a, m)) FROM (SELECT [[1, NULL], []] AS a, map('k', (1, 'v')) AS m);
--> 4018692709244918804	855154435	EEE2155731693597890CE142F89517F1
SELECT cityHash64(), xxHash32(), cityHash64(1, ()), cityHash64(NULL), cityHash64(1, 2) = cityHash64((1, 2));
--> 16324913028386710556	4263699484	10577349846663553072	\N	1
SELECT intHash32(-1), intHash64(toDate('2024-01-31')), javaHash(-5::Int64), javaHash(-5::Int16), URLHash('http://a.example/b/c', 1);
--> 3545659993	17524459150628364511	4	-5	2200788246062510859
SELECT groupArray(jumpConsistentHash(number, 5)) FROM numbers(8);
--> [0,0,3,3,1,4,2,0]
SELECT jumpConsistentHash(1, 0);
--> error BAD_ARGUMENTS
SELECT MD5(1);
--> error ILLEGAL_TYPE_OF_ARGUMENT
-- Each row has its own key, which also hashes its array's elements and joins its arguments.
SELECT sipHash64Keyed(k, 'a'), sipHash64Keyed(k, number, range(number)), hex(sipHash128Keyed(k, ['x', 'y'], 1)), hex(sipHash128ReferenceKeyed(k, 'a'))
FROM (SELECT number, (number, number * 7) AS k FROM numbers(3));
--> 10863254463029944905	1345242365579162114	A6738AF7B0A40AEA9D0A86B662EE327B	FFCC4E749C37A0BEE6C404890ECD7325
--> 11912857091722530734	15177419403705811180	E57654101634C95CFCEB0BE0449D3211	F7A420A093D756AE9C6E1BDB4A137C5B
--> 8413306300996102012	1016128672213195119	0518792185F2A1A9A761B44610EF27B9	D3DAFEB96893E5E19F6D93303712A192
SELECT sum(cityHash64(sipHash64(s), murmurHash2_32(s), murmurHash2_64(s), murmurHash3_32(s), murmurHash3_128(s)))
FROM (SELECT left('the quick brown fox jumps over the lazy dog', number) AS s FROM numbers(44));
--> 3051545424569621047
