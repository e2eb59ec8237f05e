import databases
from servers import Postgres

# PostgreSQL's type and a literal, then ours.
KINDS = [
    ("smallint NOT NULL", "-32768", "Int16", "-32768"),
    ("integer", "2147483647", "Nullable(Int32)", "2147483647"),
    ("bigint", "9223372036854775807", "Nullable(Int64)", "9223372036854775807"),
    ("real", "1.2345678", "Nullable(Float32)", "1.2345678"),
    ("double precision", "'-Infinity'", "Nullable(Float64)", "-inf"),
    ("numeric(9, 2)", "19.99", "Nullable(Decimal(9, 2))", "19.99"),
    ("numeric", "0.5", "Nullable(Decimal(38, 19))", "0.5"),
    ("numeric(50, 0)", "10", "Nullable(String)", "'10'"),
    ("boolean", "true", "Nullable(UInt8)", "1"),
    ("text", "E'é\\t\\\\N'", "Nullable(String)", "'é\\t\\\\N'"),
    ("char(2)", "'a'", "Nullable(String)", "'a '"),
    ("bytea", "'\\x000a'", "Nullable(String)", "'\\0\\n'"),
    ("date", "'1925-01-01'", "Nullable(Date32)", "'1925-01-01'"),
    ("timestamp", "'1965-02-03 04:05:06.789'", "Nullable(DateTime64(6))", "'1965-02-03 04:05:06.789000'"),
    ("timestamptz", "'2024-01-01 09:00+09'", "Nullable(DateTime64(6))", "'2024-01-01 00:00:00.000000'"),
    ("uuid", "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'", "Nullable(UUID)", "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'"),
    ("jsonb", "'[1]'", "Nullable(String)", "'[1]'"),
    ("interval", "'1 day'", "Nullable(String)", "'1 day'"),
    ("int[][] NOT NULL DEFAULT '{}'", "'{{1,NULL},{3,4}}'", "Array(Array(Nullable(Int32)))", "[[1,NULL],[3,4]]"),
    (
        "text[] NOT NULL DEFAULT '{}'",
        "ARRAY['NULL', '', 'a,\"\\}', NULL]",
        "Array(Nullable(String))",
        "['NULL','','a,\"\\\\}',NULL]",
    ),
    ("boolean[] NOT NULL DEFAULT '{}'", "'{t,f}'", "Array(Nullable(UInt8))", "[1,0]"),
]


class Postgresql(databases.ServerChecks, databases.EngineChecks):
    function, engine, grant = "postgresql", "PostgreSQL", "POSTGRES"
    words_table = "(n integer, word text)"
    awkward_table = '"a ""b"" `c`;\'--" ("select" int, "é ""`?%s" text)'
    numbers_table = "(n integer)"
    defaults_table = "(id serial, word varchar(9) DEFAULT 'none', n integer NOT NULL, m integer NOT NULL)"
    endless_view = "CREATE VIEW endless AS SELECT generate_series(1, 2000000000) AS n"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.database = cls.enterClassContext(Postgres(cls.server.folder, "--TimeZone=Asia/Tokyo", "--DateStyle=German"))

    def test_types(self):
        theirs, literals, ours, values = zip(*KINDS, strict=True)
        for name in ("kinds", "kinds_copy"):
            self.there(f"CREATE TABLE {name} ({', '.join(f'c{i} {kind}' for i, kind in enumerate(theirs))})")
        self.there(f"INSERT INTO kinds VALUES ({', '.join(literals)}); INSERT INTO kinds VALUES (0)")
        empty = ",".join("[]" if kind.startswith("Array") else "NULL" for kind in ours[1:])
        self.assert_round_trip("kinds", list(ours), f"({','.join(values)}),(0,{empty})")
        filters = ["c5 = 19.99", "c5 < 19.991", "c12 < '1925-01-02'", "c12 < toDateTime64('1925-01-01 12:00:00', 0)"]
        filters += ["c13 > '1965-02-03 04:05:06'", "c14 = toDateTime(1704067200)", "c3 = 1.2345678", "c10 = 'a'"]
        for zone in ("UTC", "America/New_York"):
            self.assert_filters_agree("kinds", filters, session_timezone=zone)

    def test_only_the_rows_asked_for_are_read(self):
        self.there("CREATE SCHEMA other; CREATE TABLE other.days (n int, day date)")
        self.there("INSERT INTO other.days VALUES (1, '2024-01-01'), (2, 'infinity')")
        table = f"postgresql({self.arguments('days')}, 'other')"
        self.assert_fails(f"SELECT * FROM {table}", "infinity", "row 2, column day")
        for clause in ("WHERE n IN (1, 3)", "WHERE day < '2025-01-01'", "LIMIT 1"):
            self.assertEqual(self.query(f"SELECT day FROM {table} {clause}"), "2024-01-01\n")

    def test_digits_are_dropped_only_when_asked(self):
        self.there("CREATE TABLE thirds (x numeric); INSERT INTO thirds VALUES (0.33333333333333333333)")
        self.assert_fails(
            f"SELECT * FROM {self.table('thirds')}", "0.33333333333333333333", "column x", "no fixed scale"
        )
        self.query(f"CREATE TABLE thirds (x Decimal(9, 3)) ENGINE = PostgreSQL({self.arguments('thirds')})")
        self.assertEqual(self.query("SELECT * FROM thirds"), "0.333\n")

    def test_refused_row_leaves_nothing(self):
        self.there("CREATE TABLE checked (n int CHECK (n < 50000))")
        self.assert_fails(
            f"INSERT INTO FUNCTION {self.table('checked')} SELECT number FROM numbers(60000)", "checked_n"
        )
        self.assertEqual(self.there("SELECT count(*) FROM checked"), "0\n")

    def test_only_hosts_are_reached(self):
        self.assert_fails(f"SELECT * FROM postgresql('{self.server.folder}', 'd', 't', 'u', '')", "host:port")

    def test_cancel(self):
        self.there("CREATE VIEW slow AS SELECT pg_sleep(60)::text AS n")
        sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        self.assert_stops_on_cancel(f"SELECT * FROM {self.table('slow')}", lambda: self.there(sleeping) != "0\n")
