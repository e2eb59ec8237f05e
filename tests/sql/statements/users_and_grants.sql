CREATE ROLE analyst, auditor;
CREATE USER ada IDENTIFIED WITH sha256_password BY 'secret' HOST ANY DEFAULT ROLE analyst;
CREATE USER 'bob smith' NOT IDENTIFIED;
CREATE USER ada;
--> error ACCESS_ENTITY_ALREADY_EXISTS
CREATE USER IF NOT EXISTS ada;
CREATE ROLE IF NOT EXISTS ada;
--> error ACCESS_ENTITY_ALREADY_EXISTS
GRANT SELECT, INSERT ON *.*, dictGet ON shop.prices TO analyst;
REVOKE SELECT ON hr.* FROM analyst;
GRANT SELECT ON hr.offices TO analyst WITH GRANT OPTION;
GRANT ALL ON shop.* TO `bob smith` WITH GRANT OPTION;
REVOKE GRANT OPTION FOR DROP ON shop.orders FROM `bob smith`;
GRANT TRUNCATE ON t TO ada;
GRANT auditor TO ada, analyst;
-- restart
SHOW USERS;
--> ada
--> bob smith
--> default
SHOW ROLES;
--> analyst
--> auditor
SHOW GRANTS;
--> GRANT ALL ON *.* TO default WITH GRANT OPTION
SHOW GRANTS FOR analyst, ada, `bob smith`;
--> GRANT SELECT, INSERT ON *.* TO analyst
--> REVOKE SELECT ON hr.* FROM analyst
--> GRANT SELECT ON hr.offices TO analyst WITH GRANT OPTION
--> GRANT dictGet ON shop.prices TO analyst
--> GRANT auditor TO analyst
--> GRANT TRUNCATE ON default.t TO ada
--> GRANT analyst, auditor TO ada
--> GRANT ALL ON shop.* TO `bob smith` WITH GRANT OPTION
--> REVOKE GRANT OPTION FOR DROP ON shop.orders FROM `bob smith`
SELECT * FROM system.users WHERE name != 'default';
--> ada	['pbkdf2_hash']
--> bob smith	['no_password']
SELECT * FROM system.grants WHERE database = 'hr';
--> \N	analyst	SELECT	hr	\N	\N	1	0
--> \N	analyst	SELECT	hr	offices	\N	0	1

-- A wider statement overrides the narrower ones.
REVOKE SELECT, dictGet ON *.* FROM analyst;
DROP ROLE auditor;
SHOW GRANTS FOR analyst;
--> GRANT INSERT ON *.* TO analyst
SELECT user_name, granted_role_name FROM system.role_grants;
--> ada	analyst
CREATE USER OR REPLACE ada;
SHOW GRANTS FOR ada;

-- A statement that fails changes nothing.
DROP USER ada, absent;
--> error UNKNOWN_USER
DROP USER IF EXISTS `bob smith`, absent;
SHOW USERS;
--> ada
--> default

DROP USER default;
--> error ACCESS_DENIED
REVOKE SELECT ON *.* FROM default;
--> error ACCESS_DENIED
GRANT ada TO analyst;
--> error UNKNOWN_ROLE
GRANT SELECT ON *.* TO absent;
--> error UNKNOWN_ROLE
GRANT FILE ON shop.* TO ada;
--> error INVALID_GRANT
GRANT SELECT(a) ON shop.orders TO ada;
--> error NOT_IMPLEMENTED
GRANT ALTER UPDATE ON shop.orders TO ada;
--> error NOT_IMPLEMENTED
CREATE USER eve HOST IP '192.0.2.1';
--> error NOT_IMPLEMENTED
CREATE USER eve IDENTIFIED WITH pbkdf2_hash BY '1:2';
--> error BAD_ARGUMENTS

CREATE TABLE source (id UInt64) ENGINE = Memory;
CREATE MATERIALIZED VIEW copy ENGINE = Memory DEFINER = ada SQL SECURITY DEFINER AS SELECT id FROM source;
CREATE DICTIONARY ids (id UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'source' PASSWORD 'secret')) LAYOUT(FLAT()) DEFINER = ada;
SELECT count() FROM system.query_log WHERE query LIKE '%sec' || 'ret%';
--> 0
-- restart
SELECT name, definer, create_table_query LIKE '%secret%' FROM system.tables WHERE definer != '';
--> copy	ada	0
--> ids	ada	0
INSERT INTO source VALUES (1);
--> error ACCESS_DENIED
GRANT SELECT ON source TO ada;
INSERT INTO source VALUES (1);
SELECT id, dictHas(ids, id) FROM copy;
--> 1	1
DROP USER ada;
--> error BAD_ARGUMENTS
CREATE TABLE keyed (id UInt64) ENGINE = MergeTree ORDER BY dictHas(ids, id);
--> error ACCESS_DENIED

-- Names that are also keywords survive a restart.
CREATE USER 'current_user', 'on';
CREATE ROLE 'none', 'select';
GRANT `none`, `select` TO `current_user`;
CREATE MATERIALIZED VIEW odd ENGINE = Memory DEFINER = `current_user` AS SELECT id FROM source;
-- restart
SELECT user_name, granted_role_name FROM system.role_grants;
--> current_user	none
--> current_user	select
SELECT definer FROM system.tables WHERE name = 'odd';
--> current_user

SET readonly = 1;
CREATE USER eve;
--> error READONLY
SHOW GRANTS FOR ada;
--> GRANT SELECT ON default.source TO ada
