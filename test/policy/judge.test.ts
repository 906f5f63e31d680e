import { describe, expect, test, vi } from "vitest";
import { classifyCommand } from "../../policy/index.ts";
import { judgeCommand } from "../../policy/judge.ts";
import { FAMILIES } from "../../policy/programs/index.ts";

test("every example gets the public classifier's verdict", async () => {
	for (const command of Object.values(FAMILIES).flatMap((rules) =>
		rules.flatMap((rule) => Object.values(rule.examples).flat()),
	)) {
		const { kind, reason } = await judgeCommand(command);
		const verdict = classifyCommand(command);
		expect([command, kind.replace("unproven", "unknown"), reason]).toEqual([command, verdict.kind, verdict.reason]);
	}
});

test("a family of rules is loaded only for a command that needs it", async () => {
	vi.resetModules();
	vi.doMock("../../policy/programs/git.ts", () => Promise.reject(new Error("not to be loaded")));
	const { judgeCommand: judge } = await import("../../policy/judge.ts");
	const judgements = await Promise.all([judge("ls | head"), judge("timeout 5 rm a"), judge("python3.12 --version")]);
	expect(judgements.map(({ kind }) => kind)).toEqual(["read", "write", "read"]);
	await expect(judge("env git status")).rejects.toThrow();
	vi.doUnmock("../../policy/programs/git.ts");
});

describe("the folders that a program may obey", () => {
	test.each([
		['cd "$d" && ls src', []],
		["git status", ["."]],
		['git status; cd "$d"', ["."]],
		["cd a && cd b && git status", [".", "a", "b", "a/b"]],
		["cd a/l/.. && git status", [".", "a/l/..", "a"]],
		["git -C a -C /b status", [".", "a", "/b"]],
		["git -C a ls-remote b", [".", "a", "b", "a/b"]],
		["env -C a sh -c 'git status'", [".", "a"]],
		['git -C "$d" status', [".", undefined]],
		["cd && git status", [".", undefined]],
		["cd - && git status", [".", "-", undefined]],
		["for i in 1 2; do git status; cd a; done", [".", undefined]],
		["find . -execdir git status ';'", [".", undefined]],
		["git ls-remote file:///a%2fb", [".", undefined]],
	])("%s", async (command, folders) => {
		expect(new Set((await judgeCommand(command)).folders)).toEqual(new Set(folders));
	});
});

test.each([
	["ls", false],
	["git stash", undefined],
	["git branch -a", false],
	["make x | head", true],
	["./run $x", true],
])("whether only a rule lets %s through", async (command, isAllowedByRule) => {
	const allow = [["ls"], ["git"], ["make", "x"], { exact: "./run $x" }];
	expect((await judgeCommand(command, { allow })).isAllowedByRule).toBe(isAllowedByRule);
});

test("a change elsewhere is named before a local one", async () => {
	const judgement = await judgeCommand("rm a; sudo ls; rm b");
	expect(judgement).toMatchObject({ reach: "elsewhere", isTempOnly: false, span: { pos: 6, end: 13 } });
});

test("what a command changes in a container is elsewhere", async () => {
	expect((await judgeCommand("docker exec web sh -c 'ls > a'")).reach).toBe("elsewhere");
});

test.each([
	["cd /tmp/x && git commit -m x", true],
	["git -C /tmp/x checkout main", true],
	["cd /tmp/x && git config --global a.b c", false],
	["cd /tmp/x && git -C /p commit", false],
	["cd /tmp/x && git init ../../p", false],
	["git -C /tmp/x commit; rm a", false],
	["git commit -F /tmp/x", false],
])("whether %s changes only a temporary folder", async (command, isTempOnly) => {
	expect(await judgeCommand(command)).toMatchObject({ kind: "write", reach: "local", isTempOnly });
});
