import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { plain } from "../../lib/text.ts";
import { PI_CLI, ROOT } from "../paths.ts";
import { treeHash } from "../tree-hash.ts";
import { OPENING } from "./scripted-model.ts";

const FILES: Readonly<Record<string, string>> = {
	"package.json": '{ "type": "module" }\n',
	"cart.js": `export function total(prices) {
	let sum = 0;
	for (let i = 1; i < prices.length; i++) sum += prices[i];
	return sum;
}
`,
	"cart.test.js": `import { total } from "./cart.js";

const sum = total([3, 4]);
console.log(sum === 7 ? "PASS" : \`FAIL: total([3, 4]) is \${sum}, not 7\`);
process.exitCode = sum === 7 ? 0 : 1;
`,
};

function printEvent(event: AgentSessionEvent): void {
	if (event.type === "tool_execution_start") {
		console.log(`\n${event.toolName === "bash" ? `$ ${event.args.command}` : `${event.toolName} ${event.args.path}`}`);
	} else if (
		event.type === "message_end" &&
		(event.message.role === "toolResult" || event.message.role === "assistant")
	) {
		const { diff = "" } = ("details" in event.message && (event.message.details as { diff?: string })) || {};
		const text = plain(
			[diff, ...event.message.content.map((block) => (block.type === "text" ? block.text : ""))].join("\n"),
		)
			.replace(/^\n+/, "")
			.trimEnd();
		if (text)
			console.log(
				event.message.role === "assistant"
					? `\nScripted model: ${text.split("\n")[0]}`
					: text.replace(/\n+/g, "\n").replace(/^/gm, "  "),
			);
	}
}

const scratch = mkdtempSync(join(tmpdir(), "pi-demo-"));
try {
	const project = join(scratch, "shop");
	const agent = join(scratch, "agent");
	for (const folder of [project, agent]) mkdirSync(folder);
	for (const [name, text] of Object.entries(FILES)) writeFileSync(join(project, name), text);
	writeFileSync(join(agent, "settings.json"), JSON.stringify({ quietStartup: true }));
	const before = treeHash(project);

	const isInteractive = process.stdin.isTTY && process.stdout.isTTY;
	const extensions = [ROOT, join(import.meta.dirname, "scripted-model.ts")].flatMap((path) => ["--extension", path]);
	const args = [
		PI_CLI,
		...extensions,
		"--model",
		"scripted/not-an-ai",
		"--no-session",
		...(isInteractive ? [] : ["--mode", "json"]),
	];
	if (!isInteractive)
		console.log(`The real Pi, in discuss mode, with a scripted model (no AI, no account).\n\nYou: ${OPENING}`);
	const { status, stdout } = spawnSync(process.execPath, [...args, ...process.argv.slice(2), "--discuss", OPENING], {
		cwd: project,
		env: { ...process.env, PI_CODING_AGENT_DIR: agent, PI_OFFLINE: "1" },
		stdio: isInteractive ? "inherit" : ["ignore", "pipe", "inherit"],
		encoding: "utf8",
	});
	for (const line of stdout?.split("\n") ?? []) if (line) printEvent(JSON.parse(line));

	const after = treeHash(project);
	const hashes = `tree hash ${before.slice(0, 12)} before, ${after.slice(0, 12)} after`;
	if (after === before) console.log(`\nThe project is unchanged (${hashes}).`);
	else console.log(`\nThe project has changed (${hashes}), as it does once you apply a proposal or end the mode.`);
	// Without a terminal nobody can have done either.
	process.exitCode = status === 0 && (isInteractive || after === before) ? 0 : 1;
} finally {
	rmSync(scratch, { recursive: true, force: true });
}
