CREATE TABLE texts (s String) ENGINE = Memory;
INSERT INTO texts VALUES (''), ('Größe'), ('  a,b,,c '), ('a text of more than thirty-two bytes, in all');

SELECT length(s), lengthUTF8(s), empty(s), upper(s), upperUTF8(s), lowerUTF8(s), reverseUTF8(s), initcap(s), trimBoth(s), trimLeft(s, 'a ') FROM texts;
--> 0	0	1							
--> 7	5	0	GRößE	GRÖSSE	größe	eßörG	GrößE	Größe	Größe
--> 9	9	0	  A,B,,C 	  A,B,,C 	  a,b,,c 	 c,,b,a  	  A,B,,C 	a,b,,c	,b,,c 
--> 44	44	0	A TEXT OF MORE THAN THIRTY-TWO BYTES, IN ALL	A TEXT OF MORE THAN THIRTY-TWO BYTES, IN ALL	a text of more than thirty-two bytes, in all	lla ni ,setyb owt-ytriht naht erom fo txet a	A Text Of More Than Thirty-Two Bytes, In All	a text of more than thirty-two bytes, in all	text of more than thirty-two bytes, in all
SELECT concat('<', s, '|', length(s), toFixedString('>', 2)), concatWithSeparator('-', s, 1), format('{0} {{ {0} }}', s), concat(s, nullIf(s, '')) FROM texts;
--> <|0>\0	-1	 {  }	\N
--> <Größe|7>\0	Größe-1	Größe { Größe }	GrößeGröße
--> <  a,b,,c |9>\0	  a,b,,c -1	  a,b,,c  {   a,b,,c  }	  a,b,,c   a,b,,c 
--> <a text of more than thirty-two bytes, in all|44>\0	a text of more than thirty-two bytes, in all-1	a text of more than thirty-two bytes, in all { a text of more than thirty-two bytes, in all }	a text of more than thirty-two bytes, in alla text of more than thirty-two bytes, in all
SELECT substring('abcde', p), substring('abcde', p, 3), substring('abcde', p, -1), substringUTF8('äbcdé', p), left('abcde', p), rightUTF8('äbcdé', p), overlay('abcde', 'XY', p) FROM (SELECT arrayJoin([-7, -2, 0, 2, 7]) AS p);
--> abcde	a	abcd	äbcdé			XYcde
--> de	de	d	dé	abc	cdé	abcXY
--> 						abcdeXY
--> bcde	bcd	bcd	bcdé	ab	dé	aXYde
--> 				abcde	äbcdé	abcdeXY
SELECT leftPadUTF8(s, 7, 'xé'), rightPad(s, 2), repeat(s, 2), replaceAll(s, ',', '--'), replaceOne(s, 'a', ''), translateUTF8(s, 'ö,', 'o'), substringIndex(s, ',', -2) FROM texts;
--> xéxéxéx	  					
--> xéGröße	Gr	GrößeGröße	Größe	Größe	Große	Größe
-->   a,b,,	  	  a,b,,c   a,b,,c 	  a--b----c 	  ,b,,c 	  abc 	,c 
--> a text 	a 	a text of more than thirty-two bytes, in alla text of more than thirty-two bytes, in all	a text of more than thirty-two bytes-- in all	 text of more than thirty-two bytes, in all	a text of more than thirty-two bytes in all	a text of more than thirty-two bytes, in all
SELECT repeat('abc', 1000000000);
--> error TOO_LARGE_STRING_SIZE
SELECT splitByChar(',', s), splitByChar(',', s, 2), splitByString(',,', s), splitByRegexp('[ ,]+', s), splitByWhitespace(s, 2), tokens(s), arrayStringConcat(alphaTokens(s), '+') FROM texts;
--> ['']	['']	['']	['']	[]	[]	
--> ['Größe']	['Größe']	['Größe']	['Größe']	['Größe']	['Größe']	Gr+e
--> ['  a','b','','c ']	['  a','b']	['  a,b','c ']	['','a','b','c','']	['a,b,,c']	['a','b','c']	a+b+c
--> ['a text of more than thirty-two bytes',' in all']	['a text of more than thirty-two bytes',' in all']	['a text of more than thirty-two bytes, in all']	['a','text','of','more','than','thirty-two','bytes','in','all']	['a','text']	['a','text','of','more','than','thirty','two','bytes','in','all']	a+text+of+more+than+thirty+two+bytes+in+all
SELECT splitByChar(',', 'a,b,c', 2) SETTINGS splitby_max_substrings_includes_remaining_string = 1;
--> ['a','b,c']
SELECT ngrams('größe', 4), splitByString('', 'ab'), tokens('a;b,,c', 'splitByString', [',', ';']), arrayStringConcat([1, NULL, 3], '-'), hasAllTokens('a b c', ['c', 'a']);
--> ['größ','röße']	['a','b']	['a','b','c']	1-3	1
SELECT lowerUTF8('ΟΔΟΣ'), toValidUTF8('\xC3a\xFF'), soundex('Tymczak'), decodeXMLComponent(encodeXMLComponent('<a & "b">')), length(normalizeUTF8NFKD('ﬁé'));
--> οδος	�a�	T522	<a & "b">	5
SELECT editDistance(s, 'Grosse'), editDistanceUTF8(s, 'Grosse'), round(jaroWinklerSimilarity('Grosse', concat(s, 'x')), 4), round(stringJaccardIndex(s, 'abc'), 4), ngramSearch(s, 'than') FROM texts;
--> 6	6	0	0	0
--> 4	3	0.625	0	0
--> 9	9	0	0.6	0
--> 41	41	0.4111	0.1	1
SELECT decodeHTMLComponent('&euro;&nvlt;&#x41;&none;&'), extractTextFromHTML(' <p>a  <b>b</b></p><!-- > --><script>1<2</script>c'), extractKeyValuePairs('a:1, b:"x y";c:, d e:f:g');
--> €<⃒A&none;&	a b c	{'a':'1','b':'x y','c':'','e':'f:g'}
SELECT sum(length(words)), sum(length(arrayStringConcat(words))) FROM (SELECT splitByChar('1', toString(number)) AS words FROM numbers(20000));
--> 38000	70890
-- A half rounds away from zero.
SELECT toDecimalString(2.5, 0), toDecimalString(0.125, 2), toDecimalString(-0.001, 1), toDecimalString(0.9996, 3), toDecimalString(1e-300, 18), formatReadableQuantity(0.125);
--> 3	0.13	-0.0	1.000	0.000000000000000000	0.13
SELECT printf('a%sb%5dc%.1f%d', materialize('x'), 42, 2.25, -1), printf('%d%% of %s', 5, 'all'), bar(3, 0, 16, 2);
--> axb   42c2.2-1	5% of all	▍

SELECT n, length(normalizeUTF8NFKD(repeat('ﷺ', n))), normalizeUTF8NFC(normalizeUTF8NFD(repeat('é', n))) = repeat('é', n) FROM (SELECT arrayJoin([1, 3, 4, 31, 32, 33, 100]) AS n);
--> 1	33	1
--> 3	99	1
--> 4	132	1
--> 31	1023	1
--> 32	1056	1
--> 33	1089	1
--> 100	3300	1
