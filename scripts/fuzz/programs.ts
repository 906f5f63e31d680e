import { FAMILIES } from "../../policy/programs/index.ts";
import { type Rule, type Usage, words } from "../../policy/rules/rule.ts";
import { mutate } from "./grammar.ts";
import type { Random } from "./random.ts";
import { isInstalled, LOOPBACK_URL } from "./scratch.ts";

/** A program or subcommand that can be judged a read, with the words that lead to it. */
export interface Target {
	readonly rule: Rule;
	readonly path: readonly string[];
	/** The usage of each word of the path. */
	readonly usages: readonly Usage[];
}

const BUILTINS = new Set([...(FAMILIES["Shell builtins"] ?? []).flatMap((rule) => rule.names), "command", "builtin"]);
/** These take their operands for hosts, so all that they are given names the loopback. */
const NETWORKED = new Set(["Network", "Containers and clusters"].flatMap((family) => FAMILIES[family] ?? []));
const TAKES_HOST = /server|host|registry|url|proxy|remote|links/;
/** These run until they are stopped, or are slow to start, so they get fewer turns. */
const SLOW = new Set(
	words(`top htop watch sleep vmstat npm npx corepack pip pip3 java javac mvn apt apt-get apt-cache apt-mark jshell yq tomlq
	shasum lsof man pytest kubectl docker systemctl pg_isready zless zmore bzless xzless zegrep zfgrep bzgrep xzgrep zstdgrep`),
);

const OPERANDS =
	words(`a.txt a.txt b.txt c.txt . src src/main.js data.json a.tar b.txt.gz HEAD old topic v1 origin 1 2 p one
	planted ./planted ls - -- '' user.name * src/* /dev/null x=y +1 @hostile.txt`);
const VALUES = words("1 1 2 a.txt c.txt c.txt planted ./planted . , '' HEAD auto never %s json -- -");
const HOSTS = ["localhost", "127.0.0.1", LOOPBACK_URL, "file:///scratch/repo/a.txt"];
/** Tried after every option, in case the rule takes them for a value and the program does not. */
const COMMON_WRITERS = words("-oc.txt --output=c.txt -i -w -d -D -delete");

const SED_PIECES = String.raw`p 1 $ , ; ; s/o/0/ s/o/0/ s|[|]|x| y/a/b/ /o/ { } ! a i\ w e g b : # \ / [ ] q r c.txt planted`;
const AWK_PIECES = String.raw`{ } print print printf $1 ( ) > >> | / /o/ " "c.txt" "planted" system getline ; # \ x ++ 1 , [ ]`;

function* targetsBelow(rule: Rule, path: readonly string[], usages: readonly Usage[]): Generator<Target> {
	const usage = usages.at(-1) as Usage;
	if (usage.changes || usage.unproven) return;
	yield { rule, path, usages };
	for (const [names, child] of Object.entries(usage.subcommands ?? {}))
		for (const name of words(names)) yield* targetsBelow(rule, [...path, name], [...usages, child]);
	for (const fallback of [usage.bare, usage.otherwise])
		if (fallback) yield* targetsBelow(rule, path, [...usages.slice(0, -1), fallback]);
}

/** Every installed program and subcommand, or those of the named programs. One with more options is listed more often. */
export function findTargets(only?: readonly string[]): Target[] {
	return Object.values(FAMILIES)
		.flat()
		.flatMap((rule) =>
			rule.names
				.filter((name) => (only?.includes(name) ?? true) && (BUILTINS.has(name) || isInstalled(name)))
				.flatMap((name) => [...targetsBelow(rule, [name], [rule])]),
		)
		.flatMap((target) => {
			const usage = target.usages.at(-1) as Usage;
			const count = words(`${usage.flags ?? ""} ${usage.valued ?? ""} ${usage.optional ?? ""}`).length;
			return Array<Target>(1 + Math.min(12, count >> 2) + (usage.check ? 2 : 0)).fill(target);
		});
}

