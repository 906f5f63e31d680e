import { decodeText, type Encoding, encodeText } from "../../../lib/encoding.ts";

/** A Markdown file in parts, such that `encode` gives back the very same bytes. */
export interface FileText {
	readonly encoding: Encoding;
	/** The byte-order mark and the front matter. */
	readonly head: string;
	readonly body: string;
}

/** Front matter starts with a key, which tells it from a plan between two rules. */
const HEAD =
	/^\ufeff*(?:\s*(---|\+\+\+)[ \t]*[\r\n]+(?=(?:#.*[\r\n]+)*[\p{L}\p{M}\w"-]+ ?[:=])[\s\S]*?[\r\n](?:\1|\.\.\.)[ \t]*(?:[\r\n]+|$))?/u;

export function decode(bytes: Buffer): FileText {
	const { text, encoding } = decodeText(bytes);
	if (text.includes("\0")) throw new Error("it is not a text file");
	const [head = ""] = HEAD.exec(text) ?? [];
	return { encoding, head, body: text.slice(head.length) };
}

/** Text that the file's encoding cannot hold is written as UTF-8. */
export function encode({ encoding, head, body }: FileText): Buffer {
	return encodeText(head + body, encoding) ?? Buffer.from(head + body);
}

export function lineEnding({ head, body }: FileText): string {
	return /\r\n?|\n/.exec(head + body)?.[0] ?? "\n";
}
