import { expect, test } from "vitest";
import { classifyTool } from "../../policy/index.ts";
import { allowedInPlan, isSafeCommand } from "../../utils.ts";

const mcp = (name, hints) =>
	classifyTool(`mcp__s__${name}`, { facts: () => ({ origin: "builtin:mcp", namespace: "mcp__s", ...hints }) }).kind;

test.each(["get_issue", "listFiles", "search", "READ_FILE", "getHTTPStatus", "list_commits"])(
	"the MCP tool %s reads",
	(name) => {
		expect(mcp(name)).toBe("read");
	},
);

test.each([
	"create_issue",
	"get_or_make",
	"findAndReplace",
	"getURLDelete",
	"getter",
	"issue_get",
	"query",
	"list_delete2",
])("the MCP tool %s is unproven", (name) => {
	expect(mcp(name)).toBe("unknown");
});

test("hints beat the name", () => {
	expect(mcp("create", { readOnlyHint: true })).toBe("read");
	expect(mcp("get", { readOnlyHint: false })).toBe("unknown");
	expect(mcp("get", { destructiveHint: true })).toBe("unknown");
});

test("codemode passes only if it is Pi's own", () => {
	expect(classifyTool("codemode", { facts: () => ({ origin: "builtin:codemode" }) }).kind).toBe("read");
	expect(classifyTool("codemode", { facts: () => ({ origin: "/other.ts" }) }).kind).toBe("unknown");
	expect(classifyTool("powershell", { facts: () => ({ origin: "builtin:powershell" }) }).kind).toBe("unknown");
});

test("allow never lifts edit, write or bash, and deny beats everything", () => {
	const kinds = (options) =>
		["edit", "write", "bash", "read", "other"].map((name) => classifyTool(name, options).kind).join();
	expect(kinds({ allow: ["*"] })).toBe("write,write,unknown,read,read");
	expect(kinds({ allow: ["*"], deny: ["r*d", "o*h*r", "bash*h"] })).toBe("write,write,unknown,refused,refused");
});

test("allowedInPlan knows the reading tools in any letter case", () => {
	const reading = ["Read", "View", "Glob", "Grep", "WebSearch", "read", "FIND", "ls"];
	expect([...reading, "Edit", "Write", "Bash", "frob", "", "constructor"].filter(allowedInPlan)).toEqual(reading);
});

test("isSafeCommand is true only for a proven read", () => {
	const reads = [
		"  ls -la",
		'echo "rm file"',
		"wget -O - https://example.com",
		"node --version",
		"python --version",
		"top",
		"htop",
		"less a",
	];
	const others = ["", " ", "rm a", "npm test", "sudo ls", "vim a", "kill 1", "reboot", "git push", undefined];
	expect([...reads, ...others].filter((command) => isSafeCommand(command))).toEqual(reads);
});
