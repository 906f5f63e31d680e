import type { Arg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";

const PLAIN_WORD = /^[\w./:@%+,=-]+$/;

/** Judges a command whose words are joined with blanks and handed to sh, which then reads them again. */
export function runJoined(call: Call, command: readonly Arg[]): void {
	const [first] = command;
	if (first && command.length === 1) call.script(first, "posix");
	else {
		const odd = command.find((word) => !word.exact || !PLAIN_WORD.test(word.text));
		if (odd?.exact) call.unproven("hands this word to a shell, which reads it again", odd);
		else if (odd) call.unprovenWord(odd, "is read again by a shell");
		call.run(command);
	}
}
