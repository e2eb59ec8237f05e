CREATE TABLE log (user UInt8, time UInt32, step UInt8) ENGINE = Memory;
INSERT INTO log VALUES (1, 30, 3), (1, 10, 1), (1, 20, 2), (2, 10, 1), (2, 10, 2), (2, 99, 3), (3, 1, 2), (3, 2, 3), (4, 1, 1), (4, 2, 2), (4, 3, 2), (4, 4, 3), (5, 1, 1), (5, 2, 9), (5, 3, 2), (6, 1, 1), (6, 50, 1), (6, 60, 2), (6, 61, 1), (6, 62, 2);
SELECT user, windowFunnel(20)(time, step = 1, step = 2, step = 3), windowFunnel(20, 'strict_increase')(time, step = 1, step = 2, step = 3), windowFunnel(20, 'strict_deduplication')(time, step = 1, step = 2, step = 3), windowFunnel(20, 'strict_order')(toUInt64(time), step = 1, step = 2, step = 3) FROM log GROUP BY user ORDER BY user;
--> 1	3	3	3	3
--> 2	2	1	2	2
--> 3	0	0	0	0
--> 4	3	3	2	3
--> 5	2	2	2	1
--> 6	2	2	2	2
SELECT user, sequenceMatch('(?1)(?2)(?3)')(time, step = 1, step = 2, step = 3), sequenceMatch('(?1).*(?3)')(time, step = 1, step = 2, step = 3), sequenceMatch('(?1)(?t>50)(?2)')(time, step = 1, step = 2), sequenceMatch('(?1)(?t<=2)(?2)')(time, step = 1, step = 2), sequenceCount('(?1)(?2)')(time, step = 1, step = 2), retention(step = 1, step = 2, step = 3) FROM log GROUP BY user ORDER BY user;
--> 1	1	1	0	0	1	[1,1,1]
--> 2	1	1	0	1	1	[1,1,1]
--> 3	0	0	0	0	0	[0,0,0]
--> 4	0	1	0	1	1	[1,1,1]
--> 5	0	0	0	1	1	[1,1,0]
--> 6	0	0	1	1	2	[1,1,0]
SELECT windowFunnel(1)(time, step = 1), sequenceMatch('')(time, step = 1, step = 2), sequenceCount('.*')(time, step = 1, step = 2) FROM log WHERE user = 9;
--> 0	1	0
SELECT windowFunnel(1, 'lax')(time, step = 1, step = 2) FROM log;
--> error BAD_ARGUMENTS
SELECT sequenceMatch('(?1)x')(time, step = 1, step = 2) FROM log;
--> error SYNTAX_ERROR
SELECT sequenceMatch('(?3)')(time, step = 1, step = 2) FROM log;
--> error BAD_ARGUMENTS
