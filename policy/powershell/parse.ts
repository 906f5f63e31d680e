/** One argument. A `value` has several `texts` if it is a list: `Name,Length`. */
export type Argument =
	| { readonly kind: "parameter"; readonly texts: readonly [string] }
	| { readonly kind: "value"; readonly texts: readonly string[] }
	| { readonly kind: "filter"; readonly texts: readonly [] };

export interface Command {
	readonly name: string;
	readonly args: readonly Argument[];
}

export type Pipeline = readonly Command[];

/** Typographic quotes are quotes to PowerShell, and so end a string. */
const FORBIDDEN = /[\u2018-\u201e]|[^\P{Cc}\t\r\n]/u;

const QUOTED = String.raw`'(?:[^'\r\n]|'')*'|"[^"$\x60\r\n]*"`;
const BARE = String.raw`[\w./\\*~][\w./\\:*?~=+%^-]*`;
const ENDS = String.raw`(?=[ \t\r\n;|]|&&|$)`;
const PROPERTY = String.raw`\$_(?:\.\w+)*`;
const COMPARISON = "-[ci]?(?:eq|ne|gt|ge|lt|le|(?:not)?(?:like|match|contains))";
const TEST = String.raw`(?:-not +|! *)?${PROPERTY}(?: +${COMPARISON} +(?:${QUOTED}|\d+(?:[kmg]b)?|\$(?:true|false|null)))?`;

const sticky = (source: string): RegExp => new RegExp(source, "iy");
const BLANKS = /[ \t]*/y;
const GAP = /[ \t\r\n]*/y;
const NAME = sticky(String.raw`(?:[a-z][\w-]*(?:\.exe)?|\?)${ENDS}`);
/** PowerShell splits a word with one dash at `.`, and gives `:` a meaning. */
const PARAMETER = sticky(String.raw`-[a-z][\w-]*${ENDS}`);
const DASHED = sticky(String.raw`(?:--(?:[a-z][\w./\\:*=+%-]*)?|-\d*)${ENDS}`);
const JOINED = sticky(String.raw`--[a-z][\w-]*=(?:${QUOTED})${ENDS}`);
const ITEM = sticky(`${QUOTED}|${BARE}`);
const COMMA = /[ \t]*,[ \t]*/y;
const END = sticky(ENDS);
/** A script block that only compares properties with literals. */
const FILTER = sticky(String.raw`\{ *${TEST}(?: +-(?:and|or) +${TEST})* *\}${ENDS}`);
const DISCARD = sticky(String.raw`(?:[2*]>&1|[2*]?> *\$null)${ENDS}`);
const PIPE = /\|(?!\|)/y;
const SEPARATOR = /;|\r?\n|&&|\|\||$/y;

class Reader {
	index = 0;
	private readonly text: string;

	constructor(text: string) {
		this.text = text;
	}

	get isDone(): boolean {
		return this.index === this.text.length;
	}

	take(pattern: RegExp): string | undefined {
		pattern.lastIndex = this.index;
		const match = pattern.exec(this.text)?.[0];
		this.index += match?.length ?? 0;
		return match;
	}
}

/**
 * Reads the subset in which every word is a literal: no variable, subexpression, escape, call operator, comment or file
 * redirect. For any other text, it returns the place at which the subset ends.
 */
export function parse(text: string): Pipeline[] | number {
	const forbidden = text.search(FORBIDDEN);
	if (forbidden >= 0) return forbidden;
	const reader = new Reader(text);
	const pipelines: Pipeline[] = [];
	for (reader.take(GAP); !reader.isDone; reader.take(GAP)) {
		const pipeline: Command[] = [];
		do {
			reader.take(GAP);
			const command = readCommand(reader);
			if (!command) return reader.index;
			pipeline.push(command);
		} while (reader.take(PIPE));
		if (reader.take(SEPARATOR) === undefined) return reader.index;
		pipelines.push(pipeline);
	}
	return pipelines;
}

function readCommand(reader: Reader): Command | undefined {
	const name = reader.take(NAME);
	if (!name) return undefined;
	const args: Argument[] = [];
	while (reader.take(BLANKS)) {
		if (reader.take(DISCARD)) continue;
		const start = reader.index;
		const argument = readArgument(reader);
		if (!argument) {
			reader.index = start;
			break;
		}
		args.push(argument);
	}
	return { name, args };
}

function readArgument(reader: Reader): Argument | undefined {
	const dashed = reader.take(PARAMETER) ?? reader.take(DASHED);
	if (dashed) return { kind: "parameter", texts: [dashed] };
	const joined = reader.take(JOINED);
	if (joined) return { kind: "parameter", texts: [joined.replace(/=(.*)/s, (_, value) => `=${unquote(value)}`)] };
	if (reader.take(FILTER)) return { kind: "filter", texts: [] };
	const texts: string[] = [];
	do {
		const item = reader.take(ITEM);
		if (!item) return undefined;
		texts.push(unquote(item));
	} while (reader.take(COMMA));
	return reader.take(END) === undefined ? undefined : { kind: "value", texts };
}

function unquote(item: string): string {
	if (item[0] === "'") return item.slice(1, -1).replaceAll("''", "'");
	return item[0] === '"' ? item.slice(1, -1) : item;
}
