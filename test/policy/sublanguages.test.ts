import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isSink } from "../../policy/analysis/paths.ts";
import { readAwk } from "../../policy/sublanguages/awk.ts";
import type { Effect } from "../../policy/sublanguages/effect.ts";
import { readSed } from "../../policy/sublanguages/sed.ts";

function outcome(effects: readonly Effect[]): string {
	if (effects.some((e) => e.kind === "output" && !(e.path.exact && isSink(e.path.text)))) return "writes";
	return effects.some((e) => e.kind === "unproven") ? "unproven" : "reads";
}

/** One script a line, with ⏎ for a line break. */
function scripts({ raw }: TemplateStringsArray): string[] {
	return (raw[0] ?? "")
		.trim()
		.split("\n")
		.map((line) => line.trim().replaceAll("⏎", "\n"));
}

const SED = {
	reads: scripts`
		1,20p;30q
		s/w/e/
		s/a/b/2gI;s|c|w x|p
		/start/,/end/{/skip/!p}
		\,a/w,I,+3d
		0~4{h;n;G};$=
		s/[^/]*$//
		s|[^|]*||
		s:[[:space:]]\+: :g
		s/[][\]/\//
		s/a/\⏎w x/
		:a;N;$!ba;s/\n/ /g
		/x/{:a;n;/y/q;p;ba}
		y/we/ew/
		1i w x; e y
		$a\⏎w x\⏎e y
		p # w x
		2r other.txt
		s/a/b/w /dev/stdout`,
	writes: scripts`
		w x
		1W x
		s/a/b/gw x
		s/a/b/ w x
		/[/]/w x
		s/[\]/b/w x
		p;$!{w x⏎}
		:a;w x
		ba;w x
		a text⏎w x
		# note⏎w x
		r a⏎w x
		w /dev/stdout;p`,
	unproven: scripts`
		e
		1e ls
		s/a/ls/pe
		:a w x
		ba#;w x
		ba}#;w x
		:a;s/a/\⏎w x/
		:a;a\⏎w x
		a\\\⏎w x
		# note\⏎p
		s/[[:alpha:]/]/w x/
		s/[[.].]/]/b/
		y/[/]/
		s/a/b
		s/[/b/
		s\a\b\
		r a;w x
		pw x
		1`,
};

const AWK = {
	reads: scripts`
		$3 > 5
		{ if (a > b) print a; else print (a > b), c[a > b] }
		/a|b/ || NR >= 2 && NR <= 9
		{ print "a > b | system(c)" } # print > "x"
		{ print $1⏎ n = a > b }
		{ print } $1 > 5
		{ print > "/dev/stderr" }
		{ printf("%d", 1) >> "/dev/stdout"; print }
		BEGIN { while ((getline line < "file") > 0) n++ }
		{ getline; if (a < b) print }
		{ s += $1 / 2 / n } END { print (s) / NR, a[1] / 2 } $1 > 0
		{ n /= 2 } n > 1
		{ if (a) /x/; print length / 2 / 3 }
		{ sub(/[^/]*$/, ""); gsub(/[\[\]|]/, ""); gsub(/[[:space:]>]/, "") } NF > 1
		{ print $1FS$2, 1e3, 0x1f } NF > 1
		FILENAME == ARGV[1] { a[$1]; next } $2 > 0
		{ subsystem = 1; print a, \⏎ b } NF > 1`,
	writes: scripts`
		{ print > "x" }
		{ print $1 > $2 }
		{ printf("%s", $1) >> "x" }
		{ print(a)(b) > "x" }
		{ print a > b ? c : d }
		{ print a,⏎ b > "x" }
		{ print a, # note⏎⏎ b > "x" }
		{ print a +⏎ b > "x" }
		{ print a \⏎ > "x" }
		{ print > "/dev/stderr" ".txt" }
		{ print > "/dev/nul\154" }
		{ print /"/ > "x" } # "
		{ a = b / 2; print > "x"; c = d / 2 }
		{ for (;; print > "x") break }`,
	unproven: scripts`
		BEGIN { system("ls") }
		BEGIN { awk::system ("ls") }
		BEGIN { x = 1system("ls") }
		BEGIN { x = 0xfsystem("ls") }
		BEGIN { sys\⏎tem("ls") }
		{ print | "sort" }
		BEGIN { "ls" | getline }
		BEGIN { print |& "cat" }
		@load "filefuncs"
		@include "inplace"
		BEGIN { f = "sys" "tem"; @f("ls") }
		BEGIN { getline < "/inet/tcp/0/example.com/80" }
		BEGIN { getline a[1] < ("/in" "et") }
		BEGIN { getline < "\057inet" }
		BEGIN { getline line < name }
		BEGIN { ARGV[1] = name }
		BEGIN { SYMTAB["AR" "GV"][1] = name }
		{ if (a) /"/; system("ls") } # "
		{ if⏎(a) /"/; system("ls") } # "
		{ a++ /"/; system("ls") } # "
		{ x = length /"/; system("ls") } # "
		{ x = 1 /="/; system("ls") } # "
		{ case /1; system("ls"); b / 1 }
		/[\135/ { system("ls") } /]/
		/[]/ { system("ls") } /]/
		{ print "open > x }`,
};

describe.each([
	["sed", readSed, SED],
	["awk", readAwk, AWK],
] as const)("%s", (_name, read, cases) => {
	describe.each(Object.entries(cases))("%s", (expected, list) => {
		test.each(list)("%j", (script) => expect(outcome(read(script))).toBe(expected));
	});

	test("never throws", async () => {
		const pieces = Object.values(cases).flatMap((list) => list.flatMap((script) => script.match(/\w+|\W/g) ?? []));
		await fc.assert(
			fc.property(fc.array(fc.constantFrom(...pieces), { size: "medium" }), (parts) => {
				read(parts.join(""));
			}),
			{ numRuns: 2000 },
		);
	});
});

test("a sed line that BSD sed would read in pieces is unproven", () => {
	expect(outcome(readSed(`#${"é".repeat(1023)}w x`))).toBe("unproven");
});
