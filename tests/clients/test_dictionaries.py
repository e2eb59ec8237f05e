"""Dictionaries whose source names a server."""

from harness import ServerTest


class SourcePortTest(ServerTest):
    def test_only_the_servers_own_native_ports_stand_for_it(self) -> None:
        self.server.query("CREATE TABLE source (id UInt64, name String) ENGINE = Memory AS SELECT 1, 'here'")
        for name, port in self.server.ports.items():
            self.server.query(
                f"CREATE DICTIONARY {name} (id UInt64, name String) PRIMARY KEY id"
                f" SOURCE(CLICKHOUSE(HOST 'localhost' PORT {port} TABLE 'source')) LAYOUT(FLAT())"
            )
            reply = self.server.request(f"SELECT dictGet('{name}', 'name', 1)")
            self.assertIn("here\n" if name.startswith("tcp") else "NOT_IMPLEMENTED", reply.body.decode())
