// The server that test_node.py has started.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

export const { ports, certificate, everyType } = JSON.parse(process.env.MILLRACE_SERVER);
export const url = `http://127.0.0.1:${ports.http_port}`;

export async function query(sql, parameters = {}) {
  const response = await fetch(`${url}/?${new URLSearchParams(parameters)}`, { method: "POST", body: sql });
  const text = await response.text();
  assert.ok(response.ok, text);
  return text;
}

/** Makes `things` with one row of every type, and an empty `things_copy`. */
export async function createEveryType() {
  const columns = Object.keys(everyType).map((type, index) => `c${index} ${type}`);
  for (const name of ["things", "things_copy"]) await query(`CREATE OR REPLACE TABLE ${name} (${columns}) ORDER BY c0`);
  await query(`INSERT INTO things VALUES (${Object.values(everyType)})`);
}

export async function assertCopied() {
  assert.equal(await query("SELECT * FROM things_copy"), await query("SELECT * FROM things"));
}

/** Waits until the number of running queries whose text has the marker is `count`. */
export async function awaitRunning(marker, count) {
  const sql = "SELECT count() FROM system.processes WHERE position(query, {marker:String})";
  for (let attempt = 0; Number(await query(sql, { param_marker: marker })) !== count; ++attempt) {
    assert.ok(attempt < 1000, `${count} queries with ${marker} were awaited`);
    await setTimeout(20);
  }
}
