CREATE TABLE l (k Nullable(Int32), a String) ENGINE = Memory;
CREATE TABLE r (k Nullable(Int32), b String) ENGINE = Memory;
INSERT INTO l VALUES (1, 'a'), (1, 'b'), (2, 'c'), (4, 'd'), (NULL, 'e');
INSERT INTO r VALUES (1, 'a'), (1, 'w'), (2, 'x'), (3, 'y'), (NULL, 'z');

SELECT a, b FROM l JOIN r ON l.k = r.k ORDER BY a, b;
--> a	a
--> a	w
--> b	a
--> b	w
--> c	x
SELECT a, b FROM l LEFT JOIN r ON l.k = r.k ORDER BY a, b;
--> a	a
--> a	w
--> b	a
--> b	w
--> c	x
--> d	
--> e	
SELECT a, b FROM l RIGHT JOIN r ON l.k = r.k ORDER BY a, b;
--> 	y
--> 	z
--> a	a
--> a	w
--> b	a
--> b	w
--> c	x
SELECT a, b FROM l FULL JOIN r ON l.k = r.k ORDER BY a, b SETTINGS join_use_nulls = 1;
--> a	a
--> a	w
--> b	a
--> b	w
--> c	x
--> d	\N
--> e	\N
--> \N	y
--> \N	z
SELECT a, b FROM l JOIN r ON l.k <=> r.k ORDER BY a, b;
--> a	a
--> a	w
--> b	a
--> b	w
--> c	x
--> e	z
SELECT a, b FROM l ANY INNER JOIN r ON l.k = r.k ORDER BY a, b;
--> a	a
--> c	x
SELECT a, b FROM l ANY LEFT JOIN r ON l.k = r.k ORDER BY a, b;
--> a	a
--> b	a
--> c	x
--> d	
--> e	
SELECT a, b FROM l ANY RIGHT JOIN r ON l.k = r.k ORDER BY a, b;
--> 	y
--> 	z
--> a	a
--> a	w
--> c	x
SELECT a FROM l SEMI LEFT JOIN r ON l.k = r.k ORDER BY a;
--> a
--> b
--> c
SELECT b FROM l SEMI RIGHT JOIN r ON l.k = r.k ORDER BY b;
--> a
--> w
--> x
SELECT a FROM l ANTI LEFT JOIN r ON l.k = r.k ORDER BY a;
--> d
--> e
SELECT b FROM l ANTI RIGHT JOIN r ON l.k = r.k ORDER BY b;
--> y
--> z
SELECT a FROM l ANY FULL JOIN r ON l.k = r.k;
--> error NOT_IMPLEMENTED

-- A condition besides the keys, also when a row's matches span several chunks.
SET max_block_size = 1;
SELECT a, b FROM l FULL JOIN r ON l.k = r.k AND a < b ORDER BY a, b;
--> 	a
--> 	y
--> 	z
--> a	w
--> b	w
--> c	x
--> d	
--> e	
SELECT a, b FROM l ANY LEFT JOIN r ON l.k = r.k AND a < b ORDER BY a, b;
--> a	w
--> b	w
--> c	x
--> d	
--> e	
SELECT a FROM l ANTI LEFT JOIN r ON l.k = r.k AND a >= b ORDER BY a;
--> c
--> d
--> e
SELECT b FROM l SEMI RIGHT JOIN r ON l.k = r.k AND a > b ORDER BY b;
--> a
SELECT a, b FROM l JOIN r ON l.k > r.k + 1 ORDER BY a, b;
--> d	a
--> d	w
--> d	x
SELECT count() FROM l, r;
--> 25

-- An empty side.
SELECT a, b FROM l LEFT JOIN (SELECT * FROM r WHERE b = 'none') AS e ON l.k = e.k ORDER BY a;
--> a	
--> b	
--> c	
--> d	
--> e	
SELECT a, b FROM (SELECT * FROM l WHERE a = 'none') AS e RIGHT JOIN r ON e.k = r.k ORDER BY b;
--> 	a
--> 	w
--> 	x
--> 	y
--> 	z
