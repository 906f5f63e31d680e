import { classifyCommand, classifyTool } from "pi-discuss-mode/policy";
import { allowedInPlan, isSafeCommand } from "pi-discuss-mode/utils";
import { expect, test } from "vitest";

// A program written for the first release. It passes there too, so nothing here may be changed to suit a later one.

test("the helpers answer as they did", () => {
	expect(["git log | head", "make", "rm a"].map((command) => isSafeCommand(command))).toEqual([true, false, false]);
	expect(["Grep", "webfetch", "bash", "edit"].map((name) => allowedInPlan(name))).toEqual([true, true, false, false]);
});

test("a command's verdict has the fields that it had", () => {
	expect(classifyCommand("sort -o a b")).toMatchObject({
		kind: "write",
		reason: "`sort -o` writes a file",
		span: { pos: 5, end: 9 },
	});
	expect(classifyCommand("npm test")).toMatchObject({ kind: "unknown", prefixes: [["npm", "test"]] });
	expect(classifyCommand('cd "$(pwd)/x" && git status')).toMatchObject({ kind: "read", roams: true });
	expect(classifyCommand("echo '")).toMatchObject({ kind: "refused" });
});

test.each([
	["make check", { allow: [["make", "check"]] }, "read"],
	["make check", { allow: [{ exact: "make check" }] }, "read"],
	["cat a", { deny: [["cat"]] }, "refused"],
	["name=1; ls", { environment: {} }, "read"],
	["name=1; ls", { environment: { name: "0" } }, "unknown"],
	["touch /tmp/p/a", {}, "unknown"],
	["touch /tmp/p/a", { project: "/tmp/p" }, "write"],
	["ls", { dialect: "posix" }, "read"],
])("`%s` with the options %j is %s", (command, options, kind) => {
	expect(classifyCommand(command, options).kind).toBe(kind);
});

const facts = () => ({ origin: "builtin:mcp", namespace: "mcp__s", readOnlyHint: true });

test.each([
	["edit", undefined, "write"],
	["other", { allow: ["oth*"] }, "read"],
	["read", { deny: ["read"] }, "refused"],
	["mcp__s__show", { facts }, "read"],
	["mcp__s__show", { facts, trustHints: false }, "unknown"],
])("the tool %s with the options %j is %s", (name, options, kind) => {
	expect(classifyTool(name, options).kind).toBe(kind);
});
