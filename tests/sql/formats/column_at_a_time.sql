-- Numbers at each change in their count of digits, and floats on both sides of the short path.
SELECT arrayJoin([0, 9, 10, 999, 1000, 99999999, 100000000, 10000000000000000, 9223372036854775807]::Array(Int64)) AS n, -n - 1;
--> 0	-1
--> 9	-10
--> 10	-11
--> 999	-1000
--> 1000	-1001
--> 99999999	-100000000
--> 100000000	-100000001
--> 10000000000000000	-10000000000000001
--> 9223372036854775807	-9223372036854775808
SELECT [0.000001, 0.0000001, -0.1234567, 999999999.999999, 1000000000.000001, 1e15, 1e21, -0., 0.1 + 0.2, -2.2250738585072014e-308];
--> [0.000001,1e-7,-0.1234567,999999999.999999,1000000000.000001,1000000000000000,1e21,-0,0.30000000000000004,-2.2250738585072014e-308]
SELECT CAST(arrayJoin(['-0.05', '0', '1234567890.12345678']), 'Decimal(18, 8)') AS d, toString(d);
--> -0.05	-0.05
--> 0	0
--> 1234567890.12345678	1234567890.12345678
SELECT toDateTime64(arrayJoin(['1969-12-31 23:59:59.5', '2024-01-31 10:00:00', '2024-01-31 10:00:00.0001']), 7, 'UTC')
SETTINGS date_time_64_output_format_cut_trailing_zeros_align_to_groups_of_thousands = 1;
--> 1969-12-31 23:59:59.500
--> 2024-01-31 10:00:00
--> 2024-01-31 10:00:00.000100
SELECT nullIf(toDate(number), toDate(1)), arrayMap(x -> nullIf(repeat('ab', x * 20), ''), range(number)) FROM numbers(3) FORMAT CSV;
--> "1970-01-01","[]"
--> \N,"[NULL]"
--> "1970-01-03","[NULL,'abababababababababababababababababababab']"
