import databases
from servers import MariaDb

# MySQL's type and a literal, then ours.
KINDS = [
    ("tinyint NOT NULL", "-128", "Int8", "-128"),
    ("smallint unsigned", "65535", "Nullable(UInt16)", "65535"),
    ("mediumint", "-8388608", "Nullable(Int32)", "-8388608"),
    ("int(4) zerofill", "7", "Nullable(UInt32)", "7"),
    ("bigint unsigned", "18446744073709551615", "Nullable(UInt64)", "18446744073709551615"),
    ("float", "1.2345678", "Nullable(Float32)", "1.2345678"),
    ("double", "1e300", "Nullable(Float64)", "1e300"),
    ("decimal(30, 2)", "1234567890123456789012.01", "Nullable(Decimal(30, 2))", "1234567890123456789012.01"),
    ("bit(7)", "65", "Nullable(UInt64)", "65"),
    ("year", "2024", "Nullable(UInt16)", "2024"),
    ("text", "'é\\t\\\\N😀'", "Nullable(String)", "'é\\t\\\\N😀'"),
    ("varchar(3) CHARACTER SET latin1", "'é'", "Nullable(String)", "'é'"),
    ("longtext", "repeat('ab', 200)", "Nullable(String)", f"'{'ab' * 200}'"),
    ("tinytext", "repeat('c', 99)", "Nullable(String)", f"'{'c' * 99}'"),
    ("blob", "x'000a'", "Nullable(String)", "'\\0\\n'"),
    ("binary(2)", "'a'", "Nullable(FixedString(2))", "'a\\0'"),
    ("enum('a b', 'unsigned')", "'a b'", "Nullable(String)", "'a b'"),
    ("date", "'1925-01-01'", "Nullable(Date32)", "'1925-01-01'"),
    ("datetime(3)", "'1965-02-03 04:05:06.789'", "Nullable(DateTime64(3))", "'1965-02-03 04:05:06.789'"),
    ("timestamp NULL", "'2024-01-01 09:00:00'", "Nullable(DateTime)", "'2024-01-01 00:00:00'"),
    ("time", "'-01:02:03'", "Nullable(String)", "'-01:02:03'"),
    ("json", "'[1]'", "Nullable(String)", "'[1]'"),
]


class Mysql(databases.ServerChecks, databases.EngineChecks):
    function, engine, grant = "mysql", "MySQL", "MYSQL"
    words_table = "(n integer, word text)"
    awkward_table = '`a "b" ``c``;\'--` (`select` int, `é "``?%s` text)'
    numbers_table = "(n integer)"
    defaults_table = (
        "(id int AUTO_INCREMENT PRIMARY KEY, word varchar(9) DEFAULT 'none', n integer NOT NULL, m integer NOT NULL)"
    )
    endless_view = "CREATE VIEW endless AS SELECT seq AS n FROM seq_1_to_2000000000"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.database = cls.enterClassContext(MariaDb(cls.server.folder))

    def test_types(self):
        theirs, literals, ours, values = zip(*KINDS, strict=True)
        for name in ("kinds", "kinds_copy"):
            self.there(f"CREATE TABLE {name} ({', '.join(f'c{i} {kind}' for i, kind in enumerate(theirs))})")
        self.there(f"INSERT INTO kinds VALUES ({', '.join(literals)}); INSERT INTO kinds (c0) VALUES (0)")
        self.assert_round_trip("kinds", list(ours), f"({','.join(values)}),(0{',NULL' * (len(KINDS) - 1)})")
        filters = ["c7 > toDecimal128('1234567890123456789012', 2)", "c4 > 18446744073709551614", "c9 = 24"]
        filters += ["c11 = '😀'", "c11 = 'é'", "c18 > '1965-02-03 04:05:06'", "c19 = toDateTime(1704067200)"]
        for zone in ("UTC", "America/New_York"):
            self.assert_filters_agree("kinds", filters, session_timezone=zone)

    def test_only_the_rows_asked_for_are_read(self):
        self.there("CREATE TABLE days (n int, day date); INSERT INTO days VALUES (1, '2024-01-01'), (2, '2024-00-07')")
        self.assert_fails(f"SELECT * FROM {self.table('days')}", "2024-00-07", "row 2, column day")
        for clause in ("WHERE n IN (1, 3)", "WHERE day >= '2024-01-01'", "LIMIT 1"):
            self.assertEqual(self.query(f"SELECT day FROM {self.table('days')} {clause}"), "2024-01-01\n")

    def test_zero_dates_are_filtered_as_they_are_read(self):
        self.there("CREATE TABLE zeros (d date NOT NULL, t datetime, s timestamp NULL)")
        self.there("INSERT INTO zeros VALUES (0, 0, 0), ('1950-01-01', '1950-01-01', '2024-01-01')")
        filters = ["d = '1970-01-01'", "d < '1960-01-01'", "t > '1960-01-01 00:00:00'", "s >= toDateTime(0)"]
        self.assert_filters_agree("zeros", filters, session_timezone="UTC")

    def test_duplicates(self):
        self.there("CREATE TABLE keyed (n int PRIMARY KEY, word varchar(3))")
        self.assert_fails(f"INSERT INTO FUNCTION {self.table('keyed')} VALUES (1, 'a'), (1, 'b')", "Duplicate")
        self.assert_fails(f"INSERT INTO FUNCTION {self.table('keyed')} VALUES (1, 'long')", "too long")
        self.query(f"INSERT INTO FUNCTION mysql({self.arguments('keyed')}, 1) VALUES (1, 'a'), (1, 'b')")
        self.query(f"INSERT INTO FUNCTION mysql({self.arguments('keyed')}, 0, 'UPDATE n = n + 1') VALUES (1, 'c')")
        self.assertEqual(self.there("SELECT * FROM keyed"), "2\tb\n")

    def test_cancel(self):
        self.there("CREATE VIEW slow AS SELECT sleep(60) AS n")
        sleeping = "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'"
        self.assert_stops_on_cancel(f"SELECT * FROM {self.table('slow')}", lambda: self.there(sleeping) != "0\n")
