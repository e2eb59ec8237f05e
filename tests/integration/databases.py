"""What the tests of all tables in other SQL databases check."""

from typing import ClassVar

from outside import OutsideTest
from servers import Database

# Each keeps the same rows whether or not the other database applies it.
FILTERS = [
    "n = 2",
    "3 > n AND n != 1",
    "n >= 2.5",
    "n < 3000000000000",
    "n IN (1, 3, 70000000000) OR n IS NULL",
    "n IN (SELECT number FROM numbers(3))",
    "n NOT IN (1, 3)",
    "NOT (n = 1 OR word = 'b')",
    "word = 'a'",
    "word IN ('A', 'é', 'it''s \\\\')",
    "word != 'a'",
    "word > 'B'",
    "word = '\\xff' OR word = 'a\\0'",
    "n = 4 OR word LIKE 'a%'",
    "word IS NOT NULL AND n % 2 = 1",
]
FILTERED_ROWS = "(1, 'A'), (2, 'a '), (3, 'a'), (4, 'é'), (5, 'it''s \\\\'), (NULL, 'b'), (7, NULL)"


class DatabaseChecks(OutsideTest):
    """A subclass says how to reach its database."""

    function: ClassVar[str]
    engine: ClassVar[str | None]
    grant: ClassVar[str]
    # Definitions in the other database's SQL, after `CREATE TABLE name`.
    words_table: ClassVar[str]
    awkward_table: ClassVar[str]
    numbers_table: ClassVar[str]
    # It has `id`, which is 1 for the first row, `word`, which is 'none' by default, `n` and `m`.
    defaults_table: ClassVar[str]

    def there(self, sql: str) -> str:
        raise NotImplementedError

    def arguments(self, table: str) -> str:
        raise NotImplementedError

    def table(self, name: str) -> str:
        return f"{self.function}({self.arguments(name)})"

    def assert_round_trip(self, name: str, types: list[str], rows: str) -> None:
        """The tables `name` and `name_copy` are alike, and only the first has rows."""
        described = self.query(f"DESCRIBE {self.table(name)} FORMAT TSVRaw")
        self.assertEqual([line.split("\t")[1] for line in described.splitlines()], types)
        self.assertEqual(self.query(f"SELECT * FROM {self.table(name + '_copy')}"), "")
        self.assertEqual(self.query(f"SELECT * FROM {self.table(name)} ORDER BY 1 FORMAT Values"), rows)
        self.query(f"INSERT INTO FUNCTION {self.table(name + '_copy')} SELECT * FROM {self.table(name)}")
        self.assertEqual(self.there(f"SELECT * FROM {name}_copy"), self.there(f"SELECT * FROM {name}"))

    def assert_filters_agree(self, name: str, filters: list[str], **settings: object) -> None:
        self.query(f"CREATE OR REPLACE TABLE here ENGINE = Memory AS SELECT * FROM {self.table(name)}", **settings)
        for condition in filters:
            for query in (
                "SELECT * FROM {} WHERE {} ORDER BY 1",
                "SELECT count() FROM (SELECT 1 FROM {} WHERE {} LIMIT 1)",
            ):
                expected = self.query(query.format("here", condition), **settings)
                self.assertEqual(self.query(query.format(self.table(name), condition), **settings), expected, condition)

    def test_filters_mean_the_same(self) -> None:
        self.there(f"CREATE TABLE words {self.words_table}")
        self.query(f"INSERT INTO FUNCTION {self.table('words')} VALUES {FILTERED_ROWS}")
        self.assertEqual(self.query(f"SELECT count() FROM {self.table('words')}"), "7\n")
        self.assert_filters_agree("words", FILTERS)

    def test_awkward_identifiers(self) -> None:
        self.there(f"CREATE TABLE {self.awkward_table}")
        table = self.table("a \"b\" `c`;''--")
        self.query(f"INSERT INTO FUNCTION {table} VALUES (1, 'x''); DROP TABLE t; --'), (2, '')")
        query = f'SELECT `select`, `é "\\`?%s` FROM {table} WHERE `select` = 1 FORMAT TSVRaw'
        self.assertEqual(self.query(query), "1\tx'); DROP TABLE t; --\n")

    def test_columns_left_out_take_the_defaults_there(self) -> None:
        self.there(f"CREATE TABLE defaults {self.defaults_table}")
        table = self.table("defaults")
        self.query(f"INSERT INTO FUNCTION {table} (n) VALUES (5)")
        self.query(f"INSERT INTO FUNCTION {table} (word, id) VALUES ('', 9)")
        self.assertEqual(self.query(f"SELECT * FROM {table} ORDER BY id FORMAT Values"), "(1,'none',5,0),(9,'',0,0)")

    def test_missing_table(self) -> None:
        self.assert_import_fails(self.table("absent"), "UNKNOWN_TABLE", "absent")

    def test_failed_insert_leaves_nothing(self) -> None:
        self.there(f"CREATE TABLE whole {self.numbers_table}")
        failing = "SELECT number + throwIf(number = 90000) FROM numbers(100000)"
        self.assert_fails(f"INSERT INTO FUNCTION {self.table('whole')} {failing}", "THROW_IF")
        self.assertEqual(self.query(f"SELECT count() FROM {self.table('whole')}"), "0\n")


