// Picks what tightens the mode out of a settings file that has faults.
import { splitPrefix, tidyPrefix } from "./rule-text.ts";
import { distance } from "./validate.ts";

const MAX_TYPOS = 2;
const SECTIONS = ["commands", "tools", "hide", "network", "discuss", "plan", "explain"];
const LISTS = ["deny", "allow", "paths", "variables"];
/** The values that are stricter than the default. */
const STRICT: Readonly<Record<string, string | false>> = {
	sandbox: "all",
	onUnknown: "block",
	experiments: false,
	sharedSignals: false,
	network: false,
	registries: false,
	trustHints: false,
};
/** Other words that people give for a strict value. */
const MEANS_STRICT: Readonly<Record<string, RegExp>> = {
	false: /^(?:false|off|no|none|never|0|disabled?|deny|block(?:ed)?)$/,
	block: /^(?:block|den|refus|reject)/,
	all: /^(?:all|always)$/,
};
/** Other names that people give a key. */
const ALIASES = new Map([
	["files", "paths"],
	["env", "variables"],
	["vars", "variables"],
]);
/** The sections in which a key counts. Any other key belongs at the top of the file, or of a project's entry. */
const HOMES: Readonly<Record<string, readonly string[]>> = {
	deny: ["commands", "tools"],
	paths: ["hide"],
	variables: ["hide"],
	registries: ["network"],
	trustHints: ["tools"],
	command: ["discuss", "plan"],
	shortcut: ["discuss", "plan"],
};
const KEYS = [
	...SECTIONS,
	"projects",
	...LISTS,
	...Object.keys(STRICT),
	"startIn",
	"command",
	"shortcut",
	"key",
	"exact",
];

const COMMENT = /("(?:\\.|[^"\\\n])*")|(?<![\w:/*.~-])(?:\/\/|#).*|(?<![\w/*.~-])\/\*[\s\S]*?\*\//g;
const STRING = String.raw`"(?:\\.|[^"\\])*"|'[^']*'|[“”][^“”"]*[“”"]|`;
/** Text without quotes runs up to the next mark. A colon within a word, as in `test:unit`, is none. */
const BARE = String.raw`[{}[\],:=]|(?:[^{}[\],:="'“”]|(?<=\w)(?<!\b(?:${KEYS.join("|")}))[:=](?=[\w*/]))+`;
const PAIRED_TOKEN = new RegExp(STRING + BARE, "g");
const BARE_TOKEN = new RegExp(BARE, "g");

interface Token {
	readonly text: string;
	readonly isMark: boolean;
}

type Tree = { [key: string]: Tree | unknown[] | string | false };

/** Each part has the shape of a settings file. */
interface Salvage {
	readonly everywhere: Tree;
	readonly projects: Tree;
}

/**
 * Picks what tightens the mode out of a file with faults. A parser loses its way at a missing bracket or quote, so this
 * goes by each key and the section that it stands in. It also keeps the names by which the user calls the mode.
 */
export function salvage(text: string): Salvage {
	const tokens = tokenize(text);
	const marks = (mark: string): number => tokens.filter((token) => is(token, mark)).length;
	// Where a section or a project's entry ends is known only if the braces pair up. If not, a section lasts until the next
	// one, the keys of the top count in any section, and a project's rules hold everywhere.
	const isBalanced = marks("{") === marks("}");
	const found: Salvage = { everywhere: {}, projects: {} };
	/** The section of each brace that is open. */
	const open: string[] = [];
	let project: { readonly path: string; readonly depth: number } | undefined;
	let section = "";
	for (const [index, token] of tokens.entries()) {
		if (isBalanced && is(token, "{")) open.push(section);
		if (isBalanced && is(token, "}")) {
			open.pop();
			section = open.at(-1) ?? "";
			if (open.length === project?.depth) project = undefined;
		}
		if (!isKey(tokens, index)) continue;
		if (/^(?:[/~\\]|\w:)/.test(token.text)) {
			if (isBalanced) project = { path: token.text, depth: open.length };
			section = "";
			continue;
		}

		const [key = "", above] = token.text.split(".").map(nearestKey).reverse();
		let next = index + 1;
		while (is(tokens[next], ":=")) next++;
		if (!LISTS.includes(key) && (is(tokens[next], "{") || isKey(tokens, next))) {
			section = sectionNamed(key);
			continue;
		}
		const home = above === undefined ? section : sectionNamed(above);
		if (!(HOMES[key]?.includes(home) ?? !SECTIONS.includes(above ?? open.at(-1) ?? ""))) continue;
		const values = valuesAt(tokens, index, key === "hide" || LISTS.includes(key));
		keep(project ? branch(found.projects, project.path) : found.everywhere, home, key, values);
	}
	return found;
}

