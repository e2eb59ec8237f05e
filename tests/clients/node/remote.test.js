// ClickHouse's own remote(), from the engine that chDB embeds, over the native protocol.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Session } from "chdb";
import { assertCopied, awaitRunning, createEveryType, ports, query } from "./server.js";

const session = new Session();
after(() => session.cleanup());

const clickhouse = (sql) => session.query(sql, "TabSeparated");
const remote = (table) => `remote('127.0.0.1:${ports.tcp_port}', default.${table})`;

before(async () => {
  await query("CREATE TABLE many (n UInt32) ORDER BY n AS SELECT number FROM numbers(300000)");
});

for (const method of ["LZ4", "ZSTD"]) {
  test(`every type makes a round trip in ${method}`, async () => {
    await createEveryType();
    clickhouse(`SET network_compression_method = '${method}'`);
    assert.equal(clickhouse(`SELECT * FROM ${remote("things")}`), await query("SELECT * FROM things"));
    clickhouse(`INSERT INTO FUNCTION ${remote("things_copy")} SELECT * FROM ${remote("things")}`);
    await assertCopied();
  });
}

test("many blocks stream in order", () => {
  const expected = Array.from({ length: 300000 }, (_, n) => `${n}\n`).join("");
  assert.ok(clickhouse(`SELECT n FROM ${remote("many")} ORDER BY n`) === expected);
});

test("filters, aggregates and totals run on the server", () => {
  const sql = `SELECT n % 2 AS k, count() FROM ${remote("many")} WHERE n < 5 GROUP BY k WITH TOTALS ORDER BY k`;
  assert.equal(clickhouse(sql), "0\t3\n1\t2\n\n0\t5\n");
});

test("GLOBAL IN sends an external table", () => {
  assert.equal(
    clickhouse(`SELECT sum(n) FROM ${remote("many")} WHERE n GLOBAL IN (SELECT number FROM numbers(4))`),
    "6\n",
  );
});

test("a query whose rows are not all wanted is cancelled", async () => {
  await query("CREATE VIEW endless AS SELECT number FROM system.numbers");
  assert.equal(clickhouse(`SELECT count() FROM (SELECT * FROM (SELECT * FROM ${remote("endless")}) LIMIT 3)`), "3\n");
  await awaitRunning("endless", 0);
});

test("a user logs in with a password, over TLS", async () => {
  await query("CREATE USER miller IDENTIFIED BY 'grist'");
  await query("GRANT SELECT ON default.many TO miller");
  const many = (password) => `remoteSecure('localhost:${ports.tcp_port_secure}', default.many, 'miller', '${password}')`;
  assert.equal(clickhouse(`SELECT max(n) FROM ${many("grist")}`), "299999\n");
  assert.throws(() => clickhouse(`SELECT max(n) FROM ${many("chaff")}`), /Code: 516/);
});

// This comes last, since chDB puts the rows of a query that failed midway before those of the next.
test("errors keep their codes", () => {
  assert.throws(() => clickhouse(`SELECT throwIf(n = 299999, 'late') FROM ${remote("many")}`), /Code: 395.*late/s);
  assert.throws(() => clickhouse(`SELECT * FROM ${remote("absent")}`), /UNKNOWN_TABLE/);
});
