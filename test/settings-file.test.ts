import {
	lstatSync,
	mkdtempSync,
	readdirSync,
	readFileSync,
	rmSync,
	statSync,
	symlinkSync,
	writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { addToList, removeFromList } from "../mode/settings/edit.ts";
import { readSettings } from "../mode/settings/merge.ts";
import { DEFAULTS } from "../mode/settings/values.ts";

let folder = "";
let file = "";
beforeEach(() => {
	folder = mkdtempSync(join(tmpdir(), "pi-settings-"));
	file = join(folder, "discuss-mode.json");
	return () => rmSync(folder, { recursive: true });
});

function read(content, projectContent = "") {
	const own = join(folder, "own.json");
	if (content !== undefined) writeFileSync(file, content);
	writeFileSync(own, projectContent);
	return readSettings(file, { folder, file: own });
}

const ALLOW = ["commands", "allow"];
const SAMPLE = '{\n  // café\n  "startIn": "plan",\n  "commands": { "allow": ["naïve ls",], },\n}\n';
const ENCODINGS = {
	"UTF-8": (text) => Buffer.from(text),
	"UTF-8 with a BOM and CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
	"UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
	"UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
	"UTF-16 without a BOM": (text) => Buffer.from(text, "utf16le"),
	"Latin-1": (text) => Buffer.from(text, "latin1"),
};

test.each(Object.entries(ENCODINGS))("a file in %s opens, and is saved the same way", async (_name, encode) => {
	expect(read(encode(SAMPLE))).toMatchObject({
		problems: [],
		settings: { startIn: "plan", commands: { allow: [["naïve", "ls"]] } },
	});
	await addToList(file, ALLOW, ["日本 ls"]);
	expect(read().settings.commands.allow).toEqual([
		["日本", "ls"],
		["naïve", "ls"],
	]);
	const start = encode(SAMPLE.slice(0, SAMPLE.indexOf('"commands"')));
	expect(readFileSync(file).subarray(0, start.length)).toEqual(start);
});

test.each(["", "  \r\n", "\ufeff", "// nothing yet", "{}"])(
	"%j is the defaults, and takes a first rule",
	async (content) => {
		expect(read(content)).toEqual({ settings: DEFAULTS, rules: [], problems: [] });
		await addToList(file, ALLOW, ["make"]);
		expect(read().settings.commands.allow).toEqual([["make"]]);
		expect(readFileSync(file, "utf8").includes("nothing yet")).toBe(content.includes("nothing yet"));
	},
);

test("the settings of format 1 open whole", () => {
	const { settings, problems } = readSettings(join(import.meta.dirname, "fixtures/settings-v1.jsonc"), {
		folder: "/work",
		file,
	});
	expect(problems).toEqual([]);
	expect(settings).toEqual({
		startIn: "discuss",
		sandbox: "all",
		onUnknown: "block",
		hideTools: true,
		commands: { allow: [["aws", "s3", "ls"], { exact: "python3 -c 'print(1)'" }, ["make", "check"]], deny: [["curl"]] },
		tools: { allow: ["jira_*"], deny: ["web_fetch", "jira_admin"], trustHints: false },
		discuss: { command: "talk", shortcut: "ctrl+alt+t", prompt: "Be brief." },
		plan: { command: "design", shortcut: "f6", prompt: "Plan small steps.", model: "acme/org/large" },
		explain: { key: "alt+e", model: "acme/small", permissionSystem: false },
	});
});

test.each([
	['"sandbx": "off"', /"sandbx" is not a setting here \(the nearest is "sandbox"\)/],
	['"sandbox": "al"', /"sandbox" must be one of "auto", "off", "all" \(the nearest is "all"\)/],
	['"hideTools": "true"', /"hideTools" must be true or false/],
	['"tools": { "Deny": ["x"] }', /"tools.Deny".*nearest is "deny"/],
	['"commands": { "deny": "curl" }', /"commands.deny" must be a list/],
	['"commands": { "allow": ["ls | sh"] }', /"commands.allow\[0\]" must be plain words/],
	['"commands": { "allow": ["echo \'a"] }', /must be plain words/],
	['"commands": { "allow": ["$EDITOR"] }', /must be plain words/],
	['"commands": { "allow": [""] }', /must be plain words/],
	['"commands": { "allow": [{ "exakt": "x" }] }', /nearest is "exact"/],
	['"projects": { "here": {} }', /"projects.here" must be an absolute path/],
	['"discuss": { "shortcut": "d" }', /"discuss.shortcut" must be a key/],
	['"plan": { "model": "large" }', /provider\/id/],
	['"__proto__": { "sandbox": "off" }', /"__proto__" is not a setting/],
	['"startIn": "off"', /given twice/],
])("%s is reported with its file and line, and the rest applies", (entry, problem) => {
	const { settings, problems } = read(`{ "startIn": "plan",\n${entry} }`);
	expect(problems[0]).toContain(`${file}: line 2: `);
	expect(problems[0]).toMatch(problem);
	expect(settings).toEqual({ ...DEFAULTS, startIn: "plan" });
});

test("one bad entry of a list does not cost the others", () => {
	expect(read('{ "commands": { "deny": [7, "curl"] } }').settings.commands.deny).toEqual([["curl"]]);
});

test.each([
	["a missing comma", '{\n"startIn": "plan"\n"sandbox": "off" }', /line 3: comma expected/],
	["a list", "[]", /line 1: the settings must be an object/],
	["over 1 MiB", `{ "startIn": "plan" }${" ".repeat(1024 * 1024)}`, /larger than 1 MiB/],
])("a file that is %s gives the defaults and is never overwritten", async (_name, content, problem) => {
	expect(read(content)).toMatchObject({ settings: DEFAULTS, problems: [expect.stringMatching(problem)] });
	await expect(addToList(file, ALLOW, ["make"])).rejects.toThrow(problem);
	expect(readFileSync(file, "utf8")).toBe(content);
});

test("a project's own file can only tighten", () => {
	const own = {
		startIn: "off",
		sandbox: "off",
		commands: { allow: ["make"], deny: ["curl"] },
		tools: { allow: ["*"] },
	};
	const { settings, problems } = read('{ "startIn": "discuss" }', JSON.stringify(own));
	expect(settings).toEqual({ ...DEFAULTS, startIn: "discuss", commands: { allow: [], deny: [["curl"]] } });
	expect(problems.at(-1)).toMatch(/can only set/);
	expect(read("{}", '{ "startIn": "plan" }').settings.startIn).toBe("plan");
});

test("a save keeps the link, the mode and the comments, and leaves no other file", async () => {
	const text =
		'{\n\t"commands": {\n\t\t"allow": [\n\t\t\t// first\n\t\t\t"a b", // why a\n\t\t\t"c d" // why c\n\t\t]\n\t}\n}\n';
	const target = join(folder, "dotfiles.json");
	writeFileSync(target, text, { mode: 0o640 });
	symlinkSync("dotfiles.json", file);
	await addToList(file, ALLOW, ["e f", "a b"]);
	expect(readFileSync(file, "utf8")).toMatch(/"e f",.*\/\/ first\n\t+"a b", \/\/ why a\n/s);
	await removeFromList(file, ALLOW, "e f");
	expect(readFileSync(file, "utf8")).toBe(text);
	await removeFromList(file, ALLOW, "c d");
	expect(readFileSync(file, "utf8")).toBe(text.replace('"a b",', '"a b"').replace('"c d"', ""));
	expect([lstatSync(file).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
	expect(readdirSync(folder).sort()).toEqual(["discuss-mode.json", "dotfiles.json"]);
});

test.each(["a", "b", "c"])("removing %s from a one-line list leaves strict JSON", async (rule) => {
	writeFileSync(file, '{ "commands": { "allow": ["a", "b", "c"] } }');
	await removeFromList(file, ALLOW, rule);
	expect(JSON.parse(readFileSync(file, "utf8")).commands.allow).toEqual(
		["a", "b", "c"].filter((other) => other !== rule),
	);
});