/** `command` is a key too, so it is not taken for a typo elsewhere. */
function sectionNamed(key: string): string {
	return key === "command" ? "commands" : key;
}

/** Writes the values of a key that stands in its own section into `tree`, if they tighten. */
function keep(tree: Tree, section: string, key: string, values: readonly unknown[]): void {
	const word = String(values[0] ?? "").toLowerCase();
	const strict = STRICT[key];
	if (key === "startIn") {
		if (!/^(?:off|false|null|)$/.test(word)) tree.startIn = word === "plan" ? word : "discuss";
	} else if (strict !== undefined) {
		if (!MEANS_STRICT[String(strict)]?.test(word)) return;
		if (!HOMES[key]) tree[key] = strict;
		else if (tree[section] !== false) branch(tree, section)[key] = strict;
	} else if (key === "deny") {
		const commands = section === "tools" ? values.filter((value) => /^bash\(/i.test(String(value))) : values;
		append(branch(tree, "commands"), key, commands.map(toDenied));
		if (section === "tools") append(branch(tree, "tools"), key, values);
	} else if (key === "hide" || key === "paths" || key === "variables") {
		const hiding = values.filter((value) => typeof value === "string" && !value.startsWith("!"));
		// A list straight after "hide" is one of paths.
		append(branch(tree, "hide"), key === "hide" ? "paths" : key, hiding);
	} else if ((key === "command" || key === "shortcut") && word) {
		branch(tree, section)[key] = String(values[0]);
	}
}

function tokenize(text: string): Token[] {
	const lines = text.replace(/\r\n?/g, "\n").replace(COMMENT, "$1").split("\n");
	return lines.flatMap((line) => {
		// With one quote missing, all the strings after it would be read inside out.
		const isPaired = (line.replace(/\\./g, "").match(/["“”]/g)?.length ?? 0) % 2 === 0;
		return (line.match(isPaired ? PAIRED_TOKEN : BARE_TOKEN) ?? [])
			.map((raw) => ({ text: unquote(raw).trim(), isMark: /^[{}[\],:=]$/.test(raw) }))
			.filter((token) => token.text !== "");
	});
}

function unquote(raw: string): string {
	if (!/^["'“”]/.test(raw)) return raw;
	try {
		return JSON.parse(raw);
	} catch {
		return raw.slice(1, -1);
	}
}

function is(token: Token | undefined, marks: string): boolean {
	return token?.isMark === true && marks.includes(token.text);
}

/** A key whose colon is missing is known by the bracket after it, or by its name. */
function isKey(tokens: readonly Token[], index: number): boolean {
	const [before, token, after] = [tokens[index - 1], tokens[index], tokens[index + 1]];
	if (!token || token.isMark) return false;
	return is(after, ":=") || (!is(before, ":=") && (is(after, "[{") || (!after?.isMark && KEYS.includes(token.text))));
}

function nearestKey(written: string): string {
	if (KEYS.includes(written)) return written;
	const word = written.toLowerCase();
	const alias = ALIASES.get(word);
	if (alias) return alias;
	const alike = KEYS.filter((key) => Math.abs(key.length - word.length) <= MAX_TYPOS);
	const away = alike.map((key) => distance(word, key.toLowerCase()));
	return alike[away.indexOf(Math.min(MAX_TYPOS, ...away))] ?? "";
}

/** What follows a key, up to the end of its list or the next key. */
function valuesAt(tokens: readonly Token[], key: number, isList: boolean): unknown[] {
	const values: unknown[] = [];
	let tag: string | undefined;
	for (let index = key + 1; index < tokens.length && !is(tokens[index], "]"); index++) {
		const { text, isMark } = tokens[index] as Token;
		if (isMark || (isList && /^(?:\d+|true|false|null)$/.test(text))) continue;
		if (isKey(tokens, index) && !(isList && is(tokens[index + 1], "{") && !KEYS.includes(text))) {
			if (!isList || (text !== "exact" && text !== "remembered")) break;
			tag = text;
			continue;
		}
		values.push(tag ? { [tag]: text } : text);
		tag = undefined;
		if (!isList) break;
	}
	return values;
}

/** A command that is no prefix, such as `rm -rf /*`, can still be denied as it stands. */
function toDenied(rule: unknown): unknown {
	return typeof rule === "string" && !splitPrefix(tidyPrefix(rule)) ? { exact: rule } : rule;
}

function branch(tree: Tree, key: string): Tree {
	tree[key] ||= {};
	return tree[key] as Tree;
}

function append(tree: Tree, key: string, values: readonly unknown[]): void {
	if (values.length > 0) tree[key] = [...((tree[key] as unknown[] | undefined) ?? []), ...values];
}
