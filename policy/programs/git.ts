import { program, type Rule } from "../rule.ts";

const DIFF = {
	flags: "-p --stat --oneline --cached --name-only",
	valued: "-n",
	counts: true,
	outputs: "--output",
} as const;

export const GIT: readonly Rule[] = [
	program("git", {
		flags: "--no-pager",
		valued: "-C",
		about: "--version",
		subcommands: {
			status: { syntax: "any" },
			"log diff show": DIFF,
			branch: {
				flags: "-a -r -v --show-current",
				writes: "-d -D -m -M",
				check(call) {
					if (call.operands.length > 0) call.write("creates a branch");
				},
				note: "no operands",
			},
			"add commit push pull fetch merge rebase reset restore switch checkout clean rm mv init clone": {
				changes: "changes a repository",
			},
		},
		examples: { read: ["git status", "git log --oneline -5"], write: ["git commit -m x", "git branch topic"] },
	}),
];
