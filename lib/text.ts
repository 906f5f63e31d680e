import { stripVTControlCharacters } from "node:util";

/** Control characters but the newline, and the invisible ones that reorder or hide text. */
const UNPRINTABLE = /[^\P{Cc}\n]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/** For prose from a model or a file: takes out everything that a terminal would act on. */
export function plain(text: string): string {
	return stripVTControlCharacters(text).replaceAll("\t", "    ").replace(UNPRINTABLE, "");
}

/** For text that the user is asked to approve: shows each control character as a symbol, so that nothing is hidden. */
export function spelledOut(text: string): string {
	return text.replaceAll("\t", "  ").replace(UNPRINTABLE, (character) => {
		const point = character.charCodeAt(0);
		return point < 0x20 ? String.fromCharCode(0x2400 + point) : `\\u{${point.toString(16)}}`;
	});
}

export function oneLine(text: string, length = 100): string {
	const line = spelledOut(text.slice(0, length * 4)).replace(/\s*\n\s*/g, " ⏎ ");
	return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** A command as the user may type it after a slash command. */
export function withoutBackticks(text: string): string {
	return text.replace(/^`([^`]+)`$/, "$1");
}

export function count(amount: number, noun: string): string {
	return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** "a, b, c, d, e and 3 more". `isComplete` is false if there may be items besides these. */
export function some(items: readonly string[], limit = 5, isComplete = true): string {
	const shown = items.slice(0, limit).join(", ");
	if (items.length > limit) return `${shown} and ${isComplete ? "" : "at least "}${items.length - limit} more`;
	return isComplete ? shown : `${shown} and maybe more`;
}

export function messageOf(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}
