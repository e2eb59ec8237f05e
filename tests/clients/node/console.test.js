// The web console, in the Chromium that is on PATH.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, afterEach, beforeEach, test } from "node:test";
import { chromium } from "playwright-core";
import { awaitRunning, query, url } from "./server.js";

const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

let page;
let faults;

beforeEach(async () => {
  page = await browser.newPage();
  page.setDefaultTimeout(15000);
  faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto(`${url}/play`);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(faults, []);
});

async function run(sql) {
  await page.fill("#editor", sql);
  await page.keyboard.press("Control+Enter");
}
const open = (name) => page.getByRole("tab", { name }).click();
const see = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

test("a query gives a table, a chart and a pipeline with one bottleneck", async () => {
  await run("SELECT number % 3 AS k, count() AS n FROM numbers(300000) GROUP BY k ORDER BY k");
  await see("#status", "3 rows in");
  assert.deepEqual(await page.locator("#result tbody td").allTextContents(), [
    "0",
    "100000",
    "1",
    "100000",
    "2",
    "100000",
  ]);
  await open("Chart");
  await see("#chart canvas");
  await open("Pipeline");
  await see("#pipeline .processor", /Aggregat.*ms300K/);
  assert.equal(await page.locator("#pipeline .bottleneck").count(), 1);
  assert.ok((await page.locator("#pipeline .edge").count()) >= 3);
});

test("markup in data, names, errors and the editor stays text", async () => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await query(`CREATE TABLE "${markup}" ENGINE = Memory AS SELECT '${markup}' AS label, 1 AS "${markup}"`);
  await page.getByRole("button", { name: "Connect" }).click();
  await page.locator("nav summary", { hasText: markup }).click();
  await see("nav p", markup);
  await page.getByRole("button", { name: "Show rows" }).click();
  for (const place of ["#editor", "#result th", "#result td"]) await see(place, markup);
  await open("Chart");
  await see("#chart .u-legend", markup);
  await run(`SELECT throwIf(1, '${markup}')`);
  await see("#result [role=alert]", markup);
  assert.equal(await page.locator("img, b").count(), 0);
});

test("the page's policy blocks a script that got in", async () => {
  await assert.rejects(page.addScriptTag({ content: "window.ran = true" }));
  assert.equal(await page.evaluate("window.ran"), undefined);
  faults = [];
});

test("an endless result is cut short, and its query cancelled", async () => {
  await run("SELECT number AS unending FROM system.numbers");
  await see("#status", "first 1000 rows");
  await awaitRunning("AS unending", 0);
});

test("a running query is listed and can be killed", async () => {
  const killed = assert.rejects(query("SELECT sum(number) AS endless FROM system.numbers"), /QUERY_WAS_CANCELLED/);
  await open("Running");
  await page.locator("#running tr", { hasText: "AS endless" }).getByRole("button", { name: "Kill" }).click();
  await killed;
});

test("queries run as the user who is named", async () => {
  await query("CREATE USER miller IDENTIFIED BY 'grüße'");
  await page.getByLabel("User").fill("miller");
  await run("SELECT currentUser()");
  await see("#result [role=alert]", "AUTHENTICATION_FAILED");
  await page.getByLabel("Password").fill("grüße");
  await run("SELECT currentUser()");
  await see("#result td", "miller");
});
