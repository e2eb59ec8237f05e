SET max_threads = 4;
-- differs: the processors are Millrace's own.
EXPLAIN PIPELINE SELECT number FROM numbers_mt(10000000) ORDER BY -number LIMIT 3;
-- differs: the processors are Millrace's own.
EXPLAIN PIPELINE header = 1 SELECT number FROM numbers_mt(10000000) ORDER BY number DESC;
-- differs: the processors are Millrace's own.
EXPLAIN PIPELINE graph = 1 SELECT number FROM numbers_mt(10000000) LIMIT 5000000;
