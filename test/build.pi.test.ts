import { execFileSync } from "node:child_process";
import { cpSync, globSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/paths.ts";
import { writeFiles } from "./support/files.ts";
import { createWorld } from "./support/world.ts";

const SHIPPED = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).files;

/** What an install has: the shipped files, and no TypeScript. */
function install(folder) {
	for (const name of [...SHIPPED, "package.json"]) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
	writeFiles(folder, { "node_modules/.keep": "" });
	for (const name of readdirSync(join(ROOT, "node_modules")))
		if (name !== "typescript") symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
	return {
		node: (...args) => execFileSync(process.execPath, ["--no-warnings", ...args], { cwd: folder, encoding: "utf8" }),
		replace(name, old, fresh) {
			const text = readFileSync(join(folder, name), "utf8");
			expect(text).toContain(old);
			writeFileSync(join(folder, name), text.replace(old, fresh));
		},
	};
}

test("Pi runs the build only while it is of the source that lies beside it, also across a reload", async () => {
	const world = await createWorld();
	const folder = join(world.root, "package");
	const { node, replace } = install(folder);
	world.extensions = [folder, join(import.meta.dirname, "support/helper-extension.ts")];
	const said = async (pi) => /\w+ can look/.exec(await pi.says("/discuss on"))?.[0];
	const rebuild = () => {
		node("loader/build.js");
		replace("dist/extension/mode/modes.mjs", " can look", "Built can look");
	};

	rebuild();
	const pi = await world.rpc();
	expect(await said(pi)).toBe("modelBuilt can look");
	await pi.command("/do-reload");
	expect(await said(pi)).toBe("modelBuilt can look");

	replace("extension/mode/modes.ts", "model can look", "second can look");
	await pi.command("/do-reload");
	expect(await said(pi)).toBe("second can look");
	rebuild();
	await pi.command("/do-reload");
	expect([await said(pi), await said(await world.rpc())]).toEqual(["second can look", "secondBuilt can look"]);

	rmSync(join(folder, "dist"), { recursive: true });
	const bare = await world.rpc();
	expect([await said(bare), await bare.tries("rm a.txt")]).toEqual([
		"second can look",
		[expect.stringMatching(/^Discuss mode: `rm`/)],
	]);
}, 300_000);

test("a reload does not run a build of other source, though the source is again what Pi started with", async () => {
	const world = await createWorld();
	const folder = join(world.root, "package");
	const { node, replace } = install(folder);
	world.extensions = [folder, join(import.meta.dirname, "support/helper-extension.ts")];
	node("loader/build.js");
	const pi = await world.rpc();

	replace("extension/commands/inspect.ts", "is proven to", "is said to");
	node("loader/build.js");
	replace("extension/commands/inspect.ts", "is said to", "is proven to");
	await pi.command("/do-reload");
	expect(await pi.says("/discuss check ls")).toContain("is proven to");
}, 300_000);

test("the mode holds through a reload after the build was removed", async () => {
	const world = await createWorld();
	const folder = join(world.root, "package");
	install(folder);
	world.extensions = [folder, join(import.meta.dirname, "support/helper-extension.ts")];
	const pi = await world.rpc("--discuss");
	rmSync(join(folder, "dist"), { recursive: true });
	await pi.command("/do-reload");
	expect(await pi.tries("rm a.txt")).toEqual([expect.stringMatching(/^Discuss mode: `rm`/)]);
}, 300_000);

test.for([
	["missing", (file) => rmSync(file)],
	["empty", (file) => writeFileSync(file, "")],
])("building again mends a build in which a file is %s", async ([, damage]) => {
	const folder = join((await createWorld()).root, "package");
	const { node } = install(folder);
	const file = join(folder, "dist/extension/features.mjs");
	const whole = readFileSync(file, "utf8");
	damage(file);
	node("loader/build.js");
	expect(readFileSync(file, "utf8")).toBe(whole);
});

test("the helpers import in plain Node from node_modules, with their types", async () => {
	const world = await createWorld({ files: { "package.json": '{ "type": "module" }' } });
	install(join(world.project, "node_modules/pi-discuss-mode"));
	const program = `import { isSafeCommand } from "pi-discuss-mode/utils";
import { classifyCommand } from "pi-discuss-mode/policy";
export const said = [isSafeCommand("ls"), classifyCommand("rm a").kind];
`;
	writeFiles(world.project, {
		"use.js": `${program}console.log(said.join());`,
		"use.cjs": 'console.log(require("pi-discuss-mode/utils").allowedInPlan("read"));',
		"use.ts": `${program}// @ts-expect-error\nisSafeCommand(1);\n// @ts-expect-error\nclassifyCommand("").kind === "no";`,
	});
	const node = (...args) => execFileSync(process.execPath, args, { cwd: world.project, encoding: "utf8" });
	expect([node("use.js"), node("use.cjs")]).toEqual(["true,write\n", "true\n"]);
	expect(
		node(join(ROOT, "node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "use.ts"),
	).toBe("");
});

test("no built file imports one of Pi's packages, which an install does not have", () => {
	const built = globSync("dist/**/*.mjs", { cwd: ROOT });
	const importsPi = (name) =>
		/(?:from |import\(?\s*)"(?:@earendil-works|typebox)/.test(readFileSync(join(ROOT, name), "utf8"));
	expect([built.length > 100, built.filter(importsPi)]).toEqual([true, []]);
});

test("a clone's helpers follow its source, whatever was built", async () => {
	const { node, replace } = install(join((await createWorld()).root, "package"));
	replace("utils.ts", '"view"', '"peek"');
	expect(node("-p", 'require("pi-discuss-mode/utils").allowedInPlan("peek")')).toBe("true\n");
});
