import {
	ANYTHING,
	type Arg,
	either,
	exactly,
	FILLED,
	mayBe,
	mayBeOption,
	NO_DASH,
	something,
	TEMPORARY,
	toArg,
	type Value,
} from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { words } from "../rules/rule.ts";
import { fillIn } from "./placeholders.ts";

// A find that lacks one of these words stops before it visits a file, so GNU's and BSD's can share the lists.
/** Not GNU's -D or BSD's -f, which take a value. */
const LEADING = /^-(?:[EHLPXdsx]+|O[0-3])$/;
const OPERATORS = new Set(words("( ) ! ,"));
const PLAIN = new Set(
	words(`-a -and -o -or -not -true -false -print -print0 -ls -prune -quit -empty -readable -writable -executable -nouser
	-nogroup -depth -d -xdev -mount -follow -daystart -noleaf -warn -nowarn -ignore_readdir_race -noignore_readdir_race -acl
	-xattr -sparse -help --help -version --version`),
);
/** Not -files0-from, whose starting points could begin with a dash. */
const VALUED = new Set(
	words(`-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type -xtype -maxdepth
	-mindepth -size -perm -user -group -uid -gid -links -inum -samefile -fstype -used -context -flags -xattrname -printf
	-atime -ctime -mtime -Btime -amin -cmin -mmin -Bmin -newer -anewer -cnewer -mnewer -Bnewer`),
);
const NEWER = /^-newer[aBcm][aBcmt]$/;
const OUTPUTS = new Set(words("-fprint -fprint0 -fls -fprintf"));
const RUNNERS = new Set(words("-exec -execdir -ok -okdir"));

function isWord(arg: Arg | undefined, text: string): boolean {
	return arg?.exact === true && arg.text === text;
}

/** Judges all of find's arguments. It goes on after an objection, since a later word may be a change. */
export function judgeFind(call: Call): void {
	const { args } = call;
	let index = 0;
	for (let arg = args[0]; arg?.exact && LEADING.test(arg.text); ) arg = args[++index];
	if (isWord(args[index], "--")) index++;

	const starts: Arg[] = [];
	for (let arg = args[index]; arg; arg = args[++index]) {
		if (arg.text[0] === "-" || (arg.exact && OPERATORS.has(arg.text))) break;
		if (mayBeOption(arg)) call.unprovenWord(arg, "could be an action of `find`");
		starts.push(arg);
	}
	const first = args[index];
	if (first?.text.startsWith("-f") && starts.every((start) => start.many))
		call.unproven("on macOS takes this word for `-f` and a path", first);
	const found = foundPath(call, starts);
	while (index < args.length) index = judgePrimary(call, index, found);
}

/** Every path that find visits begins with one of its starting points. */
function foundPath(call: Call, starts: readonly Arg[]): Value {
	const isTemporary = starts.length > 0 && starts.every((start) => call.isTemporary(start));
	const traits = NO_DASH | FILLED | (isTemporary ? TEMPORARY : 0);
	if (starts.length === 0) return something(traits, ".");
	if (starts.some((start) => !start.exact)) return something(traits);
	return something(traits, starts.map((start) => exactly(start.text.charAt(0))).reduce(either).text);
}

/** Returns the index of the next primary. */
function judgePrimary(call: Call, index: number, found: Value): number {
	const word = call.args[index] as Arg;
	const name = call.literal(word);
	const next = call.args[index + 1];
	if (name === undefined || OPERATORS.has(name)) return index + 1;
	// BSD's -depth also takes a number.
	if (name === "-depth" && next?.exact && /^[-+]?\d+$/.test(next.text)) return index + 2;
	if (PLAIN.has(name)) return index + 1;
	if (VALUED.has(name) || NEWER.test(name)) {
		if (next?.many) call.unprovenWord(next, `may not be the one word that \`${name}\` takes`);
		return index + 2;
	}
	if (RUNNERS.has(name)) return judgeRunner(call, index, found);

	const option = { name, word, value: undefined, after: 0 };
	if (OUTPUTS.has(name) && next) {
		const format = name === "-fprintf" ? call.args[index + 2] : undefined;
		for (const value of [next, format]) if (value?.many) call.unprovenWord(value);
		call.output(next, option);
		return index + (format ? 3 : 2);
	}
	if (name !== "-delete") call.unproven("is not a known reading test or action", option);
	else if (found.traits & TEMPORARY) call.unproven("deletes temporary files", option);
	else call.write("deletes files", option);
	return index + 1;
}

function judgeRunner(call: Call, index: number, found: Value): number {
	const { args } = call;
	const word = args[index] as Arg;
	// These two do not end at `+`.
	if (word.text.startsWith("-ok")) call.unproven("asks before it runs a command", word);
	// BSD's -execdir passes a bare file name.
	const path = word.text.endsWith("dir") ? ANYTHING : found;
	const command: Arg[] = [];
	/** A word that may end the command early. The real end is then a syntax error, unless a primary takes it. */
	let early: Arg | undefined;
	let end = index + 1;
	for (let arg = args[end]; arg && !isWord(arg, ";"); arg = args[++end]) {
		if (isWord(arg, "+")) {
			if (isWord(args[end - 1], "{}")) {
				command.push(toArg(path, command.pop() as Arg, true));
				break;
			}
			call.unproven("may end a command at this `+`", arg);
		}
		if (early && mayBeOption(arg)) call.unprovenWord(early, "could end the command of `find -exec`");
		if (!arg.exact && (mayBe(arg, ";") || mayBe(arg, "+"))) {
			if (arg.many) call.unprovenWord(arg, "could end the command of `find -exec`");
			early = arg;
		}
		command.push(fillIn(arg, "{}", path));
	}
	if (end >= args.length) call.unproven("has a command that does not end", word);
	if (word.text.endsWith("dir")) call.runsIn(ANYTHING);
	call.run(command);
	return end + 1;
}
