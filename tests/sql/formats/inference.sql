DESCRIBE format(CSV, 'id,price,day,seen,sold,tags,note\n1,2.5,2024-01-31,2024-01-31 10:00:00,true,"[1,2]",x\n');
--> id	Nullable(Int64)					
--> price	Nullable(Float64)					
--> day	Nullable(Date)					
--> seen	Nullable(DateTime)					
--> sold	Nullable(Bool)					
--> tags	Array(Nullable(Int64))					
--> note	Nullable(String)					
DESCRIBE format(TSV, '1\t[(1,\'a\')]\t{\'k\':2}\t\\N\n18446744073709551615\t[]\t{}\t\\N\n');
--> c1	Nullable(UInt64)					
--> c2	Array(Tuple(Nullable(Int64), Nullable(String)))					
--> c3	Map(String, Nullable(Int64))					
--> c4	Nullable(String)					
SELECT toTypeName(a.x), toTypeName(b), toTypeName(c), * FROM format(JSONEachRow, '{"a":{"y":1,"x":[null,"s"]},"b":1}\n{"b":1.5,"c":"2024-01-31"}');
--> Array(Nullable(String))	Nullable(Float64)	Nullable(Date)	([NULL,'s'],1)	1	\N
--> Array(Nullable(String))	Nullable(Float64)	Nullable(Date)	([],NULL)	1.5	2024-01-31
SELECT toTypeName(n), n FROM format(CSV, 'n\nUInt8\n7\n');
--> UInt8	7
DESCRIBE format(CSV, 'a,b\n1,x\n') SETTINGS schema_inference_hints = 'a UInt8', schema_inference_make_columns_nullable = 0;
--> a	UInt8					
--> b	String					
SELECT * FROM format('{"detected":1}');
--> 1
SELECT * FROM format(Values, '(1, \'a),\', [NULL]), (2, NULL, [3])');
--> 1	a),	[NULL]
--> 2	\N	[3]
SELECT * FROM format(TSKV, 'b=1\ta=x\na=y\n');
--> 1	x
--> \N	y
SELECT * FROM format(Regexp, '3 of pears\n') SETTINGS format_regexp = '(\\d+) of (.*)';
--> 3	pears
SELECT * FROM format(LineAsString, 'one\n\nthree');
--> one
-->
--> three
SELECT * FROM format(JSONAsString, '[{"a": [1]}, {}]');
--> {"a": [1]}
--> {}

-- No value changes
-- differs: zeros in front, a plus sign and every digit are kept
SELECT * FROM format(CSV, 'code,phone,big,exact,id\n00420,+4930123,123456789012345678901,0.12345678901234567891,12e45\n');
--> 00420	+4930123	123456789012345678901	0.12345678901234567891	12e45
-- differs: an integer of over 64 bits stays one
SELECT n, toTypeName(n) FROM format(JSONEachRow, '{"n":123456789012345678901234}');
--> 123456789012345678901234	Nullable(Int128)
-- differs: a date before 1970 gets a type that holds it
SELECT day, toTypeName(day) FROM format(CSV, 'day\n1965-08-20\n');
--> 1965-08-20	Nullable(Date32)
SET input_format_max_rows_to_read_for_schema_inference = 2;
-- differs: a value past the sample is refused if it does not fit
SELECT sum(c1) FROM format(CSV, '1\n2\n10000000000000000000\n');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
-- differs: likewise for zeros in front
SELECT sum(c1) FROM format(CSV, '1\n2\n007\n');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT * FROM format(CSV, '');
--> error CANNOT_EXTRACT_TABLE_STRUCTURE
