CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n;
INSERT INTO t SELECT number FROM numbers(1000000) SETTINGS log_comment = 'load';
SELECT sum(n) FROM t WHERE n % 1000 = 1 SETTINGS log_comment = 'scan';
--> 499501000
SELECT sum(n) FROM t WHERE n % 1000 = 1 SETTINGS max_rows_to_read = 100000;
--> error TOO_MANY_ROWS
SELECT sum(n) FROM t WHERE n BETWEEN 5 AND 6 SETTINGS max_rows_to_read = 100000;
--> 11
SELECT (SELECT max(number) FROM numbers(11)) SETTINGS max_rows_to_read = 10;
--> error TOO_MANY_ROWS
SELECT 'unlogged' SETTINGS log_queries = 0;
--> unlogged
SELECT absent;
--> error UNKNOWN_IDENTIFIER
SELECT log_comment, type, read_rows, written_rows, user, event_date = toDate(event_time) FROM system.query_log WHERE log_comment != '';
--> load	QueryFinish	1000000	1000000	default	1
--> scan	QueryFinish	1000000	0	default	1
SELECT query_kind, result_rows, initial_user, normalized_query_hash = normalizedQueryHash(query) FROM system.query_log WHERE log_comment = 'scan';
--> Select	1	default	1
SELECT type, exception_code FROM system.query_log WHERE exception != '';
--> ExceptionWhileProcessing	158
--> ExceptionBeforeStart	158
--> ExceptionBeforeStart	47
SELECT count() FROM system.query_log WHERE query LIKE '%un' || 'logged%';
--> 0
SELECT user, current_database, is_cancelled, currentUser() FROM system.processes;
--> default	default	0	default
-- A statement never stops itself.
KILL QUERY WHERE 1 SYNC;
KILL QUERY WHERE absent;
--> error UNKNOWN_IDENTIFIER
