CREATE TABLE place (id UInt64, parent UInt64, name String, people Nullable(UInt32)) ENGINE = Memory;
INSERT INTO place VALUES (1, 0, 'Earth', NULL), (2, 1, 'Peru', 34), (3, 2, 'Lima', 10);
CREATE DICTIONARY places (id UInt64, parent UInt64 HIERARCHICAL, name String DEFAULT '?', people Nullable(UInt32), size UInt64 EXPRESSION length(name)) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'place')) LAYOUT(HASHED()) LIFETIME(0);
SELECT number, dictHas('places', number), dictGet(places, 'name', number), dictGetOrNull('default.places', 'name', number), dictGetOrDefault('places', 'people', number, 7), dictGetUInt64('places', 'size', number) FROM numbers(3);
--> 0	0	?	\N	7	0
--> 1	1	Earth	Earth	\N	5
--> 2	1	Peru	Peru	34	4
SELECT dictGet('places', ('name', 'parent'), 3) AS t, t.name, dictGet('places', 'name', NULL), dictGet('places', 'name', '2');
--> ('Lima',2)	Lima	\N	Peru
SELECT dictGetHierarchy('places', number), dictIsIn('places', number, toUInt64(2)) FROM numbers(4);
--> []	0
--> [1]	0
--> [2,1]	1
--> [3,2,1]	1
SELECT id, name FROM places ORDER BY id;
--> 1	Earth
--> 2	Peru
--> 3	Lima
SELECT number, name FROM numbers(2) AS n LEFT JOIN dictionary('places') AS p ON number = id ORDER BY number;
--> 0	
--> 1	Earth
SELECT dictGet('places', 'mayor', 1);
--> error BAD_ARGUMENTS
SELECT dictGetString('places', 'size', 1);
--> error TYPE_MISMATCH
INSERT INTO place VALUES (4, 2, 'Cusco', 1);
SELECT dictHas('places', 4);
--> 0
SYSTEM RELOAD DICTIONARY places;
SELECT dictHas('places', 4);
--> 1
CREATE DICTIONARY pairs (name String, parent UInt64, id UInt64) PRIMARY KEY name, parent SOURCE(CLICKHOUSE(QUERY 'SELECT name, parent, id FROM default.place WHERE id > 1')) LAYOUT(COMPLEX_KEY_DIRECT());
SELECT dictGet('pairs', 'id', ('Lima', 2)), dictGet('pairs', 'id', ('Lima', 1)), dictGet('pairs', 'id', ('Earth', 0));
--> 3	0	0
INSERT INTO place VALUES (5, 1, 'Chad', 18);
SELECT dictGet('pairs', 'id', ('Chad', 1));
--> 5
CREATE TABLE rate (id UInt64, since Date, until Nullable(Date), value Float64) ENGINE = Memory;
INSERT INTO rate VALUES (1, '2020-02-01', NULL, 2), (1, '2020-01-01', '2020-02-10', 1);
CREATE DICTIONARY rates (id UInt64, since Date, until Nullable(Date), value Float64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'rate')) LAYOUT(RANGE_HASHED()) RANGE(MIN since MAX until) LIFETIME(0);
SELECT day, dictGet('rates', 'value', 1, day) FROM (SELECT toDate(arrayJoin(['2019-12-31', '2020-02-10', '2030-01-01'])) AS day);
--> 2019-12-31	0
--> 2020-02-10	1
--> 2030-01-01	2
CREATE DICTIONARY latest (value Float64, id UInt64, since Date, until Nullable(Date)) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'rate')) LAYOUT(RANGE_HASHED(range_lookup_strategy 'max')) RANGE(MIN since MAX until) LIFETIME(0);
SELECT *, dictGet('latest', 'value', id, toDate('2020-02-10')) FROM latest WHERE value = 1;
--> 1	2020-01-01	2020-02-10	1	2
CREATE TABLE network (prefix String, owner String) ENGINE = Memory;
INSERT INTO network VALUES ('10.0.0.0/8', 'wide'), ('10.1.0.0/17', 'narrow'), ('2001:db8::/32', 'six');
CREATE DICTIONARY networks (prefix String, owner String) PRIMARY KEY prefix SOURCE(CLICKHOUSE(TABLE 'network')) LAYOUT(IP_TRIE()) LIFETIME(0);
SELECT dictGet('networks', 'owner', toIPv4(arrayJoin(['10.1.127.1', '10.1.128.1', '11.0.0.1']))), dictGet('networks', 'owner', toIPv6('2001:db8::1'));
--> narrow	six
--> wide	six
--> 	six
-- restart
SELECT dictHas('pairs', ('Lima', 2)), dictGet('networks', 'owner', toIPv4('10.0.0.1'));
--> 0	
-- differs: a dictionary's file may be anywhere that file() can read
CREATE DICTIONARY codes (id UInt64, word String) PRIMARY KEY id SOURCE(FILE(PATH 'codes.csv' FORMAT 'CSV')) LAYOUT(FLAT()) LIFETIME(0);
INSERT INTO FUNCTION file('codes.csv', 'CSV') SELECT 1, 'one';
-- differs: as above
SELECT dictGet('codes', 'word', 1);
--> one
CREATE TABLE tagged (id UInt64, word String DEFAULT dictGet('codes', 'word', id)) ENGINE = Memory;
CREATE DATABASE elsewhere;
USE elsewhere;
INSERT INTO default.tagged (id) VALUES (1);
-- differs: as above
SELECT word FROM default.tagged;
--> one

CREATE DICTIONARY default.here (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(HOST 'localhost' PORT 9000 QUERY 'SELECT 1 AS id, \'near\' AS name')) LAYOUT(FLAT()) LIFETIME(0);
SELECT dictGet('default.here', 'name', 1);
--> near
CREATE DICTIONARY default.own (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(PORT tcpPort() QUERY 'SELECT 1 AS id, \'near\' AS name')) LAYOUT(FLAT()) LIFETIME(0);
SELECT dictGet('default.own', 'name', 1);
--> near
CREATE DICTIONARY default.there (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(HOST 'localhost' PORT 1 QUERY 'SELECT 1 AS id, \'near\' AS name')) LAYOUT(FLAT()) LIFETIME(0);
-- differs: ClickHouse connects to that port
SELECT dictGet('default.there', 'name', 1);
--> error NOT_IMPLEMENTED
