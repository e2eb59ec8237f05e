CREATE TABLE documents (j String) ENGINE = Memory;
INSERT INTO documents VALUES ('{"a": 1, "b": [1.5, "2", null], "c": {"d": "x\\ny", "e": true}}'), ('{"a": "7", "b": {}, "c": null}'), ('{"a": -1.9}'), ('[1, 2]'), ('{"a": 1');
SELECT isValidJSON(j), JSONHas(j, 'c'), JSONLength(j), JSONType(j, 'b'), JSONKey(j, -1), JSONArrayLength(j) FROM documents;
--> 1	1	3	Array	c	\N
--> 1	1	3	Object	c	\N
--> 1	0	1	Null	a	\N
--> 1	0	2	Null		2
--> 0	0	0	Null		\N
SELECT JSONExtractString(j, 'c', 'd'), JSONExtractRaw(j, 'c'), JSONExtractInt(j, 'a'), JSONExtractUInt(j, 'a'), JSONExtractFloat(j, 'b', 1), JSONExtractBool(j, 'c', 'e'), JSONExtractIntCaseInsensitive(j, 'A') FROM documents;
--> x\ny	{"d":"x\\ny","e":true}	1	1	1.5	1	1
--> 	null	7	7	0	0	7
--> 		-1	0	0	0	-1
--> 		0	0	0	0	0
--> 		0	0	0	0	0
SELECT JSONExtractKeys(j), JSONExtractArrayRaw(j, 'b'), JSONExtractKeysAndValues(j, 'Int8'), JSONExtractKeysAndValuesRaw(j, 'c') FROM documents;
--> ['a','b','c']	['1.5','"2"','null']	[('a',1)]	[('d','"x\\ny"'),('e','true')]
--> ['a','b','c']	[]	[('a',7)]	[]
--> ['a']	[]	[('a',-1)]	[]
--> []	[]	[]	[]
--> []	[]	[]	[]
SELECT JSONExtract(j, 'b', 'Array(Nullable(Float64))'), JSONExtract(j, 'Tuple(c Tuple(e Bool), a Nullable(UInt8))'), JSONExtract(j, 'c', 'Map(String, String)') FROM documents;
--> [1.5,2,NULL]	((true),1)	{'d':'x\ny','e':'true'}
--> []	((false),7)	{}
--> []	((false),NULL)	{}
--> []	((false),2)	{}
--> []	((false),NULL)	{}
SELECT JSONExtract('300', 'Nullable(UInt8)'), JSONExtract('19.99', 'Decimal(9, 2)'), JSONExtract('"2024-01-31"', 'Date'), JSONExtractInt('[4, 5]', number) FROM numbers(3);
--> \N	19.99	2024-01-31	0
--> \N	19.99	2024-01-31	4
--> \N	19.99	2024-01-31	5
SELECT JSON_VALUE(j, '$.c["d"]'), JSON_QUERY(j, '$.b[0, 1 to 3]'), JSON_EXISTS(j, '$[*]') FROM documents;
--> x\ny	[1.5, "2", null]	0
--> 		0
--> 		0
--> 		1
--> 		0
SELECT JSON_VALUE('{}', 'a.b');
--> error BAD_ARGUMENTS

SELECT simpleJSONExtractString(j, 's'), simpleJSONExtractRaw(j, 'r'), simpleJSONHas(j, 'n'), visitParamExtractInt(j, 'n') FROM values('j String', '{"o":{"n":"-5x"},"s":"\\u00e9","r":[{"a":"]"},2]}', '"s":"open');
--> é	[{"a":"]"},2]	1	-5
--> 		0	0
SELECT toJSONString((1, 'a/b', [NULL, 0.5], map(1, toDate('2024-01-31'))));
--> [1,"a\\/b",[null,0.5],{"1":"2024-01-31"}]

-- Rows that are only valid when joined stay invalid.
SELECT groupArray(isValidJSON(j)), groupArray(JSONLength(j)) FROM values('j String', '[]', '{"a":[{}', '{}]}', '{},"b":{}', '', '[1]');
--> [1,0,0,0,0,1]	[0,0,0,0,0,1]
SELECT groupArray(isValidJSON(j)), groupArray(JSONExtractInt(j, 1)) FROM values('j String', '[1]', '', '[2],"b":[3]');
--> [1,0,0]	[1,0,0]
SELECT groupArray(isValidJSON(j)), groupArray(JSONExtractInt(j, 1)) FROM values('j String', '', '[1]', '', ' {"a":2} ');
--> [0,1,0,1]	[0,1,0,2]
SELECT JSONExtract('[0,1,2]', 'Array(Bool)'), JSONExtract('[127,128,-128,-129]', 'Array(Nullable(Int8))'), JSONExtract('[255,256,-1]', 'Array(Nullable(UInt8))'), JSONExtractFloat('[3]', 1);
--> [false,true,true]	[127,NULL,-128,NULL]	[255,NULL,NULL]	3
-- differs: the parser's memory counts against the query's limit
SELECT isValidJSON(materialize(repeat('1', 5000000))) SETTINGS max_memory_usage = 40000000;
--> error MEMORY_LIMIT_EXCEEDED
SELECT JSONExtract('[255,256,-1,2.5,"2","256",0.5]', 'Array(Nullable(Bool))');
--> [true,NULL,NULL,true,true,NULL,false]
-- Chunks with a bad row, first or later, between chunks with none.
SELECT sum(isValidJSON(j)), sum(JSONExtractInt(j, 'a')) FROM (SELECT concat('{"a":', toString(number), if(number % 185 = 0, '', '}')) AS j FROM numbers(1000)) SETTINGS max_block_size = 10;
--> 994	496725
