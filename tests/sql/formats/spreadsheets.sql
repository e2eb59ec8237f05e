-- differs: a typographic minus, brackets and a minus at the end
SELECT sum(a), sum(b), sum(c) FROM format(CSV, 'a,b,c\n−1.5,(2.5),3.5-\n4,5,6\n');
--> 2.5	2.5	2.5
-- differs: the decimal point of one column says what a comma means in another
SELECT count FROM format(CSV, 'price,count\n0.25,"12,000"\n');
--> 12000
SELECT * FROM format(CSV, 'n,host,note\n1,192.168.100.200,(1)\n2,110.100.100.100,(2)\n');
--> 1	192.168.100.200	(1)
--> 2	110.100.100.100	(2)
-- Where only text has quotes, a comma in quotes is text.
SELECT * FROM format(CSV, '"n","list"\n1,"1,2"\n2,"3"\n');
--> 1	1,2
--> 2	3
-- differs: with no header, decimal commas are not taken for separators
SELECT * FROM format(CSV, 'bolt;1,5\nnut;2,25\n');
--> bolt	1.5
--> nut	2.25
-- differs: separators below the table are no rows, and those within it are
SELECT * FROM format(CSV, 'part,count\r\nbolt,4\r\n,\r\nnut,9\r\n,\r\n,\r\n');
--> bolt	4
--> \N	\N
--> nut	9
-- differs: a line that names groups of columns
SELECT sum(count) FROM format(CSV, 'Item,,Stock,\npart,kind,count,bay\nbolt,M4,4,A\n');
--> 4
-- differs: years as names
SELECT `2023` FROM format(CSV, 'town,2022,2023,2024\nUme,1.5,2.5,3\n');
--> 2.5
-- differs: a title above a table of text
SELECT city FROM format(CSV, '# Exported today\nname,city\nAnn,Oslo\nBo,Rome\n');
--> Oslo
--> Rome
-- differs: TSV with a spreadsheet's quotes
SELECT * FROM format(TSV, 'note\tcount\n"two\nlines"\t1\n"5"" disk"\t2\n');
--> two\nlines	1
--> 5" disk	2
SELECT * FROM format(TSV, 'note\tcount\n"quoted"\t1\n');
--> "quoted"	1
-- differs: TSV with Windows paths, a space after a name, and two kinds of line end
SELECT path FROM format(TSV, 'size\tpath \n1\tC:\\Users\\tom\\new\r\n');
--> C:\\Users\\tom\\new
SELECT * FROM format(TSV, '[\'a\', \'b\']\n[\'c\']');
--> ['a','b']
--> ['c']
-- differs: the mark at the end of an old Windows file
SELECT * FROM format(CSV, 'a,b\r\n1,2\r\n\x1A');
--> 1	2
-- A Tuple's fields may have one name or one each.
SELECT * FROM format(CSVWithNames, 'size Tuple(w UInt8, h UInt8), n UInt8', 'n,size\n3,1,2\n');
--> (1,2)	3
-- differs: ClickHouse writes such a header, but reads the Tuple under it as zeros
SELECT * FROM format(CSVWithNames, 'size Tuple(w UInt8, h UInt8), n UInt8', 'size.h,size.w,n\n2,1,3\n');
--> (1,2)	3
