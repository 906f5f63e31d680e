import type { Arg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { type Usage, words } from "../rules/rule.ts";

// A preview is a form of a changing command that only reports: help, a list, a dry run, a diff, a check, or output to
// the terminal. It is not proven, since its other options are not followed, but the sandbox may run it.

/** The word after one of these is a message, whatever it looks like. */
const TAKES_TEXT = /^(?:-[a-z]?m|-b|--message|--body|--title|--notes|--description|--comment)$/;
/** Longer words with one dash are names, as in `go get -insecure`. */
const BUNDLE = /^-[a-zA-Z]{2,3}$/;

function isPreview({ text }: Arg, previews: readonly string[]): boolean {
	if (text === "--help" || text === "-help" || previews.includes(text.replace(/=true$/, ""))) return true;
	return BUNDLE.test(text) && [...text.slice(1)].some((letter) => previews.includes(`-${letter}`));
}

/** The place in the whole command of `--help` or one of the words in `previews`, or -1. */
function findPreview(call: Call, previews: string): number {
	const list = words(previews);
	// A program's own `-h` can mean anything, as in `shutdown -h`.
	const help = call.label.includes(" ") ? call.words.length - 1 : -1;
	return call.words.findIndex(
		(word, index) =>
			word.exact &&
			(isPreview(word, list) || (word.text === "-h" && index === help)) &&
			!TAKES_TEXT.test(call.words[index - 1]?.text ?? ""),
	);
}

export function isPreviewed(call: Call, previews = ""): boolean {
	return findPreview(call, previews) >= 0;
}

/** Reports a change, or a doubt if the call is a preview. */
export function writeUnlessPreviewed(call: Call, why: string, previews = ""): void {
	const index = findPreview(call, previews);
	if (index < 0) call.write(why);
	else call[mayBeMistaken(call.words, index) ? "doubt" : "unproven"]("is not proven to leave everything as it is");
}

/** An allow rule lifts no change, so it must not lift a word that may be a value or a file: `git push -o -n`. */
function mayBeMistaken(command: readonly Arg[], index: number): boolean {
	const text = command[index]?.text ?? "";
	if (/^--(?:check|diff)/.test(text)) return false;
	const before = command.slice(0, index).map((word) => word.text);
	return /^(?:-h|--?help)$/.test(text) || before.includes("--") || /^-[^=]+$/.test(before.at(-1) ?? "");
}

/** A change, except that `--help` or one of the words in `previews` leaves it unproven. It is never a read. */
export function changing(why: string, previews = ""): Usage {
	return { syntax: "custom", check: (call) => writeUnlessPreviewed(call, why, previews), neverReads: true };
}

/** For an unproven program: like `writes`, except that a preview stays unproven. */
export function changingWith(options: string, previews = ""): Usage {
	return {
		flags: options,
		check(call) {
			const option = call.option(...words(options));
			if (option && !isPreviewed(call, previews)) call.write("makes a change", option);
		},
	};
}
