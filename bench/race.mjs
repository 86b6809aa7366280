// The timing half of bench/race, which runs it in a scratch folder.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

const [binary, site, count, browser] = process.argv.slice(2);
const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const VIEWPORTS = { mobile: "375x812", tablet: "768x1024", desktop: "1300x800" };
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

let addedCss = "";
const server = http.createServer((request, response) => {
  const file = path.join(site, path.normalize(new URL(request.url ?? "", "http://site").pathname));
  fs.readFile(file, (error, body) => {
    if (error) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream" });
    response.end(file.endsWith(".html") ? `${body}<style>${addedCss}</style>` : body);
  });
});
await once(server.listen(0, "127.0.0.1"), "listening");
const base = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

const index = path.join(site, "index.json");
const isStorybook = fs.existsSync(index);
const all = isStorybook
  ? Object.values(JSON.parse(fs.readFileSync(index, "utf8")).entries).filter((entry) => entry.type === "story").map((entry) => entry.id)
  : fs.readdirSync(site, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".html")).sort();
const stride = Math.max(1, Math.floor(all.length / Number(count)));
const names = all.filter((_, at) => at % stride === stride - 1).slice(0, Number(count));

const urls = names.map((name) => `${base}/${isStorybook ? `iframe.html?viewMode=story&id=${name}` : name}`);
const launchOptions = { executablePath: browser, args: [LOOPBACK_ONLY] };
fs.writeFileSync("shots.json", JSON.stringify({ urls, sizes: Object.values(VIEWPORTS), isStorybook, launchOptions }));
const project = { name: "race", base_url: base, ...(isStorybook ? { storybook: { include: names } } : { pages: names }) };
fs.writeFileSync("race.yaml", JSON.stringify({ viewports: VIEWPORTS, browser_path: browser, browser_args: [LOOPBACK_ONLY], projects: [project] }));
for (const folder of ["baselines", "shots.spec.mjs-snapshots"]) fs.rmSync(folder, { recursive: true, force: true });

/** @param {string} program @param {string[]} args @returns {Promise<number>} Seconds. */
async function time(program, args) {
  const start = performance.now();
  await once(spawn(program, args, { stdio: "ignore", env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_NAME: "theirs.json" } }), "exit");
  return (performance.now() - start) / 1000;
}

/** @param {string[]} args */
const playwright = (...args) => time("node_modules/.bin/playwright", ["test", "--fully-parallel", "--workers=3", "--reporter=json", ...args]);

/** @param {string} label @param {number} theirs @param {string[]} args */
async function compare(label, theirs, ...args) {
  const ours = await time(binary, ["run", "race.yaml", ...args]);
  /** @type {{status: string}[]} */
  const shots = JSON.parse(fs.readFileSync("reports/race/results.json", "utf8")).shots;
  const verdicts = [...new Set(shots.map((shot) => shot.status))].map((status) => `${shots.filter((shot) => shot.status === status).length} ${status}`);
  const failed = JSON.parse(fs.readFileSync("theirs.json", "utf8")).stats.unexpected;
  console.log(`${label}: ${(theirs / ours).toFixed(2)}x. stillframe ${ours.toFixed(1)} s (${verdicts.join(", ")}), Playwright ${theirs.toFixed(1)} s (${failed} failed)`);
}

/** @param {string} folder */
const bytesIn = (folder) => fs.readdirSync(folder).reduce((sum, file) => sum + fs.statSync(path.join(folder, file)).size, 0);

await playwright("--update-snapshots=all");
await time(binary, ["update", "race.yaml"]);
console.log(`baseline bytes: ${(bytesIn("baselines/race/race") / bytesIn("shots.spec.mjs-snapshots")).toFixed(2)} of Playwright's`);
const unchanged = await playwright();
await compare("unchanged", unchanged);
await compare("warm", unchanged, "--set", "isolation=warm");
addedCss = "body { padding-top: 8px !important }";
await compare("changed", await playwright());
server.close();
