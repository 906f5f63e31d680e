import { createMcpToolName } from "@earendil-works/pi-mcp";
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

test.each(["create_issue", "get_or_make", "findAndReplace", "getURLDelete", "getter", "query", "list_delete2"])(
	"the MCP tool %s is unproven",
	(name) => {
		expect(mcp(name)).toBe("unknown");
	},
);

const others = (kind, names) => names.split(/\s+/).filter((name) => mcp(name) !== kind);

test("the reading verb need not come first", () => {
	const names = `jira_search slack_list_channels issue_get confluence_get_page brave_web_search notion_fetch API_get_user
		channels_list s_list slack_read_thread get_pull_request github_list_pull_requests list_open_issues get_latest_release
		user_list issue_read web_fetch`;
	expect(others("read", names)).toEqual([]);
});

test("a name with a writing word, or in which the reading word may be a noun, is unproven", () => {
	const names = `reorder_list mute_view reset_count frob_list frob_view frob_count mark_read frob_as_read frob_list_item
		frob_list_items frob_list_to_top create_saved_search jira_search_and_frob slack_list_delete fetch_unsubscribe
		open_search pull_list_data share_list_link get_refresh_token process_list git_fetch search_index_optimize
		user_list_add frob_user_list`;
	expect(others("unknown", names)).toEqual([]);
});

test("a name that Pi has cut or blanked out is not judged", () => {
	const named = (tool) => mcp(createMcpToolName("s", tool).slice("mcp__s__".length));
	const start = "get_the_oldest_records_of_every_customer_in_the_";
	expect([`${start}region`, `${start}regional`].map(named)).toEqual(["read", "read"]);
	expect([`${start}region_and_delete`, "get_削除", "削除_get_all"].map(named)).toEqual([
		"unknown",
		"unknown",
		"unknown",
	]);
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

test("a pattern for tools matches in any letter case", () => {
	expect(classifyTool("bash", { deny: ["Bash"] }).kind).toBe("refused");
	expect(classifyTool("WebFetch", { allow: ["web*"] }).kind).toBe("read");
	expect(classifyTool("bash", { allow: ["Bash"] }).kind).toBe("unknown");
});
