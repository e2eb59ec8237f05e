"""The schemas of Protobuf and CapnProto on a server."""

from harness import ServerTest

PROTO = 'syntax = "proto3"; {} message Row {{ uint32 n = 1; }}'
CAPNP = "@0xa1b2c3d4e5f60718; {} struct Row {{ n @0 :UInt32; }}"


class SchemasTest(ServerTest):
    def setUp(self):
        self.schemas = self.server.folder / "data/format_schemas"
        (self.server.folder / "outside.proto").write_text(PROTO.format(""))
        (self.server.folder / "outside.capnp").write_text(CAPNP.format("").replace("0xa1", "0xb1"))

    def test_rows_go_out_and_come_back(self):
        (self.schemas / "shop").mkdir()
        (self.schemas / "shop/part.proto").write_text('syntax = "proto3"; message Part {}')
        (self.schemas / "shop/own.proto").write_text(PROTO.format('import "part.proto";'))
        (self.schemas / "shop/own.capnp").write_text(CAPNP.format(""))
        self.server.query("CREATE TABLE rows (n UInt32) ENGINE = Memory")
        for name in ("Protobuf", "CapnProto", "Avro", "MsgPack", "Native"):
            data = self.server.request(f"SELECT toUInt32(7) AS n FORMAT {name}", format_schema="shop/own:Row").body
            reply = self.server.request(data, query=f"INSERT INTO rows FORMAT {name}", format_schema="shop/own:Row")
            self.assertEqual(reply.status, 200, reply.body)
        self.assertEqual(self.server.query("SELECT * FROM rows"), "7\n" * 5)

    def test_schemas_and_their_imports_stay_in_their_directory(self):
        (self.schemas / "link").symlink_to(self.server.folder)
        for path in ("../../outside", "link/outside", f"{self.server.folder}/outside"):
            for name in ("Protobuf", "CapnProto"):
                reply = self.server.request(f"SELECT 1 AS n FORMAT {name}", format_schema=f"{path}:Row")
                self.assertIn(b"DATABASE_ACCESS_DENIED", reply.body)
        importing = {
            "Protobuf": PROTO.format('import "link/outside.proto";'),
            "CapnProto": CAPNP.format('using Other = import "../../outside.capnp";'),
        }
        for name, text in importing.items():
            reply = self.server.request(
                f"SELECT 1 AS n FORMAT {name}", format_schema=text, format_schema_source="string"
            )
            self.assertIn(b"DATABASE_ACCESS_DENIED", reply.body)
