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

-- Beyond the sample, nothing is dropped from a value
-- differs: a time of day
SELECT max(c1) FROM format(CSV, '2024-01-01\n2024-01-02\n2024-01-03 10:00:00\n');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
-- differs: a fraction of a second
SELECT max(a) FROM format(JSONEachRow, '{"a":"2024-01-01 10:00:00"} {"a":"2024-01-01 10:00:00"} {"a":"2024-01-01 10:00:00.5"}');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
-- differs: digits
SELECT max(c1) FROM format(TSV, '0.5\n1.5\n12345678901234567891\n');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
-- differs: zeros in front, in an array
SELECT max(c1) FROM format(TSV, '[1]\n[2]\n[03]\n');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
-- differs: an order of day and month other than the sample's
SELECT max(c1) FROM format(CSV, '31/01/2024\n01/02/2024\n02/13/2024\n');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
SET input_format_max_rows_to_read_for_schema_inference = 25000;
SELECT c1 FROM format(CSV, '007\n') SETTINGS schema_inference_hints = 'c1 UInt8';
--> 7

-- Dates
SELECT a, b, c, toTypeName(c) FROM format(JSONEachRow, '{"a": "2024/1/31", "b": "Wed, 31 Jan 2024 10:00:00 +0100", "c": "2024:01:31 10:00:00.5"}');
--> 2024-01-31	2024-01-31 09:00:00	2024-01-31 10:00:00.500000000	Nullable(DateTime64(9))
-- differs: what may be something else stays text
SELECT * FROM format(JSONEachRow, '{"a": "2024.1.2", "b": "Jan 2024", "c": "20240131", "d": "1/2/24", "e": "2024-01-31 10"}');
--> 2024.1.2	Jan 2024	20240131	1/2/24	2024-01-31 10
-- differs: one date shows the order of all
SELECT * FROM format(JSONEachRow, '{"a": "1/2/2024", "b": ["3/4/2024"]} {"a": "1/31/2024"}');
--> 2024-01-02	['2024-03-04']
--> 2024-01-31	[]
-- differs: without that, the order is not guessed
SELECT * FROM format(JSONEachRow, 'a DateTime', '{"a": "1/2/2024 10:00"}');
--> error CANNOT_PARSE_DATETIME
SELECT * FROM format(TSV, '01/02/2024 10:00:00') SETTINGS date_time_input_format = 'best_effort_us';
--> 2024-01-02 10:00:00
SELECT * FROM format(TSV, '2024-01-31T10:00:00Z') SETTINGS date_time_input_format = 'basic';
--> 2024-01-31T10:00:00Z

-- Settings
DESCRIBE format(CSV, '1,\\N,1e5\n2,3,2\n') SETTINGS schema_inference_make_columns_nullable = 'auto', column_names_for_schema_inference = 'a, b, c', input_format_try_infer_exponent_floats = 1;
--> a	Int64					
--> b	Nullable(Int64)					
--> c	Float64					
DESCRIBE format(CSV, '"1","true"') SETTINGS input_format_csv_try_infer_numbers_from_strings = 1;
--> c1	Nullable(Int64)					
--> c2	Nullable(String)					
DESCRIBE format(JSONEachRow, '{"a": {"b": 1}}') SETTINGS input_format_json_try_infer_named_tuples_from_objects = 0;
--> a	Nullable(String)					
DESCRIBE format(TSV, '1\t2024-01-31') SETTINGS input_format_tsv_use_best_effort_in_schema_inference = 0;
--> c1	Nullable(String)					
--> c2	Nullable(String)					
SELECT * FROM format(CSV, 'a Nullable(Int8), b Nullable(String)', ',') SETTINGS input_format_csv_empty_as_default = 0;
--> 0	
SELECT * FROM format(TSV, 'a Nullable(Int8), b Nullable(String)', '\t') SETTINGS input_format_tsv_empty_as_default = 1;
--> \N	\N
SELECT * FROM format(CSV, 'a Int8, b Date', 'x,y\n1,2024-01-31') SETTINGS input_format_csv_use_default_on_bad_values = 1;
--> 0	1970-01-01
--> 1	2024-01-31
SELECT * FROM format(CSV, 'a Nullable(Int16)', '-999\n5') SETTINGS format_csv_null_representation = '-999';
--> \N
--> 5

-- differs: the columns of a text are limited
SELECT count() FROM format(CSV, repeat('1,', 100001));
--> error TOO_MANY_COLUMNS
-- differs: likewise
SELECT count() FROM format(JSONCompactEachRow, '[1]\n[' || repeat('1,', 100001) || '1]');
--> error TOO_MANY_COLUMNS
