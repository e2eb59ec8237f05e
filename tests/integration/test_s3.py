import os
import socket
import tempfile
from pathlib import Path
from unittest import mock

from harness import Server
from outside import OutsideTest
from servers import Minio, WebServer


class S3Test(OutsideTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.minio = cls.enterClassContext(Minio(cls.server.folder))

    def s3(self, key, *more):
        return f"s3({', '.join([self.minio.place(key), *more])})"

    def names(self, pattern):
        listed = f"SELECT DISTINCT _path FROM {self.s3(pattern, 'RawBLOB', 'auto', 'none')} ORDER BY _path"
        return [path.removeprefix("bucket/") for path in self.query(listed).splitlines()]

    def test_every_type_goes_there_and_back(self):
        for name in ("Native", "Parquet", "CSVWithNames", "JSONEachRow"):
            with self.subTest(name):
                self.create_every_type("typed")
                place = self.s3(f"typed/{name} é+&=#.zst", name)
                self.query(f"INSERT INTO FUNCTION {place} SELECT * FROM typed")
                self.query(f"INSERT INTO typed_copy SELECT * FROM {place}")
                self.assert_copied("typed")
        self.assertEqual(self.names("typed/N*"), ["typed/Native é+&=#.zst"])

    def test_no_rows_and_awkward_names(self):
        for key in ("none.parquet", "none.tsv"):
            self.query(f'INSERT INTO FUNCTION {self.s3(key)} SELECT 1 AS `a "b"` WHERE 0')
        self.assertEqual(self.query(f'SELECT count(`a "b"`) FROM {self.s3("none.parquet")}'), "0\n")
        self.assertEqual(self.query(f"SELECT * FROM {self.s3('none*.tsv', 'TSV', "'n UInt8'")}"), "")

    def test_partitions_and_paged_listings(self):
        place = self.s3("sales/day={_partition_id}/part.parquet")
        self.query(f"INSERT INTO FUNCTION {place} PARTITION BY n % 7 SELECT number AS n FROM numbers(700)")
        for pattern, rows in [
            ("*/*", 700),
            ("**.parquet", 700),
            ("*", 0),
            ("day=?/p*", 700),
            ("day={5..9}/part.parquet", 200),
            ("day={1,?}/*", 700),
        ]:
            count = f"SELECT count() FROM {self.s3('sales/' + pattern, 'Parquet', "'n UInt64'")}"
            self.assertEqual(self.query(count, s3_list_object_keys_size=2), f"{rows}\n", pattern)
        self.query(f"INSERT INTO FUNCTION {self.s3('sales/day=8/bad.parquet', 'CSV')} SELECT 1")
        self.assertEqual(self.query(f"SELECT min(n), any(day) FROM {self.s3('sales/**')} WHERE day = 3"), "3\t3\n")

    def test_the_engine_adds_objects_in_folders(self):
        place = self.minio.place("lake")
        self.query(f"CREATE TABLE lake (city String, n UInt8) ENGINE = S3({place}, Parquet) PARTITION BY city")
        self.query("INSERT INTO lake VALUES ('Oslo', 1), ('../a/b', 2)")
        self.query("INSERT INTO lake VALUES ('Oslo', 3)")
        self.assertEqual(
            self.query("SELECT city, sum(n) FROM lake GROUP BY city ORDER BY city"), "../a/b\t2\nOslo\t4\n"
        )
        folders = [name.rpartition("/")[0] for name in self.names("lake/**")]
        self.assertEqual(folders, ["lake/city=%2E.%2Fa%2Fb", "lake/city=Oslo", "lake/city=Oslo"])

    def test_an_object_is_never_replaced_unasked(self):
        insert = f"INSERT INTO FUNCTION {self.s3('once.csv')} SELECT "
        self.query(insert + "1")
        self.assert_fails(insert + "2", "s3_truncate_on_insert")
        self.query(insert + "3", s3_create_new_file_on_insert=1)
        self.query(insert + "4", s3_truncate_on_insert=1)
        both = f"SELECT _file, * FROM {self.s3('once*')} ORDER BY 2"
        self.assertEqual(self.query(both), "once.1.csv\t3\nonce.csv\t4\n")

    def test_a_table_writes_no_object_that_it_would_not_read(self):
        engine = self.s3("lone.csv").replace("s3(", "S3(", 1)
        self.query(f"CREATE TABLE lone (n UInt8) ENGINE = {engine}")
        self.query("INSERT INTO lone VALUES (1)")
        self.assert_fails("INSERT INTO lone VALUES (2)", "would not read", s3_create_new_file_on_insert=1)
        self.assertEqual(self.query(f"SELECT _file FROM {self.s3('lone*')}"), "lone.csv\n")

    def test_uploads_in_parts(self):
        rows = "SELECT number + throwIf(number = {}) AS n, repeat('x', 100) FROM numbers(200000)"
        insert = f"INSERT INTO FUNCTION {self.s3('parts.tsv')} {rows}"
        self.assert_fails(insert.format(199_999), "THROW_IF", s3_min_upload_part_size=1, max_threads=1)
        self.assertEqual(self.names("parts*"), [])
        self.assertEqual(list((self.minio.data / ".minio.sys/multipart").rglob("part.*")), [])
        self.query(insert.format(-1), s3_min_upload_part_size=1)
        self.assertGreater(len(list((self.minio.data / "bucket/parts.tsv").rglob("part.*"))), 2)
        self.assertEqual(self.query(f"SELECT count(), uniqExact(c1) FROM {self.s3('parts.tsv')}"), "200000\t200000\n")

    def test_an_upload_whose_answer_is_lost_counts_once(self):
        def lose(page):
            page.connection.shutdown(socket.SHUT_RDWR)

        def show_mark(page):
            mark = "x-amz-meta-millrace-upload"
            page.answer(200, headers={mark: store.visits[1].headers[mark]})

        def answer(status):
            return lambda page: page.answer(status)

        store = self.enterContext(WebServer(self.server.folder))
        insert = f"INSERT INTO FUNCTION s3('{store.url}/bucket/a.csv', NOSIGN) SELECT 1"
        store.script = [answer(404), lose, answer(412), show_mark]
        self.query(insert)
        self.assertEqual(store.visits[2].headers["If-None-Match"], "*")
        store.script = [answer(404), answer(412), answer(200)]
        self.assert_fails(insert, "someone else")

    def test_refusals_name_their_cause(self):
        numbers = self.s3("absent.csv", "CSV", "'n UInt8'")
        self.assert_import_fails(numbers, "NoSuchKey", "bucket/absent.csv")
        self.assert_import_fails(numbers.replace("bucket", "other"), "NoSuchBucket")
        self.assert_import_fails(numbers.replace("bucket/absent", "other/{1..3}"), "NoSuchBucket")
        self.assert_import_fails(numbers.replace(Minio.SECRET, "hush-wrong"), "SignatureDoesNotMatch")
        self.assert_import_fails(numbers.replace("absent", "*").replace(Minio.KEY, "nobody"), "InvalidAccessKeyId")

    def test_the_store_is_killed_midway(self):
        numbers = self.s3("long.tsv", "TSV", "'n UInt64, s String'")
        self.query(f"INSERT INTO FUNCTION {numbers} SELECT number, repeat('x', 100) FROM numbers(1000000)")
        self.addCleanup(self.minio.start)
        self.assert_survives_kill(numbers, self.minio.kill, "NETWORK_ERROR", "long.tsv")

    def test_only_local_takes_credentials_from_the_environment(self):
        self.query(f"INSERT INTO FUNCTION {self.s3('own.csv')} SELECT 1")
        env = {"AWS_ACCESS_KEY_ID": Minio.KEY, "AWS_SECRET_ACCESS_KEY": Minio.SECRET}
        short = self.local("SELECT * FROM s3('s3://bucket/own.csv')", {**env, "AWS_ENDPOINT_URL": self.minio.endpoint})
        self.assertEqual(short.stdout, "1\n", short.stderr)
        select = f"SELECT * FROM s3('{self.minio.endpoint}/bucket/own.csv'"
        self.assertIn("AccessDenied", self.local(select + ", NOSIGN)", env).stderr)
        with mock.patch.dict(os.environ, env):
            server = Server(Path(self.enterContext(tempfile.TemporaryDirectory())))
        self.addCleanup(server.stop)
        self.assert_refusal(server.request(select + ")"), "AccessDenied", "no credentials")

    def test_backup_and_restore(self):
        self.create_every_type("saved")
        self.query("INSERT INTO saved SELECT saved.* FROM saved, numbers(100000) AS copies")
        place = f"S3({self.minio.place('backups/monday')})"
        self.query(f"BACKUP TABLE saved TO {place}")
        self.assert_fails(f"BACKUP TABLE saved TO {place}", "BACKUP_ALREADY_EXISTS")
        self.assert_fails(f"RESTORE TABLE saved AS back FROM {place.replace('monday', 'x')}", "BACKUP_NOT_FOUND")
        self.query(f"RESTORE TABLE saved AS saved_copy FROM {place}")
        self.assert_copied("saved")

    def test_a_backup_brings_no_table_that_its_user_could_not_make(self):
        place = f"S3({self.minio.place('backups/tuesday')})"
        self.query("CREATE TABLE program (n UInt8) ENGINE = Executable('absent', TSV)")
        self.query(f"BACKUP TABLE program TO {place}")
        self.query("CREATE USER restorer")
        self.query("GRANT BACKUP, CREATE, INSERT ON *.* TO restorer")
        restore = f"RESTORE TABLE program AS mine FROM {place}"
        self.assert_fails(restore, "grant S3", user="restorer")
        self.query("GRANT S3 ON *.* TO restorer")
        self.assert_fails(restore, "grant EXECUTABLE", user="restorer")

    def test_grant_and_secrets(self):
        self.query(f"INSERT INTO FUNCTION {self.s3('one.csv')} SELECT 1")
        engine = f"S3({self.minio.place('one.csv')})"
        self.assert_needs_grant("S3", self.s3("one.csv"), engine)
        self.assert_hides_secrets(self.s3("one.csv", "CSV"), engine)
        self.assertEqual(self.query("SELECT * FROM hidden"), "1\n")