class EngineChecks(DatabaseChecks):
    """For a database that has an engine too."""

    def dictionary_source(self, table: str) -> str:
        raise NotImplementedError

    def test_engine_and_dictionary(self) -> None:
        self.there(f"CREATE TABLE named {self.words_table}")
        engine = f"{self.engine}({self.arguments('named')})"
        self.query(f"CREATE TABLE typed (N UInt8, word LowCardinality(String)) ENGINE = {engine}")
        self.query("INSERT INTO typed VALUES (1, 'one')")
        self.there("INSERT INTO named VALUES (NULL, 'none')")
        self.assertEqual(self.query("SELECT word FROM typed WHERE N = 0"), "none\n")
        source = f"SOURCE({self.dictionary_source('named')}) LAYOUT(HASHED()) LIFETIME(0)"
        self.query(f"CREATE DICTIONARY names (n UInt64, word String) PRIMARY KEY n {source}")
        self.assertEqual(self.query("SELECT dictGet(names, 'word', 1)"), "one\n")
        self.assertNotIn("hush", self.query("SHOW CREATE DICTIONARY names"))
        self.there("INSERT INTO named VALUES (300, 'large')")
        self.assert_fails("SELECT * FROM typed", "300", "row 3, column n")
        self.assertEqual(self.query("SELECT word FROM typed WHERE N = 1"), "one\n")
        self.assertEqual(self.query("SELECT word FROM typed WHERE N < 1 LIMIT 1"), "none\n")

    def test_a_copy_of_the_engine_takes_the_grants_of_its_rows(self) -> None:
        self.there(f"CREATE TABLE private {self.numbers_table}")
        self.query(f"CREATE TABLE private ENGINE = {self.engine}({self.arguments('private')})")
        self.query("CREATE USER copier")
        self.query(f"GRANT SHOW, CREATE, {self.grant} ON *.* TO copier")
        self.assert_fails("CREATE TABLE copied AS private", "ACCESS_DENIED", "SELECT", user="copier")
        self.query("CREATE TABLE copied AS private ENGINE = Memory", user="copier")

    def test_grant(self) -> None:
        self.there(f"CREATE TABLE guarded {self.numbers_table}")
        self.assert_needs_grant(self.grant, self.table("guarded"), f"{self.engine}({self.arguments('guarded')})")


class ServerChecks(DatabaseChecks):
    """For a database that is a server."""

    database: ClassVar[Database]
    # Makes the view `endless (n)`, with more rows than sockets hold.
    endless_view: ClassVar[str]

    def there(self, sql: str) -> str:
        return self.database.sql(sql)

    def arguments(self, table: str) -> str:
        return self.database.login(table)

    def dictionary_source(self, table: str) -> str:
        login = f"USER 'tester' PASSWORD '{self.database.PASSWORD}' DB 'tester' TABLE '{table}' WHERE 'n > 0'"
        return f"{self.function}(HOST '127.0.0.1' PORT {self.database.port} {login})"

    def test_wrong_password(self) -> None:
        self.assert_import_fails(f"{self.function}({self.database.login('t', 'hush-wrong')})", "password")

    def test_limit_and_kill(self) -> None:
        self.there(self.endless_view)
        self.assertEqual(
            self.query(f"SELECT count() FROM (SELECT n FROM {self.table('endless')} WHERE n % 2 = 0 LIMIT 5)"), "5\n"
        )
        self.addCleanup(self.database.start)
        self.assert_survives_kill(self.table("endless"), self.database.kill, "Code: ")

    def test_secrets(self) -> None:
        self.there(f"CREATE TABLE secret {self.numbers_table}")
        table = self.table("secret")
        self.assert_hides_secrets(table, f"{self.engine}({self.arguments('secret')})" if self.engine else None)
