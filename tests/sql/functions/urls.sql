CREATE TABLE links (u String) ENGINE = Memory;
INSERT INTO links VALUES ('https://www.shop.example.co.uk:8443/a/b?x=1&y=2#top'), ('//www.example.org/p'), ('example.org?x=3'), ('http://me@example.org#y=4'), ('/local?z&x=5'), ('http://10.0.0.1/'), ('http://localhost/'), ('');
SELECT protocol(u), domain(u), domainWithoutWWW(u), topLevelDomain(u), firstSignificantSubdomain(u), cutToFirstSignificantSubdomain(u), port(u, 80::UInt16), '.' FROM links;
--> https	www.shop.example.co.uk	shop.example.co.uk	uk	example	example.co.uk	8443	.
--> 	www.example.org	example.org	org	example	example.org	80	.
--> 	example.org	example.org	org	example	example.org	80	.
--> http	example.org	example.org	org	example	example.org	80	.
--> 						80	.
--> http	10.0.0.1	10.0.0.1		0	0.1	80	.
--> http						80	.
--> 						80	.
SELECT path(u), pathFull(u), queryString(u), fragment(u), queryStringAndFragment(u), '.' FROM links;
--> /a/b	/a/b?x=1&y=2#top	x=1&y=2	top	x=1&y=2#top	.
--> /p	/p				.
--> 		x=3		x=3	.
--> 			y=4	#y=4	.
--> /local	/local?z&x=5	z&x=5		z&x=5	.
--> /	/				.
--> /	/				.
--> 					.
SELECT cutWWW(u), cutQueryString(u), cutFragment(u), cutQueryStringAndFragment(u), cutURLParameter(u, ['x', 'y']), '.' FROM links;
--> https://shop.example.co.uk:8443/a/b?x=1&y=2#top	https://www.shop.example.co.uk:8443/a/b#top	https://www.shop.example.co.uk:8443/a/b?x=1&y=2	https://www.shop.example.co.uk:8443/a/b	https://www.shop.example.co.uk:8443/a/b?#top	.
--> //example.org/p	//www.example.org/p	//www.example.org/p	//www.example.org/p	//www.example.org/p	.
--> example.org?x=3	example.org	example.org?x=3	example.org	example.org?	.
--> http://me@example.org#y=4	http://me@example.org#y=4	http://me@example.org	http://me@example.org	http://me@example.org#	.
--> /local?z&x=5	/local	/local?z&x=5	/local	/local?z	.
--> http://10.0.0.1/	http://10.0.0.1/	http://10.0.0.1/	http://10.0.0.1/	http://10.0.0.1/	.
--> http://localhost/	http://localhost/	http://localhost/	http://localhost/	http://localhost/	.
--> 					.
SELECT extractURLParameter(u, 'x'), extractURLParameters(u), extractURLParameterNames(u), URLPathHierarchy(u), length(URLHierarchy(u)) FROM links;
--> 1	['x=1','y=2']	['x','y']	['/a/','/a/b?','/a/b?x=1&y=2#','/a/b?x=1&y=2#top']	5
--> 	[]	[]	[]	1
--> 3	['x=3']	['x']	[]	1
--> 	['y=4']	['y']	['#y=4']	2
--> 5	['z','x=5']	['z','x']	[]	1
--> 	[]	[]	[]	1
--> 	[]	[]	[]	1
--> 	[]	[]	[]	0
SELECT domain(u), domainRFC(u) FROM values('u String', 'http://me:secret@example.org/', 'http://[2001:db8::1]:80/');
--> 	example.org
--> 	2001:db8::1
SELECT netloc('svn+ssh://me:secret@example.org:22/a'), encodeURLComponent('é ~+'), decodeURLComponent('%C3%a9%2%'), decodeURLFormComponent('a+%2B');
--> me:secret@example.org:22	%C3%A9%20~%2B	é%2%	a +

SELECT extractURLParameter(u, 'a'), extractURLParameter(u, 'bb'), extractURLParameter(u, 'b'), extractURLParameter(u, 'd') FROM (SELECT toLowCardinality(arrayJoin(['/?a=1&bb=&c=3#d=4', '', '?b=2'])) AS u);
--> 1			4
--> 			
--> 		2	
-- ClickHouse needs a constant name.
SELECT extractURLParameter('/?a=1&bb=&c=3#d=4', arrayJoin(['a', 'c', 'd']));
--> 1
--> 3
--> 4
SELECT sum(length(extractURLParameter(concat('/?a=1&b=', repeat('x', 2000)), ['a', 'c'][number % 2 + 1]))) FROM numbers(6000) SETTINGS max_memory_usage = 5000000;
--> 3000
SELECT extractURLParameter(materialize('/?a=1'), CAST(NULL AS Nullable(String))), extractURLParameter(materialize('/?a=1'), toFixedString('a', 1)), extractURLParameter(materialize('/?a=1'), toNullable('a'));
--> \N	1	1
