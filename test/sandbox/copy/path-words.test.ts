import { expect, test } from "vitest";
import { Mapping } from "../../../sandbox/copy/mapping.ts";
import { mapArguments, mapCommand } from "../../../sandbox/copy/path-words.ts";

const mapping = new Mapping("/c", ["/app"], []);

/** `COPY` is where the copy's path must come, and `KEPT` where the user's must stay. */
function check(pattern, hasPathAsText) {
	const text = pattern.replaceAll("COPY", "/c/app").replaceAll("KEPT", "/app");
	expect(mapCommand(pattern.replace(/COPY|KEPT/g, "/app"), mapping)).toEqual({ text, hasPathAsText });
}

test.each([
	"cd COPY && npm test",
	'cat "COPY/a b" >COPY/c',
	"A=/bin:COPY/bin cc -ICOPY --sysroot=COPY",
	"grep -rn -A 3 word COPY/src",
	"grep -f COPY/patterns COPY/f",
	"rg --files COPY",
	"sed -ne 1p COPY/f",
	"for f in COPY/*; do [[ -f COPY/a ]] && [ -d COPY ]; done",
	"echo $(cat COPY/f)",
	"awk '{ print $1 }' COPY/f; grep word $PWD/f",
])("a file's path is mapped without a word: %s", (pattern) => check(pattern, false));

test.each([
	"grep -c 'KEPT/x' COPY/f",
	"grep -m 1 -e KEPT/x -e KEPT/y COPY/f",
	"git grep -F -- KEPT/x COPY",
	"ls | xargs rg -g '*.js' '^KEPT/x'",
	"sed -i 's|KEPT/x|y|' COPY/f",
	"awk -F , 'KEPT/ { print }' f",
	"git log -SKEPT/x -- COPY",
	'p=COPY/x; grep -c "$p" f',
	'grep -c "$PWD/x" f',
	"echo COPY | wc -c",
	'[ "$(cat f)" = COPY/x ]',
	"node -e 'text.includes(\"COPY/x\")'",
	"cat <<E\nCOPY/x\nE",
])("a pattern keeps the user's path, and text is reported: %s", (pattern) => check(pattern, true));

test("the grep tool's pattern keeps the user's path", () => {
	const argv = (copy) => ["sh", "-c", "…", copy, "/bin/rg", "--json", "--", "/app/x", `${copy}/f`];
	expect(mapArguments(argv("/app"), mapping)).toEqual(argv("/c/app"));
});
