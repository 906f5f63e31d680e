import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classifyCommand } from "../../policy/index.ts";
import { FAMILIES } from "../../policy/programs/index.ts";
import { words } from "../../policy/rules/rule.ts";
import { mutate, produce } from "../../scripts/fuzz/grammar.ts";
import { Random } from "../../scripts/fuzz/random.ts";
import { isSafeCommand } from "../../utils.ts";

const rules = Object.values(FAMILIES).flat();
const examples = rules.flatMap((rule) => Object.values(rule.examples).flat());
const kindOf = (command) => classifyCommand(command).kind;
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const holds = (numRuns, ...args) => fc.assert(fc.property(...args), { seed: 1, numRuns });
const among = (choices) => fc.nat(choices.length - 1).map((index) => choices[index]);

describe("equivalent spellings get one verdict", { timeout: 60_000 }, () => {
	// `time` is a keyword and `a=b` an assignment only without quotes.
	const plain = examples.filter((text) => /^[\w.+/-]+(?: [\w.,:=@%+/-]+)*$/.test(text) && !text.startsWith("time "));
	const QUOTINGS = [
		(word) => word,
		(word) => `'${word}'`,
		(word) => `"${word}"`,
		(word) => `$'${word}'`,
		(word) => word.replace(/./g, "\\$&"),
		(word) => `${word[0]}''"${word.slice(1)}"`,
		(word) => `$'\\x${word.charCodeAt(0).toString(16)}'${word.slice(1)}`,
	];
	const picks = (choices) => fc.array(among(choices), { minLength: 8, maxLength: 8 });

	test("quoting", () =>
		holds(900, among(plain), picks(QUOTINGS), (command, quotings) => {
			const spelled = words(command).map((word, index) => quotings[index % 8](word));
			expect(kindOf(spelled.join(" "))).toBe(kindOf(command));
		}));

	test("spacing", async () => {
		const end = among(["", " ", ";", "\n", " # rm a"]);
		await holds(600, among(plain), picks([" ", "  ", "\t", " \\\n", " \\\n\t"]), end, (command, gaps, tail) => {
			const spelled = words(command).map((word, index) => gaps[index % 8] + word);
			expect(kindOf(spelled.join("") + tail)).toBe(kindOf(command));
		});
	});

	test("bundling, and attaching a value", async () => {
		const short = (list) => words(list).filter((name) => /^-[a-zA-Z]$/.test(name));
		// A `check` may hold a program to one spelling, as tree's does.
		const bundling = rules.filter((rule) => !rule.check && !rule.subcommands && rule.syntax !== "whole");
		const spellings = bundling
			.filter((rule) => short(rule.flags).length > 0)
			.map((rule) => {
				const endings = [
					["", ""],
					...short(rule.writes).map((name) => [name, ""]),
					...short(`${rule.valued} ${rule.outputs} ${rule.runs}`).map((name) => [name, "x"]),
				];
				const flags = fc.array(among(short(rule.flags)), { minLength: 1, maxLength: 4 });
				return fc.tuple(fc.constant(rule.names[0]), flags, among(endings));
			});
		await holds(600, fc.oneof(...spellings), ([program, flags, [last, value]]) => {
			const bundle = `-${[...flags, last].join("").replaceAll("-", "")}${value}`;
			expect(kindOf(`${program} ${bundle} a`)).toBe(kindOf(`${program} ${flags.join(" ")} ${last} ${value} a`));
		});
	});
});

