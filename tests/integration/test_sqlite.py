import sqlite3
from contextlib import closing

import databases


class Sqlite(databases.EngineChecks):
    function, engine, grant = "sqlite", "SQLite", "SQLITE"
    words_table = "(n INTEGER, word TEXT COLLATE NOCASE)"
    awkward_table = '"a ""b"" `c`;\'--" ("select" INT, "é ""`?%s" TEXT)'
    numbers_table = "(n INTEGER)"
    defaults_table = "(id INTEGER PRIMARY KEY, word varchar(9) DEFAULT 'none', n integer NOT NULL, m integer NOT NULL)"

    def there(self, sql):
        with closing(sqlite3.connect(self.server.folder / "data/user_files/test.db", autocommit=True)) as database:
            return repr(database.execute(sql).fetchall())

    def arguments(self, table):
        return f"'test.db', '{table}'"

    def dictionary_source(self, table):
        return f"SQLITE(PATH 'test.db' TABLE '{table}' WHERE 'n > 0')"

    def test_types(self):
        for name in ("kinds", "kinds_copy"):
            self.there(f"CREATE TABLE {name} (a BIGINT NOT NULL, b DOUBLE, c VARCHAR(5), d BLOB, e DATE)")
        self.there("INSERT INTO kinds VALUES (-9223372036854775808, 0.1 + 0.2, '\\N', x'000a', '2024-02-29')")
        self.there("INSERT INTO kinds VALUES (1, NULL, NULL, NULL, NULL), (2, 9e999, '', x'', '')")
        types = ["Int64", "Nullable(Float64)", *["Nullable(String)"] * 3]
        rows = "(-9223372036854775808,0.30000000000000004,'\\\\N','\\0\\n','2024-02-29')"
        rows += ",(1,NULL,NULL,NULL,NULL),(2,inf,'','','')"
        self.assert_round_trip("kinds", types, rows)
        self.assert_fails(f"INSERT INTO FUNCTION {self.table('kinds')} (a, b) VALUES (1, nan)", "nan", "column b")

    def test_only_the_rows_asked_for_are_read(self):
        self.there("CREATE TABLE mixed (id INTEGER, n INTEGER, word TEXT)")
        self.there("INSERT INTO mixed VALUES (1, 5, x'61'), (2, 'five', 'b')")
        self.assert_import_fails(self.table("mixed"), "five", "row 2, column n")
        for clause in ("WHERE id < 2", "WHERE word = 'a'", "LIMIT 1"):
            self.assertEqual(self.query(f"SELECT n FROM {self.table('mixed')} {clause}"), "5\n")

    def test_copies_a_table_into_itself(self):
        self.there("CREATE TABLE twice (n INTEGER)")
        self.query(f"INSERT INTO FUNCTION {self.table('twice')} SELECT number FROM numbers(300000)")
        self.query(f"INSERT INTO FUNCTION {self.table('twice')} SELECT * FROM {self.table('twice')}")
        self.assertEqual(self.there("SELECT count(*) FROM twice"), "[(600000,)]")

    def test_files_stay_in_their_directory(self):
        self.assert_fails("SELECT * FROM sqlite('../other.db', 't')", "DATABASE_ACCESS_DENIED")
        self.assert_fails("SELECT * FROM sqlite('absent.db', 't')", "absent.db", "unable to open")

    def test_cancel(self):
        self.there("CREATE VIEW slow AS WITH t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT max(n) n FROM t")
        self.assert_stops_on_cancel(f"SELECT * FROM {self.table('slow')}", lambda: self.is_running("'slow'"))
