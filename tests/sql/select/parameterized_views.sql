CREATE VIEW multiples AS SELECT number * {factor:UInt8} AS n FROM numbers({count:UInt8}) WHERE n NOT IN {skip:Array(UInt8)};
SELECT * FROM multiples(factor = 2 + 1, count = 3, skip = [3]);
--> 0
--> 6
CREATE VIEW doubles AS SELECT * FROM multiples(factor = 2, count = {count:UInt8}, skip = []);
WITH 2 AS two SELECT sum(n) FROM default.doubles(count = two);
--> 2
SELECT * FROM multiples(factor = 1);
--> error UNKNOWN_QUERY_PARAMETER
