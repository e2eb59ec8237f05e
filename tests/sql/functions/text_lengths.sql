-- String kernels work in blocks and across rows, so these texts have many lengths, and matches at their edges.
CREATE TABLE t ENGINE = Memory AS SELECT
    number AS n,
    arrayStringConcat(arrayMap(i -> ['a', 'b', 'ab', ' ', 'B', '1', '&', '/', '<', '.'][1 + intHash32(n * 1000 + i) % 10], range(n % 7 = 0 ? n : n % 40))) AS s,
    replaceAll(s, 'b', 'é') AS u,
    substring(s, 1 + n % 5, n % 6) AS w
FROM numbers(600);
CREATE FUNCTION digest AS x -> sum(cityHash64(n, toString(x)));
SELECT digest(position(s, 'ba')), digest(position(s, 'ba', 1 + n % 9)), digest(position(s, w)), digest(positionUTF8(u, 'éa')), digest(positionCaseInsensitive(s, 'bb')) FROM t;
--> 6789766647859050139	5521972925766233502	12137483301529876723	6789766647859050139	1519452892980799445
SELECT digest(countSubstrings(s, 'ab')), digest(hasToken(s, 'ab')), digest(startsWith(s, 'ab')), digest(endsWith(s, w)), digest(s < w), digest(s LIKE '%1 a%') FROM t;
--> 11955567873463426497	11760962139237286547	6825320611619298911	11107764318031058112	11945173084894427223	10211163891531751855
SELECT digest(multiSearchAny(s, ['1 ', '&&'])), digest(multiSearchFirstIndex(s, ['bbb', 'a1'])), digest(multiSearchFirstPosition(s, ['1', 'B'])), digest(multiSearchAllPositionsUTF8(u, ['1', 'é'])) FROM t;
--> 16655802158089146114	17932268978535784359	13303941147706235178	3173895585705961284
SELECT digest(multiSearchAllPositions(s, [toString(intDiv(n, 3) % 2), 'B'])), digest(multiMatchAny(s, ['^a+1', 'B[ .]$'])) FROM t;
--> 17746462730333201679	3330118024663099941
SELECT digest(replaceAll(s, 'ab', '-+-')), digest(replaceOne(s, 'a', w)), digest(replaceAll(s, 'none', 'x')), digest(translate(s, 'ab&', 'xy')), digest(regexpQuoteMeta(s)) FROM t;
--> 9926130184934690763	13513796352342420518	8091138441462249784	7473519330679452290	17551582259516413772
SELECT digest(extract(s, '([0-9]+) a')), digest(extractAll(s, '[B1]+')), digest(replaceRegexpAll(s, '(B+)1', '<\\1>')), digest(extractAllGroupsHorizontal(u, '(.)&(.)')) FROM t;
--> 15135083608601416367	9874566154913606423	6416073387706697274	8670130976195520215
SELECT digest(alphaTokens(s)), digest(splitByWhitespace(s)), digest(tokens(u)), digest(arrayStringConcat(splitByChar(' ', s), '--')) FROM t;
--> 12344762740088400049	11499845709406139970	13865186905336213566	3126851050319715691
SELECT digest(reverse(s)), digest(reverseUTF8(u)), digest(initcap(s)), digest(initcapUTF8(u)), digest(upperUTF8(s)), digest(upperUTF8(u)), digest(normalizeUTF8NFD(u)), digest(lengthUTF8(u)) FROM t;
--> 10135715951838415602	3972440762273192746	6814726426525263062	9736318380186928587	15710463483956849543	14635034999090509087	3437797719417799384	17714439587770978584
SELECT digest(trimBoth(s)), digest(trimLeft(s, 'ab')), digest(basename(s)), digest(left(s, n % 80)), digest(leftPad(w, n % 90, '*')), digest(overlay(s, w, 3)), digest(isValidUTF8(left(u, 9))) FROM t;
--> 17908835249919238099	7072982760683896113	16683704432965097145	7535584648282601239	16479843862533218700	16666124627013523393	8168538017252584573
SELECT digest(encodeXMLComponent(s)), countIf(decodeXMLComponent(encodeXMLComponent(s)) = s), digest(visibleWidth(s)) FROM t;
--> 18387378411030490262	600	17714439587770978584
SELECT digest(editDistance(s, w)), digest(editDistanceUTF8(concat(u, 'x'), concat(w, 'é'))), digest(damerauLevenshteinDistance(left(s, 9), w)), digest(stringJaccardIndex(s, w)), digest(stringJaccardIndexUTF8(u, w)), digest(stringBytesUniq(u)) FROM t;
--> 8802467601201152271	13234888656742158398	4293574605335701410	2947333688444921710	7091981405189904521	2298043336071961800
SELECT ngramDistance('millrace mill', 'mill mill'), ngramSearch('millrace', 'mill mill'), ngramDistanceUTF8('größe größe', 'größer');
--> 0.625	0.16666669	0.53846157
SELECT digest(IPv6NumToString(reinterpretAsFixedString(toUInt128(intHash64(n) * (n % 2)) * 0 + bitShiftLeft(toUInt128(n), n % 118) + bitShiftLeft(toUInt128(1), 127)))), digest(IPv4NumToString(intHash32(n))) FROM t;
--> 8830742392940762684	10031193757715608570
SELECT arrayMap(x -> toString(toIPv6(x)), ['::', '::1', '1::', '::ffff:1.2.3.4', '::1.2.3.4', '1:0:0:2:0:0:0:3', '1:0:0:2:0:0:3:4', '1:0:2:3:4:5:6:7', '0:2:3:4:5:6:7:0']);
--> ['::','::1','1::','::ffff:1.2.3.4','::1.2.3.4','1:0:0:2::3','1::2:0:0:3:4','1:0:2:3:4:5:6:7','0:2:3:4:5:6:7:0']
SELECT countIf(toUUID(upper(toString(reinterpretAsUUID(sipHash128(n))))) = reinterpretAsUUID(sipHash128(n))), digest(reinterpretAsUUID(sipHash128(n))) FROM t;
--> 600	5809649030228486805
SELECT digest(s LIKE 'ab%'), digest(s NOT LIKE '%b '), digest(u ILIKE '%É'), digest(s LIKE '%'), digest(s LIKE 'a%b'), digest(s LIKE '_a%') FROM t;
--> 6825320611619298911	6692240819795001386	11480568282467725739	8980796926290028565	12615567862936460897	12219946067221291532
-- Needles that vary, that are common, and that are too long for probes.
SELECT digest(countSubstrings(s, w)), digest(replaceAll(s, w, '#')), digest(position(s, 'a')), digest(countSubstrings(s, 'b', 1 + n % 9)), digest(positionCaseInsensitiveUTF8(u, upperUTF8(rightUTF8(u, 2)))) FROM t;
--> 11192198545351879270	15325937494345657996	16941167754584253267	952306785406929328	3874126502664516626
SELECT digest(position(w || repeat(s, 12), repeat(s, 10))), digest(positionCaseInsensitive(w || repeat(s, 12), repeat(upper(s), 10))), digest(positionCaseInsensitiveUTF8(w || repeat(u, 12), repeat(upperUTF8(u), 10))) FROM t;
--> 15722561576385763891	15722561576385763891	2217338681494315160
SELECT digest(match(s, '(?i)aB+1')), digest(countMatchesCaseInsensitive(s, 'b[^a]')), digest(match(s, ['^a', 'b$', '1+&'][1 + n % 3])), digest(arraySort(multiMatchAllIndices(s, ['^a', '1+&']))) FROM t;
--> 9063934772339489703	2520059011969445432	10462149991424869494	6056026527894954862
SELECT digest(hasAnyTokens(s, 'ab B')), digest(hasAllTokens(s, ['a', 'b'])), digest(reverseUTF8(u)), digest(lengthUTF8(u)), digest(basename(s)) FROM t;
--> 10387882234226376433	5387930517913844483	3972440762273192746	17714439587770978584	16683704432965097145
SELECT digest(editDistance(s, reverse(s))), digest(damerauLevenshteinDistance(s, replaceAll(s, 'ab', 'ba'))), digest(stringJaccardIndexUTF8(u, w)), digest(byteHammingDistance(s, reverse(s))) FROM t;
--> 16792548080948423488	6124908011900985074	7091981405189904521	15073010038292999642
-- differs: a long needle takes linear time here
SELECT position(repeat('a', 1000000), repeat('a', 200000) || 'b' || repeat('a', 300000)), positionCaseInsensitive(repeat('a', 1000000), repeat('A', 200000) || 'b' || repeat('a', 300000));
--> 0	0
-- differs: a stated limit
SELECT 'a' LIKE repeat('%', 70000);
--> error CANNOT_COMPILE_REGEXP

SELECT groupArray(length(toStringCutToZero(concat(repeat('a', number * 8), if(number % 4 = 0, '', '\0b'))))) FROM numbers(7);
--> [0,8,16,24,32,40,48]
SELECT normalizeQuery(arrayJoin(['f(1, -2, x, 3)', '1, a123(2 3)', 'a123, `b c` 1,', '']));
--> f(?.., x, ?)
--> ?, a123(?..)
--> `?`, `?` ?,
-->
