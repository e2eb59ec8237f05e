CREATE TABLE texts (s String) ENGINE = Memory;
INSERT INTO texts VALUES (''), ('mi'), ('ll'), ('mill'), ('old Mill race'), ('50%_off'), ('МЕЛЬНИЦА и мельник'), ('a\nb');

-- A match never spans two rows.
SELECT s, s LIKE '%mill%', s LIKE '%', s LIKE '', s LIKE 'm_%l', s LIKE '%l_r%e', s LIKE '%\%\_%', s NOT LIKE '%_и_', s LIKE 'a_b', s LIKE '%l%l' FROM texts;
--> 	0	1	1	0	0	0	1	0	0
--> mi	0	1	0	0	0	0	1	0	0
--> ll	0	1	0	0	0	0	1	0	1
--> mill	1	1	0	1	0	0	1	0	1
--> old Mill race	0	1	0	0	1	0	1	0	0
--> 50%_off	0	1	0	0	0	1	1	0	0
--> МЕЛЬНИЦА и мельник	0	1	0	0	0	0	0	0	0
--> a\nb	0	1	0	0	0	0	1	1	0
SELECT s, s ILIKE '%mill%', s ILIKE 'мельн%НИК', s ILIKE '%Ьниц%', 'mill' LIKE concat(s, '%') FROM texts;
--> 	0	0	0	1
--> mi	0	0	0	1
--> ll	0	0	0	0
--> mill	1	0	0	1
--> old Mill race	1	0	0	0
--> 50%_off	0	0	0	0
--> МЕЛЬНИЦА и мельник	0	1	1	0
--> a\nb	0	0	0	0
SELECT 'a' LIKE 'a\\';
--> error CANNOT_PARSE_ESCAPE_SEQUENCE
SELECT position(s, 'l'), position(s, 'l', 4), position(s, ''), positionUTF8(s, 'и'), positionCaseInsensitiveUTF8(s, 'ник'), position('mill', s), countSubstrings(s, 'l'), hasToken(s, 'Mill') FROM texts;
--> 0	0	1	0	0	1	0	0
--> 0	0	1	0	0	1	0	0
--> 1	0	1	0	0	3	2	0
--> 3	4	1	0	0	1	2	0
--> 2	7	1	0	0	0	3	1
--> 0	0	1	0	0	0	0	0
--> 0	0	1	10	16	0	0	0
--> 0	0	1	0	0	0	0	0
SELECT multiSearchAny(s, ['%', 'll']), multiSearchFirstPosition(s, ['ll', 'i']), multiSearchAllPositionsCaseInsensitive(s, ['M', concat(s, 'l')]), multiMatchAny(s, ['^m', 'e$']), hasSubsequence(s, 'ml'), startsWith(s, 'mi'), endsWith(s, 'll') FROM texts;
--> 0	0	[0,0]	0	0	0	0
--> 0	2	[1,0]	1	0	1	0
--> 1	1	[0,0]	0	0	0	1
--> 1	2	[1,0]	1	1	1	1
--> 1	6	[5,0]	1	0	0	0
--> 1	0	[0,0]	0	0	0	0
--> 0	0	[0,0]	0	0	0	0
--> 0	0	[0,0]	0	0	0	0

SELECT match(s, 'l{2}'), match(s, '^(mi|l)+$'), match(s, '(?i)mill'), match(s, 'a.b'), match('mill', s), extract(s, '(\\w+) '), extractAll(s, '[a-z]+'), countMatches(s, 'l*') FROM texts;
--> 0	0	0	0	1		[]	0
--> 0	1	0	0	1		['mi']	0
--> 1	1	0	0	1		['ll']	1
--> 1	1	1	0	1		['mill']	1
--> 1	0	1	0	0	old	['old','ill','race']	2
--> 0	0	0	0	0		['off']	0
--> 0	0	0	0	0		[]	0
--> 0	0	0	1	0		['a','b']	0
SELECT replaceRegexpAll(s, '^(?:old )?([^ ]+) .*$', '<\\1>'), replaceRegexpAll(s, '(l)|i', '[\\1\\0]'), replaceRegexpOne(s, '$', '!') FROM texts;
--> 		!
--> mi	m[i]	mi!
--> ll	[ll][ll]	ll!
--> mill	m[i][ll][ll]	mill!
--> <Mill>	o[ll]d M[i][ll][ll] race	old Mill race!
--> 50%_off	50%_off	50%_off!
--> <МЕЛЬНИЦА>	МЕЛЬНИЦА и мельник	МЕЛЬНИЦА и мельник!
--> a\nb	a\nb	a\nb!
SELECT extractGroups('k=1,j=2', '(.)=(.)'), extractAllGroupsHorizontal('k=1,j=2', '(.)=(.)'), regexpExtract('k=1', '(.)=(.)', 0), replaceRegexpAll('abc', 'b*', '-');
--> ['k','1']	[['k','j'],['1','2']]	k=1	-a--c-
-- Invalid UTF-8, and a pattern that would backtrack for ever, are left to RE2.
SELECT match('a\xFFb', '^a.*b$'), match(repeat('a', 100000), 'a*a*a*a*a*a*[bc]'), length(replaceRegexpAll(repeat('a', 10000), 'a*b|a', ''));
--> 0	0	0
SELECT match('a', '(');
--> error CANNOT_COMPILE_REGEXP
SELECT replaceRegexpAll('a', 'a', '\\1');
--> error BAD_ARGUMENTS
SELECT positionCaseInsensitiveUTF8(materialize('die STRAẞE'), 'straße'), materialize('STRAẞE') ILIKE '%aße', startsWithUTF8('é', '\xC3'), regexpPosition('a1b2', '[0-9]', 3, 1, 1);
--> 5	1	0	5
