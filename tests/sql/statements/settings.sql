SELECT number FROM system.numbers GROUP BY number SETTINGS max_rows_to_group_by = 10;
--> error TOO_MANY_ROWS
SELECT count() FROM (SELECT number % 10 AS k FROM numbers(99) GROUP BY k) SETTINGS max_rows_to_group_by = 10;
--> 10

-- A setting lasts for the session after SET, and for one statement after SETTINGS.
SET max_threads = 3;
SELECT value, changed FROM system.settings WHERE name = 'max_threads';
--> 3	1
SELECT value FROM system.settings WHERE name = 'max_threads' SETTINGS max_threads = 5;
--> 5
SELECT value FROM system.settings WHERE name = 'max_threads';
--> 3
SET join_use_nulls = true, max_memory_usage = '2Gi';
SELECT name, value FROM system.settings WHERE name IN ('join_use_nulls', 'max_memory_usage') ORDER BY name;
--> join_use_nulls	1
--> max_memory_usage	2147483648
SET join_use_nulls = DEFAULT;
SELECT value FROM system.settings WHERE name = 'join_use_nulls';
--> 0

-- One that only tunes ClickHouse is accepted, under an alias too.
SET compile_expressions = 0, enable_analyzer = 1;
SET max_thread = 1;
--> error UNKNOWN_SETTING
SET max_block_size = 0;
--> error BAD_ARGUMENTS
-- differs: a setting that would change results and is not built is refused
SET any_join_distinct_right_table_keys = 1;
--> error NOT_IMPLEMENTED
SET any_join_distinct_right_table_keys = 0;

SELECT count() FROM system.numbers SETTINGS max_execution_time = 0.05;
--> error TIMEOUT_EXCEEDED
SELECT length(groupArray(number)) FROM numbers(10000000) SETTINGS max_memory_usage = 1000000;
--> error MEMORY_LIMIT_EXCEEDED

SET readonly = 1;
CREATE TABLE t (n UInt8) ENGINE = Memory;
--> error READONLY
SET readonly = 0;
--> error READONLY
SELECT 1;
--> 1