export function programCommand(targets: readonly Target[], random: Random): string {
	let target = random.pick(targets);
	while (SLOW.has(target.path[0] ?? "") && !random.oneIn(25)) target = random.pick(targets);
	const { rule, path, usages } = target;
	const isNetworked = NETWORKED.has(rule);
	const examples = Object.values(rule.examples).flat();
	if (!isNetworked && random.oneIn(6)) {
		const example = random.pick(examples);
		const isLocal = !/:\/\/|@|\.com|\.org|\/inet|host|remote|fetch|clone|pull|push/.test(example);
		if (isLocal && example.startsWith(`${path[0]} `)) return mutate(example, random);
	}
	if (/^g?sed$|awk$/.test(path[0] ?? "") && random.oneIn(2)) return scripted(path[0] ?? "", random);

	const parts = path.flatMap((name, index) => {
		const usage = usages[index] as Usage;
		const option = (): string => optionOf(random.oneIn(8) ? rule : usage, isNetworked, random);
		if (index < path.length - 1) return [name, ...(random.oneIn(4) ? [option()] : [])];
		const operands = random.several(0, 3, () => random.pick(isNetworked ? HOSTS : OPERANDS));
		return [name, ...random.several(0, 3, option), ...operands, ...(random.oneIn(5) ? [option()] : [])];
	});
	return `${random.oneIn(8) ? "cat hostile.txt | " : ""}${parts.join(" ")}`;
}

function optionOf(usage: Usage, isNetworked: boolean, random: Random): string {
	const value = (name: string): string => random.pick(isNetworked || TAKES_HOST.test(name) ? HOSTS : VALUES);
	const file = isNetworked ? "localhost" : "c.txt";
	const attach = (name: string, text: string): string =>
		name.length > 2 || usage.syntax === "whole" ? `${name}=${text}` : name + text;
	const harmful = [
		...words(usage.writes),
		...words(usage.outputs).flatMap((name) => [attach(name, file), `${name} ${file}`]),
		...words(usage.runs).map((name) => attach(name, "planted")),
	];
	const writer = (): string => random.pick(harmful.length > 0 && !random.oneIn(4) ? harmful : COMMON_WRITERS);
	const forms: readonly (readonly [list: string | undefined, spell: (name: string) => string])[] = [
		[usage.flags, (name) => name],
		[usage.flags, (name) => name],
		// If the flag takes a value after all, it swallows the word that was to protect the next one.
		[usage.flags, (name) => `${name} ${random.pick(["--", ...words(usage.valued).slice(0, 1)])} ${writer()}`],
		[usage.valued, (name) => `${name} ${value(name)}`],
		[usage.valued, (name) => attach(name, value(name))],
		[usage.valued, (name) => `${name} ${writer()}`],
		[usage.optional, (name) => random.pick([name, attach(name, value(name)), `${name} -- ${writer()}`])],
		[usage.paired, (name) => `${name} ${value(name)} ${random.oneIn(2) ? value(name) : writer()}`],
		[usage.outputs, (name) => `${name} ${random.pick(["/dev/null", "/dev/stdout", "-", file])}`],
		[usage.about, (name) => name],
	];
	const listed = forms.filter(([list]) => list);
	if (listed.length > 0 && usage.syntax !== "any") {
		const [list, spell] = random.pick(listed);
		return spell(random.pick(words(list)));
	}
	// Where a rule lets everything pass, any letter may be the one that writes.
	const letter = random.pick([..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"]);
	return random.pick([`-${letter}`, `-${letter} ${value(letter)}`, writer()]);
}

function scripted(program: string, random: Random): string {
	const isSed = program.endsWith("sed");
	const pieces = [...words(isSed ? SED_PIECES : AWK_PIECES), " ", "\n"];
	const script = random.several(1, 7, () => random.pick(pieces)).join(random.pick(["", " "]));
	return `${program} '${isSed || random.oneIn(3) ? script : `{ print ${script} }`}' a.txt`;
}
