// Git's own patch format, which unlike a plain diff holds binary files, modes and links.
import { deflateSync } from "node:zlib";
import type { Content } from "../../../lib/change.ts";
import { blobOf } from "../../../sandbox/project/git.ts";
import type { KnownChange } from "../content.ts";
import { compare } from "../diff/diff.ts";
import { exactHunks } from "../diff/unified-diff.ts";

const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_PER_LINE = 52;

/** `name` is the path from the project's top. `sampleId` shows which hash the repository uses. */
export function gitPatch(change: KnownChange, name: string, sampleId: string | undefined, deadline: number): Buffer {
	const { before, after } = change;
	// Git writes a change between a file and a link as a deletion and a creation.
	if (before && after && before.kind !== after.kind) {
		const halves = [{ after: undefined }, { before: undefined }];
		return Buffer.concat(halves.map((half) => gitPatch({ ...change, ...half }, name, sampleId, deadline)));
	}
	const [old, fresh] = [before, after].map((content) => content && blobOf(content, sampleId));
	if (old?.id === fresh?.id && old?.mode === fresh?.mode) return Buffer.alloc(0);
	const [from, to] = [quoted(`a/${name}`), quoted(`b/${name}`)];
	const lines = [`diff --git ${from} ${to}`];
	if (!old || !fresh) lines.push(old ? `deleted file mode ${old.mode}` : `new file mode ${fresh?.mode}`);
	else if (old.mode !== fresh.mode) lines.push(`old mode ${old.mode}`, `new mode ${fresh.mode}`);
	if (old?.id === fresh?.id) return joined(lines);

	const none = "0".repeat((old ?? fresh)?.id.length ?? 0);
	lines.push(`index ${old?.id ?? none}..${fresh?.id ?? none}${old?.mode === fresh?.mode ? ` ${old?.mode}` : ""}`);
	const [oldFile, freshFile] = [asFile(before), asFile(after)];
	const comparison = compare({ ...change, before: oldFile, after: freshFile }, deadline);
	// The second block is for `git apply --reverse`.
	if (!comparison.hunks)
		return joined([...lines, "GIT binary patch", literal(freshFile.bytes), literal(oldFile.bytes)]);
	if (comparison.hunks.length === 0) return joined(lines);
	lines.push(`--- ${old ? from : "/dev/null"}`, `+++ ${fresh ? to : "/dev/null"}`);
	return Buffer.concat([joined(lines), exactHunks(comparison)]);
}

/** To git, a link is a file that holds its target. */
function asFile(content: Content | undefined): Content & { kind: "file" } {
	return content?.kind === "file" ? content : { kind: "file", bytes: Buffer.from(content?.target ?? ""), mode: 0 };
}

function joined(lines: readonly string[]): Buffer {
	return Buffer.from(`${lines.join("\n")}\n`);
}

function quoted(name: string): string {
	const escaped = name.replace(/[\p{Cc}"\\]/gu, (character) =>
		Array.from(Buffer.from(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
	);
	return escaped === name && !name.includes(" ") ? name : `"${escaped}"`;
}

/** Each line starts with a letter for how many bytes it holds: A to Z, and then a to z. */
function literal(bytes: Buffer): string {
	const packed = deflateSync(bytes);
	let text = `literal ${bytes.length}\n`;
	for (let start = 0; start < packed.length; start += BYTES_PER_LINE) {
		const piece = packed.subarray(start, start + BYTES_PER_LINE);
		const padded = Buffer.concat([piece], Math.ceil(piece.length / 4) * 4);
		const digits = [BASE_85[9 + piece.length]];
		for (let at = 0; at < padded.length; at += 4)
			for (let power = 4; power >= 0; power--)
				digits.push(BASE_85[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85]);
		text += `${digits.join("")}\n`;
	}
	return text;
}
