// @clickhouse/client, over HTTP.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { test } from "node:test";
import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { assertCopied, awaitRunning, certificate, createEveryType, ports, query, url } from "./server.js";

function connect(context, options = {}) {
  const client = createClient({ url, log: { level: ClickHouseLogLevel.OFF }, ...options });
  context.after(() => client.close());
  return client;
}

const rowsOf = async (client, sql, options = {}) =>
  (await client.query({ query: sql, format: "JSONEachRow", ...options })).json();

for (const compressed of [false, true]) {
  test(`every type makes a round trip, with compression ${compressed ? "on" : "off"}`, async (context) => {
    const client = connect(context, {
      compression: { request: compressed, response: compressed },
      clickhouse_settings: { output_format_json_quote_64bit_integers: 1, output_format_json_quote_decimals: 1 },
    });
    await createEveryType();
    const result = await client.query({ query: "SELECT * FROM things", format: "JSONEachRow" });
    assert.equal(result.response_headers["content-encoding"], compressed ? "gzip" : undefined);
    const { summary } = await client.insert({
      table: "things_copy",
      values: await result.json(),
      format: "JSONEachRow",
    });
    assert.equal(summary.written_rows, "1");
    await assertCopied();
  });
}

test("parameters keep their values", async (context) => {
  const values = { text: "it's\t\\ é\n", list: ["a'b", null], nothing: null, flag: true };
  const sql = `SELECT {text:String} AS text, {list:Array(Nullable(String))} AS list, {nothing:Nullable(UInt8)} AS nothing,
               {flag:Bool} AS flag, {time:DateTime64(3, 'UTC')} AS time, {pairs:Map(String, UInt8)} AS pairs`;
  const query_params = { ...values, time: new Date("2024-02-29T01:02:03.456Z"), pairs: new Map([["k", 1]]) };
  assert.deepEqual(await rowsOf(connect(context), sql, { query_params }), [
    { ...values, time: "2024-02-29 01:02:03.456", pairs: { k: 1 } },
  ]);
});

test("a session keeps its temporary tables", async (context) => {
  const client = connect(context, { session_id: "mine" });
  assert.ok((await client.ping({ select: true })).success);
  await client.command({ query: "CREATE TEMPORARY TABLE kept AS SELECT 7 AS n" });
  const { meta, data } = await (await client.query({ query: "SELECT n FROM kept" })).json();
  assert.deepEqual([meta, data], [[{ name: "n", type: "UInt8" }], [{ n: 7 }]]);
});

test("rows stream both ways", async (context) => {
  const client = connect(context);
  await client.command({ query: "CREATE TABLE streamed (n UInt32) ORDER BY n" });
  const values = Readable.from(Array.from({ length: 200000 }, (_, n) => ({ n })));
  await client.insert({ table: "streamed", values, format: "JSONEachRow" });
  let next = 0;
  const result = await client.query({ query: "SELECT n FROM streamed ORDER BY n", format: "JSONEachRow" });
  for await (const rows of result.stream()) for (const row of rows) assert.equal(row.json().n, next++);
  assert.equal(next, 200000);
});

test("an abort cancels the query", async (context) => {
  const controller = new AbortController();
  const sql = "SELECT sum(number) AS endless FROM system.numbers";
  const aborted = assert.rejects(rowsOf(connect(context), sql, { abort_signal: controller.signal }), /abort/);
  await awaitRunning("AS endless", 1);
  controller.abort();
  await aborted;
  await awaitRunning("AS endless", 0);
});

test("errors have their codes, and one that comes midway ends the stream", async (context) => {
  const client = connect(context);
  await assert.rejects(rowsOf(client, "SELECT absent"), { code: "47", type: "UNKNOWN_IDENTIFIER" });
  await assert.rejects(rowsOf(connect(context, { username: "nobody" }), "SELECT 1"), { type: "AUTHENTICATION_FAILED" });

  const sql = "SELECT throwIf(number = 900000, 'midway') FROM numbers(1000000)";
  await assert.rejects((await client.query({ query: sql, format: "JSONEachRow" })).stream().toArray(), /midway/);

  await query("CREATE TABLE numeric (n UInt8) ORDER BY n");
  const insertion = client.insert({ table: "numeric", values: [{ n: 1 }, { n: "x" }], format: "JSONEachRow" });
  await assert.rejects(insertion, { type: /CANNOT_PARSE/ });
  assert.equal(await query("SELECT count() FROM numeric"), "0\n");
});

test("TLS", async (context) => {
  const secure = `https://127.0.0.1:${ports.https_port}`;
  const trusting = connect(context, { url: secure, tls: { ca_cert: readFileSync(certificate) } });
  assert.deepEqual(await rowsOf(trusting, "SELECT 1 AS n"), [{ n: 1 }]);
  await assert.rejects(rowsOf(connect(context, { url: secure }), "SELECT 1"), /self-signed/);
});
