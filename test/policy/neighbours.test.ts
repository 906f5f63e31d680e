import { expect, test } from "vitest";
import { parametersIn, seemsToDispatch } from "../../policy/dispatchers.ts";
import { classifyCommand } from "../../policy/index.ts";
import { doubtInScript } from "../../policy/sublanguages/javascript.ts";
import { guessLack } from "../../sandbox/guesses.ts";

test.each([
	'const { items } = await tools.search({ query: "constructor" }); return items.map(({ path }) => path);',
	'const r = await tools["shop-list"]({}); if (!r.ok) return r; emit(r.data.content[0].text.split("\\n").at(-1));',
	'const all = await Promise.all(["a", "b"].map((id) => tools.call("get", { id }))); const [a, b] = all; emit({ a, b });',
	"for (let i = 0; i < rows.length; i++) emit(rows[i].name + rows[i + 1]); emit(rows[rows.length - 1]);",
	"const n = {}; for (const { kind } of rows) n[kind] = (n[kind] ?? 0) + 1; emit(`${n[first]} ${Object.entries(n)}`);",
	"try { emit(JSON.parse(text)) } catch (error) { console.log(error.message, { [key]: 1 }) } // constructor",
])("a script stays in its context: %s", (script) => expect(doubtInScript(script)).toBeUndefined());

test.each([
	"emit.constructor('x')",
	"emit.\\u0063onstructor('x')",
	"emit['constructor']('x')",
	"emit['con' + 'structor']('x')",
	"emit[`constructor`]('x')",
	"emit?.[key]?.('x')",
	"const f = emit[key] ?? 0",
	"const f = (emit[key] ||= 0)",
	"tag`${emit[key]}`",
	"const { constructor: f } = emit",
	"const { 'constructor': f } = emit",
	"(({ [key]: f }) => f('x'))(emit)",
	"for (let i = 0; ; ) { i = key; emit[i]('x') }",
	"for (let i = 0; ; ) { i += key; emit[i]('x') }",
	"for (let i = 0; ; ) ((i) => emit[i]('x'))(key)",
	"for (let i = 0; ; ) break; globalThis[name] = key; emit[i]('x')",
	"Reflect.get(emit, key)",
	"Object.getOwnPropertyDescriptors(Object.getPrototypeOf(emit))",
	"emit.__proto__",
	"x instanceof emit[key]",
	"with (emit) x",
	"await import('node:fs')",
	"})(); emit.constructor('x'); (() => {",
	"if (",
	"[".repeat(100_000),
])("a script may leave it: %.80s", (script) => expect(doubtInScript(script)).toBeTypeOf("string"));

test.each([
	["mcp", [], true],
	["run_subagent", [], true],
	["callTool", [], true],
	["hub", ["server", "tool_name"], true],
	["sandbox", ["code"], true],
	["background", ["command"], true],
	["batch", parametersIn({ properties: { steps: { items: { properties: { toolName: {} } } } } }), true],
	["create_issue", ["title", "body", "country_code"], false],
	["create_task", ["name", "tooltip"], false],
])("whether %s with %j seems to dispatch", (name, parameters, does) => {
	expect(seemsToDispatch(name, parameters)).toBe(does);
});

test.each([
	["ssh box uptime", "unknown"],
	["ssh -i key -l rm box -p 22 cat /etc/hosts", "unknown"],
	['ssh box cat "$file"', "unknown"],
	["ssh -tp 22 box rm -rf app", "write"],
	['ssh -oBatchMode=yes box "cd app && git pull"', "write"],
	["ssh box -- echo x '>' /etc/motd", "write"],
	['ssh box rm "$file"', "write"],
	["ssh box rm -rf /tmp/app", "write"],
	["ssh box uptime > /tmp/up.txt", "unknown"],
	["tracker issue delete 12", "write"],
	["tracker add-comment 12 hi 2>&1 | tail", "write"],
	["tracker me && ./bin/tracker issue move AB-1 Done", "write"],
	["ssh box tracker issue close 1", "write"],
	["tracker release list", "unknown"],
	["tracker search delete", "unknown"],
	["tracker issues --state open", "unknown"],
	["tracker run report", "unknown"],
	["./gradlew clean test", "unknown"],
	["pytest create", "unknown"],
])("a change in %s is guessed only on request", (command, kind) => {
	expect([classifyCommand(command).kind, classifyCommand(command, { guessesChanges: true }).kind]).toEqual([
		"unknown",
		kind,
	]);
});

test("a remembered prefix does not cover a writing verb after it", () => {
	const allow = [{ remembered: ["tracker", "issue"] }, { remembered: ["cargo", "test"] }];
	const commands = [
		"tracker issue 12",
		"tracker issue view 1",
		"cargo test merge",
		"tracker issue close 1",
		"tracker issue -q add-label x",
	];
	expect(commands.map((command) => classifyCommand(command, { allow }).kind)).toEqual([
		"read",
		"read",
		"read",
		"unknown",
		"unknown",
	]);
});

test.each([
	["socket", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"],
	["socket", "failed to connect to local tailscaled; it doesn't appear to be running"],
	["socket", "Error: Could not find a working container runtime strategy"],
	["socket", "docker.errors.DockerException: Error while fetching server API version"],
	["socket", "ssh: Could not resolve hostname box: Temporary failure in name resolution"],
	["socket", "Error: connect ENOENT /run/app.sock"],
	["login", "To get started with GitHub CLI, please run:  gh auth login"],
	["login", "Unable to locate credentials. You can configure credentials by running aws configure."],
	["socket", "    s.connect(path)\nPermissionError: [Errno 13] Permission denied"],
	["socket", "curl: (7) Failed to connect to localhost port 80 after 0 ms: Couldn't connect to server"],
	["login", "curl: (22) The requested URL returned error: 401"],
	["login", "error: not logged in"],
	[undefined, "Error: connect ECONNREFUSED 127.0.0.1:8080"],
	["login", "Error: LINEAR_API_KEY is not set"],
	[undefined, "✓ fails when not logged in"],
	[undefined, "FAIL src/login.test.ts: expected 401 to be 200"],
	[undefined, "SyntaxError: Unexpected token"],
])("a client lacks %s if it says: %s", (lack, output) => {
	expect(["socket", "login"].find((one) => guessLack(output, one))).toBe(lack);
});
