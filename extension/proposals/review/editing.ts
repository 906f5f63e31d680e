// "Edit a file". Pi's editor trims a text, and turns its tabs into spaces and its CRLF into LF, so those are put back.
import { isUtf8 } from "node:buffer";
import { MIB } from "../content.ts";
import { hunksBetween, newDeadline } from "../diff/lines.ts";

const TAB = "    ";
/** Its recipes need tabs, also where it has none yet. */
const MAKEFILE = /(?:^|\/)(?:GNU)?makefile$|\.mk$/i;
const CONTROL = /[^\P{Cc}\t\n\r]|\r(?!\n)/u;

/** Returns true if the editor can show these bytes, and the terminal would act on none of them. */
export function isEditable(bytes: Buffer): boolean {
	return bytes.length <= MIB && isUtf8(bytes) && !CONTROL.test(bytes.toString());
}

export function forEditor(text: string): string {
	return text.trim().replaceAll("\r\n", "\n").replaceAll("\t", TAB);
}

/** The lines that the user has left alone keep their bytes. The others get the file's line ending and its tabs. */
export function withEdits(text: string, typed: string, name = ""): string {
	const [, lead = "", indent = ""] = /^(\s*\n|\ufeff?)([^\S\n]*)/.exec(text) ?? [];
	const end = text.trimEnd().length;
	const ending = text.includes("\r\n") ? "\r\n" : "\n";
	const old = `${text.slice(lead.length, end)}${ending}`.split(/(?<=\n)/);
	const fresh = typed.trim().split(/\r?\n/);
	const indentsWithTabs = /^\t/m.test(text) || MAKEFILE.test(name);
	const hunks = hunksBetween(forEditor(text).split("\n"), forEditor(typed).split("\n"), newDeadline());
	const lines: string[][] = [];
	let [from, shift] = [0, 0];
	for (const hunk of hunks) {
		const added = fresh.slice(hunk.start + shift, hunk.start + shift + hunk.lines.length).map((line, index) => {
			// The line that it replaces, or else the one above.
			const model = old[Math.min(hunk.start + index, hunk.end - 1)] ?? "";
			const body = line.trimStart();
			const own = withTabs(line.slice(0, line.length - body.length), indentsWithTabs && !model.startsWith(TAB));
			const isFirst = hunk.start + index === 0 && hunk.end > 0 && end > 0;
			return (isFirst ? indent : own) + withTabs(body, /\S *\t/.test(model)) + ending;
		});
		lines.push(old.slice(from, hunk.start), added);
		from = hunk.end;
		shift += added.length - (hunk.end - hunk.start);
	}
	const body = [...lines, old.slice(from)]
		.flat()
		.join("")
		.replace(/\r?\n$/, "");
	return body && (end > 0 ? lead + body + text.slice(end) : body + ending);
}

function withTabs(text: string, hasTabs: boolean): string {
	return hasTabs ? text.replaceAll(TAB, "\t") : text;
}
