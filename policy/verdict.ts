/** A half-open range of the command's text. */
export interface Span {
	readonly pos: number;
	readonly end: number;
}

export interface Objection<Kind> {
	readonly kind: Kind;
	/** A clause that names the cause, such as "`sort -o` writes a file". */
	readonly reason: string;
	/** The part of a bash command that caused it. */
	readonly span?: Span;
}

export interface Unproven extends Objection<"unknown"> {
	/** The word prefixes that would allow the command. Absent when only a rule for the exact command would. */
	readonly prefixes?: readonly (readonly string[])[];
}

export interface Proven {
	readonly kind: "read";
	/**
	 * The command runs a program that obeys the configuration of the folder it is in, and that folder may be under
	 * /proc, where the private files of other processes show. It is a read as long as none of those is hostile.
	 */
	readonly roams?: true;
}

/**
 * - `read`: proven to change nothing.
 * - `unknown`: cannot be proven either way.
 * - `write`: evidently a change.
 * - `refused`: empty, malformed, oversized, or denied by the user's rules.
 */
export type Verdict = Proven | Unproven | Objection<"write"> | Objection<"refused">;

/** A verdict on a command, with the facts that the gate needs besides. */
export type Judgement =
	| {
			readonly kind: "read";
			/** It is not proven, and only a rule of the user's lifts it. */
			readonly isAllowedByRule: boolean;
			/** Some part needs the network, a login, a socket of the host or the host's process list. */
			readonly needsHost: boolean;
			/**
			 * Every path whose configuration a program may obey: where it runs (`.` is the start folder) and what it is
			 * given. They are relative to the start folder unless absolute, and need not exist. `undefined` stands for
			 * one that is known only at run time. Empty if no program obeys a folder.
			 */
			readonly folders: readonly (string | undefined)[];
	  }
	| (Objection<"unproven"> &
			Pick<Unproven, "prefixes"> & {
				readonly needsHost: boolean;
				/** It is a call of a tool that runs others, so no answer about it can be remembered. */
				readonly dispatches?: boolean;
			})
	| Write
	| Objection<"refused">;

/** `elsewhere` is what a private copy cannot hold, such as a server, a service or the system's packages. */
export type Reach = "local" | "elsewhere";

export interface Write extends Objection<"write"> {
	/** `elsewhere` if that holds for any part. The reason and the span then name that part. */
	readonly reach: Reach;
	/** Every evident change plainly goes to a temporary folder. A hint, not a proof. */
	readonly isTempOnly: boolean;
}

export const READ: Verdict = { kind: "read" };

const EXCERPT_LENGTH = 60;

/** Quotes a piece of a command inside a reason, on one short line. */
export function code(text: string): string {
	if (text.length <= EXCERPT_LENGTH && !/[^\S ]| {2}/.test(text)) return `\`${text}\``;
	const head = text.slice(0, EXCERPT_LENGTH).replace(/\s+/g, " ");
	return `\`${head}${text.length > EXCERPT_LENGTH ? "…" : ""}\``;
}
