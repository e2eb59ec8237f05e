-- Nothing here is read, so no connection is made.
CREATE TABLE keyed (n UInt8) ENGINE = S3('http://127.0.0.1/bucket/a.csv', 'id', 'hush', 'hush too', 'CSV');
CREATE TABLE named (n UInt8) ENGINE = S3('http://127.0.0.1/bucket/a.csv', access_key_id = 'id', secret_access_key = 'hush');
CREATE TABLE open (n UInt8) ENGINE = S3('http://127.0.0.1/bucket/a', 'CSV', 'gzip');
CREATE TABLE page (n UInt8) ENGINE = URL('http://me:hush@127.0.0.1/a?day=1&token=hush', 'CSV', headers('X-Pass' = 'hush'));
-- differs: parameters of a URL are hidden too
SELECT engine_full FROM system.tables WHERE database = currentDatabase() ORDER BY name FORMAT TSVRaw;
--> S3('http://127.0.0.1/bucket/a.csv', 'id', '[HIDDEN]', '[HIDDEN]', 'CSV')
--> S3('http://127.0.0.1/bucket/a.csv', access_key_id = 'id', secret_access_key = '[HIDDEN]')
--> S3('http://127.0.0.1/bucket/a', 'CSV', 'gzip')
--> URL('http://me:[HIDDEN]@127.0.0.1/a?day=1&token=[HIDDEN]', 'CSV', headers('X-Pass' = '[HIDDEN]'))
CREATE VIEW seen AS SELECT * FROM s3('http://127.0.0.1/bucket/a.csv', 'id', 'hu' || 'sh', 'CSV', 'n UInt8');
SELECT as_select FROM system.tables WHERE name = 'seen' FORMAT TSVRaw;
--> SELECT * FROM s3('http://127.0.0.1/bucket/a.csv', 'id', '[HIDDEN]', 'CSV', 'n UInt8')
CREATE DICTIONARY fetched (n UInt64, s String) PRIMARY KEY n LAYOUT(HASHED()) LIFETIME(0)
SOURCE(CLICKHOUSE(QUERY 'SELECT * FROM remote(''127.0.0.1:1'', d.t, ''me'', ''hush'')'));
SELECT countIf(create_table_query LIKE '%hush%') FROM system.tables;
--> 0
CREATE TABLE mysql (a UInt8, b UInt8, c UInt8, d UInt8, e UInt8) ENGINE = Memory;
SELECT create_table_query LIKE '%HIDDEN%' FROM system.tables WHERE database = currentDatabase() AND name = 'mysql';
--> 0

SELECT * FROM url('file:///etc/hostname', CSV, 's String');
--> error UNSUPPORTED_URI_SCHEME
SELECT * FROM s3('ftp://127.0.0.1/bucket/a.csv', NOSIGN);
--> error UNSUPPORTED_URI_SCHEME
SELECT * FROM url('http://127.0.0.1/a', CSV, 's String', colour = 'red');
--> error BAD_ARGUMENTS

-- differs: a URL is not taken for a path
SELECT * FROM 'http://me:hush@127.0.0.1/a.csv';
--> error BAD_ARGUMENTS
-- differs: as above
SELECT * FROM numbers(1), 'http://me:hush@127.0.0.1/a.csv', file('http://127.0.0.1/a.csv?token=hush');
--> error BAD_ARGUMENTS
-- differs: the log hides the password
SELECT count(), countIf(query || exception LIKE '%hu' || 'sh%') FROM system.query_log WHERE exception LIKE '%is a URL%';
--> 2	0
