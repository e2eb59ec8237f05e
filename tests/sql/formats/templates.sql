CREATE TABLE crates (id UInt8, label String, sizes Array(UInt8)) ENGINE = Memory;
INSERT INTO crates VALUES (1, 'a "b" <c>', [1, 2]), (2, 'tab\there', []);

-- Template
SELECT * FROM crates ORDER BY id FORMAT Template SETTINGS format_template_row_format = '$$${id:Raw}: ${1:JSON} ${label:XML} ${sizes:CSV}', format_template_resultset_format = 'Crates\n${data}\n${rows:Raw} in all\n';
--> Crates
--> $1: "a \"b\" <c>" a "b" &lt;c> "[1,2]"
--> $2: "tab\there" tab	here "[]"
--> 2 in all
SELECT id, count() AS n FROM crates GROUP BY id WITH TOTALS ORDER BY id LIMIT 1 SETTINGS extremes = 1, format_template_row_format = '${id:CSV}/${n:CSV}', format_template_resultset_format = '${data} ${totals} ${min} ${max}\n' FORMAT Template;
--> 1/1 0/2 1/1 1/1
SELECT id FROM crates FORMAT Template SETTINGS format_template_row_format = '${id}';
--> error INVALID_TEMPLATE_FORMAT
SELECT id FROM crates FORMAT Template SETTINGS format_template_row_format = '${id:CSV';
--> error INVALID_TEMPLATE_FORMAT
INSERT INTO FUNCTION file('row.txt', RawBLOB) SELECT '${id:CSV} is ${label:JSON}, ${:Raw}';
-- differs: ClickHouse looks for the file elsewhere
SELECT * FROM format(Template, '1 is "x", left out\n2 is "y\\n", this too') SETTINGS format_template_row = 'row.txt';
--> 1	x
--> 2	y\n
-- differs: a template in a setting serves for reading too, and a line break may end the last row
SELECT * FROM format(Template, 'id UInt8, sizes Array(UInt8), other UInt8', '<[1,2];7>\n<[];8>\n') SETTINGS format_template_row_format = '<${sizes:Quoted};${id:Escaped}>';
--> 7	[1,2]	0
--> 8	[]	0
-- differs: likewise
SELECT * FROM format(TemplateIgnoreSpaces, 'id UInt8, label String', ' [ 1 ;  "x]" , 2;"y"  ] 5 !') SETTINGS format_template_row_format = '${id:JSON};${label:CSV}', format_template_rows_between_delimiter = ',', format_template_resultset_format = '[${data}]${:JSON}!';
--> 1	x]
--> 2	y
-- differs: likewise
SELECT * FROM format(Template, 'id UInt8', '<1>\n(2)') SETTINGS format_template_row_format = '<${id:CSV}>';
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED

-- CustomSeparated
SELECT * FROM format(CustomSeparated, 'id\tlabel\n1\tx\\ty\n') FORMAT TSVWithNamesAndTypes;
--> id	label
--> Nullable(Int64)	Nullable(String)
--> 1	x\ty
SELECT * FROM format(CustomSeparated, 'id UInt8, label String', '1\tx\n\n\n') SETTINGS input_format_custom_skip_trailing_empty_lines = 1;
--> 1	x
SELECT * FROM format(CustomSeparatedIgnoreSpaces, 'id UInt8, label String', '  1  ;  "x"  \n') SETTINGS format_custom_escaping_rule = 'CSV', format_custom_field_delimiter = ';';
--> 1	x
SET format_custom_escaping_rule = 'JSON', format_custom_field_delimiter = '||', format_custom_row_before_delimiter = '<', format_custom_row_after_delimiter = '>', format_custom_row_between_delimiter = '\n', format_custom_result_before_delimiter = 'begin\n', format_custom_result_after_delimiter = '\nend\n';
SELECT * FROM crates ORDER BY id FORMAT CustomSeparatedWithNamesAndTypes;
--> begin
--> <"id"||"label"||"sizes">
--> <"UInt8"||"String"||"Array(UInt8)">
--> <1||"a \"b\" <c>"||[1,2]>
--> <2||"tab\there"||[]>
--> end
SELECT * FROM format(CustomSeparatedWithNames, 'id UInt8, label String', 'begin\n<"label"||"id">\n<"a||b>"||1>\n<null||2>\nend\n');
--> 1	a||b>
--> 2	
SELECT * FROM format(CustomSeparated, 'a UInt8, b UInt8', 'begin\n<1>\n<2||3||4>\nend\n') SETTINGS input_format_custom_allow_variable_number_of_columns = 1;
--> 1	0
--> 2	3
-- differs: the code names the cause
SELECT * FROM format(CustomSeparated, 'a UInt8', 'begin\n<1>\n<2>');
--> error CANNOT_PARSE_INPUT_ASSERTION_FAILED
