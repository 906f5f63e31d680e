/** What stands at a path. `mode` holds the permission bits. */
export type Content =
	| { readonly kind: "file"; readonly bytes: Buffer; readonly mode: number }
	| { readonly kind: "link"; readonly target: string };

/** One file's change. `undefined` means that there is no file. Folders come and go with the files in them. */
export interface Change {
	/** Absolute, with the links in its folders followed. */
	readonly path: string;
	/** What the change started from, or "unknown" if the user changed the file before that could be recorded. */
	readonly before: Content | undefined | "unknown";
	readonly after: Content | undefined;
}

export function isSame(one: Content | undefined, other: Content | undefined): boolean {
	if (one?.kind === "file") return other?.kind === "file" && one.mode === other.mode && one.bytes.equals(other.bytes);
	return one ? other?.kind === "link" && one.target === other.target : other === undefined;
}

/** Returns true if a file holds the same bytes before and after, so that at most its mode changes. */
export function keepsBytes({ before, after }: Change): boolean {
	return before !== "unknown" && before?.kind === "file" && after?.kind === "file" && before.bytes.equals(after.bytes);
}
