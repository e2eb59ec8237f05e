-- differs: ClickHouse runs programs only from its scripts directory, even without a server
SELECT sum(n) FROM executable('seq 100000', TSV, 'n UInt32');
--> 5000050000
SELECT * FROM executable('echo ''a  b'' $HOME; ls', LineAsString);
--> a  b $HOME; ls
SELECT * FROM executable('sort -rn', TSV, 'n UInt8, s String', (SELECT number, 'x' FROM numbers(2)));
--> 1	x
--> 0	x
SELECT * FROM executable('cat', JSONEachRow, (SELECT 5 AS n, [1] AS list));
--> 5	[1]
SELECT * FROM executable('yes', TSV, 's String') LIMIT 2;
--> y
--> y
SELECT count() FROM executable('true', TSV, 's String');
--> 0
SELECT count() FROM executable('false', TSV, 's String');
--> error CHILD_WAS_NOT_EXITED_NORMALLY
SELECT count() FROM executable('false', TSV, 's String', SETTINGS check_exit_code = 0);
--> 0
SELECT count() FROM executable('./absent', TSV, 's String');
--> error CANNOT_CREATE_CHILD_PROCESS
SELECT count() FROM executable('sleep 60', TSV, 's String', SETTINGS command_read_timeout = 50);
--> error TIMEOUT_EXCEEDED
SELECT count() FROM executable('sleep 60', TSV, 's String') SETTINGS max_execution_time = 0.1;
--> error TIMEOUT_EXCEEDED

CREATE TABLE counted (n UInt8) ENGINE = Executable('seq 3', TSV);
SELECT sum(n) FROM counted;
--> 6
INSERT INTO counted VALUES (1);
--> error NOT_IMPLEMENTED
