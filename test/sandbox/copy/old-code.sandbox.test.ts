import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { LIBC } from "../../../sandbox/landstrip/traps.ts";
import { LIMITS } from "../../support/fixture.ts";
import { folders, IS_LINUX, open } from "../../support/landstrip.ts";

const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
const works = (command) => spawnSync("sh", ["-c", command]).status === 0;
const links = (flags) => works(`echo 'int main(){}' | cc ${flags} -x c -o /dev/null -`);

/** The outcome as a single command, in an experiment and in a fresh workspace. */
async function everywhere(project, command) {
	const { session, bash, start } = await open(project);
	const outcomes = [await bash(command), await (await start()).inside(command)];
	const writes = await session.freshWorkspace(LIMITS);
	outcomes.push(await bash(command, { writes }));
	await writes.discard();
	return outcomes;
}

function builtInC(flags, more = {}) {
	const { project } = folders({
		"app.c": 'int puts(const char *); int main() { puts("old"); }',
		"check.c": 'int system(const char *); int main() { return system(APP " --flag") != 0; }',
		Makefile: `all: app check\nLDFLAGS = ${flags}\nCFLAGS = -g -DAPP='"$(CURDIR)/app"'\ncheck: check.o`,
		...more,
	});
	execFileSync("make", { cwd: project });
	return project;
}

const EDIT = 'text=$(sed s/old/new/ app.c); echo "$text" > app.c';

test.runIf(IS_LINUX && LIBC)("the original of a program runs only while the copy's is the same", async () => {
	const { project, root } = folders();
	copyFileSync("/bin/echo", join(project, "echo"));
	const command = `d=${root}; $d/project/echo same; echo >> echo; { LD_LIBRARY_PATH=${dirname(LIBC)} $d/project/echo old; } 2>/dev/null`;
	for (const outcome of await everywhere(project, command))
		expect(outcome).toMatchObject({ output: "same\n", obstacles: [{ kind: "run", target: `${project}/echo` }] });
});

test.runIf(links(""))("make builds anew what holds the path of one of the original's programs", async () => {
	const project = builtInC("");
	for (const outcome of await everywhere(project, `make -q app && ${EDIT} && make -s && ./check`))
		expect(outcome).toMatchObject({ output: "new\n", obstacles: [] });
	expect(statSync(join(project, "check.o")).mtimeMs).toBeGreaterThan(statSync(join(project, "check.c")).mtimeMs);
});

test.runIf(links("-static"))("what would start a static program of the original is refused until then", async () => {
	const { bash } = await open(builtInC("-static"));
	const { output } = await bash(`${EDIT}; make -s app; ./check; make -s; ./check`);
	expect(output).toMatch(/^The sandbox did not run .*check: .* Build it again\.\nnew\n$/);
});

test.runIf(links(""))("a header that the build has configured names the copy's program", async () => {
	const project = builtInC("", {
		"check.c": '#include "config.h"\nint system(const char *); int main() { return system(APP) != 0; }',
		Makefile: `all: app check\ncheck.o: config.h\ncheck: check.o\nconfig.h:\n\techo '#define APP "$(CURDIR)/app"' > $@`,
	});
	const { bash } = await open(project);
	expect(await bash(`${EDIT}; make -s; ./check`)).toMatchObject({ output: "new\n", obstacles: [] });
});

test.runIf(works("cargo --version") && links(""))("Cargo's tests start the copy's program", async () => {
	const { project } = folders({
		"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n[[test]]\nname = "cli"\nharness = false',
		"src/main.rs": 'fn main() { println!("old") }',
		"tests/cli.rs": 'fn main() { std::process::Command::new(env!("CARGO_BIN_EXE_app")).status().unwrap(); }',
	});
	vi.stubEnv("RUSTUP_HOME", RUSTUP_HOME);
	vi.stubEnv("CARGO_HOME", undefined);
	const cargo = "cargo test -q --offline --test cli 2>/dev/null";
	expect(String(execFileSync("sh", ["-c", cargo], { cwd: project }))).toBe("old\n");
	const { bash } = await open(project);
	const edit = `echo 'fn main() { println!("new") }' > src/main.rs`;
	expect(await bash(`${edit}; ${cargo}`)).toMatchObject({ output: "new\n", obstacles: [] });
});
