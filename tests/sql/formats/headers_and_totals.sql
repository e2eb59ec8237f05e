-- differs: a value that is missing does not make its row a header
SELECT * FROM format(CSV, 'Ann,n/a\nBo,12\n');
--> Ann	n/a
--> Bo	12
-- differs: likewise
SELECT count() FROM format(CustomSeparated, 'Ann\tunknown\nBo\t12\n');
--> 2
SELECT count() FROM format(CSV, 'Ann,\nBo,12\nCy,13\n');
--> 3
SELECT count() FROM format(CSV, ',Oslo\n7,Rome\n2,Bern\n');
--> 3
SELECT sum(NA), sum(EU) FROM format(CSV, 'part,NA,EU\nbolt,4,5\n');
--> 4	5
SELECT sum(missing) FROM format(CSV, 'field,missing\nage,3\ntown,4\n');
--> 7
-- differs: a data frame's row numbers have no name
SELECT city FROM format(CSV, ',city\n0,Rome\n1,Bern\n');
--> Rome
--> Bern

-- differs: totals and units could be rows, so the user must say
SELECT sum(count) FROM format(CSV, 'part,count\nbolt,4\nnut,9\nTotal,13\n');
--> error INCORRECT_DATA
-- differs: likewise
SELECT sum(count) FROM format(CSV, 'part String, count UInt8', 'part,count\nSum:,13\nbolt,4\nnut,9\n');
--> error INCORRECT_DATA
-- differs: likewise
SELECT count() FROM format(TSV, 'time\tspeed\ns\tm/s\n1\t2.5\n2\t3\n');
--> error INCORRECT_DATA
-- These are rows: the number is no sum, other rows have the label, the input is as declared, or a word is no unit.
SELECT count() FROM format(CSV, 'firm,wells\nShell,4\nEni,9\nTotal,7\n');
--> 3
SELECT count() FROM format(CSV, 'kind,count\nTotal,1\nnut,1\nTotal,2\n');
--> 3
SELECT count() FROM format(CSVWithNames, 'part String, count UInt8', 'part,count\nbolt,4\nnut,9\nTotal,13\n');
--> 3
SELECT count() FROM format(CSVWithNames, 'key,value\nhost,in\nport,80\ntries,3\n');
--> 3
SELECT count() FROM format(TSVWithNames, 'a\tb\n[true]\t[NULL]\n[false]\t[1]\n');
--> 2
-- A missing number is no unit, even beside a word that could be one.
SELECT count() FROM format(CSVWithNames, 'currency,rate\nUSD,-\nEUR,1.1\nGBP,1.3\n');
--> 3
SELECT count() FROM format(CSVWithNames, 'size,stock\nM,(none)\nL,3\nS,4\n');
--> 3

-- differs: the setting is Millrace's own
SELECT count() FROM format(CSV, 'part,count\nbolt,4\nnut,9\nTotal,13\n') SETTINGS input_format_totals_and_units = 'keep';
--> 3
-- differs: likewise
SELECT year + 1, mass * 2 FROM format(CSV, 'year;mass\r\n;[kg]\r\n2023;1,5\r\n2024;2\r\n;\r\nTotal;3,5\r\n;\r\n')
SETTINGS input_format_totals_and_units = 'skip';
--> 2024	3
--> 2025	4
-- differs: a line inside quotes is no line
SELECT count(), sum(n) FROM format(CSV, 'n,note\n' || repeat('1,"a\nTotal,5\n"\n', 60000) || 'Total,60000\n')
SETTINGS input_format_totals_and_units = 'skip';
--> 60000	60000
-- differs: a row that has the look of totals is held back only until another follows
SELECT count() FROM format(CSV, 'firm,n\n' || repeat('Eni,1\n', 20000) || repeat('Total,1\n', 90000) || 'Eni,1\n')
SETTINGS input_format_totals_and_units = 'skip';
--> 110001