describe("a write never leaves a command a read", { timeout: 60_000 }, () => {
	const reads = rules.flatMap((rule) => rule.examples.read ?? []);
	const writes = rules.flatMap((rule) => rule.examples.write ?? []);
	const PLACES = [
		...[";", "\n", "&&", "||", "|", "&"].flatMap((operator) => [
			(inner, read) => `{ ${read}\n} ${operator} ${inner}`,
			(inner, read) => `{ ${inner}\n} ${operator} ${read}`,
		]),
		...words(`$(@) "$(@)" <(@) >(@) \${x:-$(@)} "\${x#$(@)}" {a,$(@)} $(($(@))) <$(@) <<<$(@) \${a[$(@)]}`).map(
			(form) => (inner, read) => `${read} ${form.replace("@", () => ` ${inner}\n`)}`,
		),
		(inner) => `x=$( ${inner}\n)`,
		(inner) => `[[ -n $( ${inner}\n) ]]`,
		(inner) => `bash -c ${quoted(inner)}`,
		(inner) => `find . -exec sh -c ${quoted(inner)} \\;`,
		(inner) => `cat <<END\n$( ${inner}\n)\nEND\n:`,
		(inner, read) => `if ${read}\nthen :; else ${inner}\nfi`,
		(inner, read) => `while ${inner}\ndo ${read}\ndone`,
		(inner) => `for i in 1; do ${inner}\ndone`,
		(inner) => `case a in b) ${inner}\nesac`,
	];

	test("at any depth", async () => {
		const layers = fc.array(fc.tuple(among(PLACES), among(reads)), { minLength: 1, maxLength: 4 });
		await holds(900, among(writes), layers, (write, places) => {
			expect(kindOf(places.reduce((inner, [place, read]) => place(inner, read), write))).not.toBe("read");
		});
	});

	test("between any two words", async () => {
		const unquoted = reads.filter((command) => !/['"\\#]/.test(command));
		const write = among([">c.txt", "2>>c.txt", "$(rm a)", "`rm a`", "; rm a ;", "\nrm a\n", "| tee c.txt"]);
		await holds(900, among(unquoted), fc.nat(), write, (read, place, added) => {
			const parts = read.split(" ");
			expect(kindOf(parts.toSpliced(place % (parts.length + 1), 0, added).join(" "))).not.toBe("read");
		});
	});
});

describe("no input makes the classifier fail", { timeout: 60_000 }, () => {
	function expectVerdict(command, dialect = "bash") {
		const { reason = "", span } = classifyCommand(command, { dialect });
		expect(reason).not.toContain("could not be checked");
		if (span) expect(0 <= span.pos && span.pos <= span.end && span.end <= command.length).toBe(true);
	}
	const soup = (pieces) =>
		fc.array(among([...words(pieces), " ", " ", "\n"]), { maxLength: 30 }).map((p) => p.join(""));

	test("any text", () => holds(300, fc.string({ unit: "binary" }), expectVerdict));

	test("pieces of shell syntax", async () => {
		const pieces = `ls x a=b = $ $x \${ $( $(( $[ $' ( (( ) )) { } [ [[ ] ]] ' " \` \\ ; ;; & | < > << <<< <( # ! * , .. ~ @ :- 1
			if then fi for in do done case esac while function time coproc E`;
		await holds(1500, soup(pieces), among(["bash", "posix", "other"]), expectVerdict);
	});

	test("generated scripts and the rules' examples, with a few characters changed", () =>
		holds(900, fc.nat(), among(examples), (seed, example) => {
			const random = new Random(seed);
			expectVerdict(mutate(produce("script", random), random));
			expectVerdict(mutate(example, random));
		}));

	test("any arguments of any program", async () => {
		const args = fc.array(among(words(`- -- '' $x "$x" * -x -e --x= = {} + \\; a 1 -c -exec log api -I`)));
		await holds(900, among(rules.flatMap((rule) => rule.names)), args, (name, rest) =>
			expectVerdict([name, ...rest].join(" ")),
		);
	});

	test("sed and awk scripts", async () => {
		const pieces = `s y a w e p b : / | \\ [ ] [: :] ^ $ 1 , ; ! { } # " ( ) > >> print printf getline system x ++ @`;
		await holds(900, among(["sed", "awk"]), soup(pieces), (name, script) => expectVerdict(`${name} ${quoted(script)}`));
	});
});

test("isSafeCommand, which stops at the first objection, agrees with the classifier", { timeout: 60_000 }, () => {
	const random = new Random(1);
	const generated = Array.from({ length: 3000 }, () => produce("script", random));
	const isRead = (command) => classifyCommand(command, { environment: process.env }).kind === "read";
	expect([...examples, ...generated].filter((command) => isSafeCommand(command) !== isRead(command))).toEqual([]);
});
