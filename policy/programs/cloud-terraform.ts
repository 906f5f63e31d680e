import type { Call } from "../rules/call.ts";
import { NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";
import { elsewhere, online } from "./tooling.ts";

/** A backend can name a program to run for its login, and a provider is a program. A project can bring both. */
const USES_STATE: Usage = online({
	unproven: "runs the backend and the providers that the project's .terraform names",
});
const APPLIES: Usage = elsewhere(changing("changes infrastructure or its state", "-dry-run"));
const CHANGES_FILES: Usage = changing("changes the project's files");
const AS_JSON: Usage = { syntax: "whole", flags: "-json", maxOperands: 0 };

/** An option after an operand is taken for one more path. */
function checkFormat(call: Call): void {
	const options = call.options.filter(({ after }) => after === 0);
	const writes = options.findLast(({ name }) => name === "-write");
	const keeps =
		options.some(({ name }) => name === "-check") || (writes?.value?.exact && writes.value.text === "false");
	if (!keeps) writeUnlessPreviewed(call, "rewrites source files", "-");
}

export const TERRAFORM: readonly Rule[] = [
	program("terraform tofu", {
		obeysFolder: true,
		syntax: "whole",
		optional: "-chdir",
		about: "-v -version --version -h -help --help",
		subcommandHelp: true,
		subcommands: {
			version: AS_JSON,
			metadata: { subcommands: { functions: AS_JSON } },
			fmt: {
				syntax: "whole",
				flags: "-check -diff -recursive -no-color",
				optional: "-list -write",
				check: checkFormat,
				note: "only with `-check` or `-write=false`",
			},
			workspace: {
				subcommands: { show: NO_ARGUMENTS, list: USES_STATE, select: CHANGES_FILES, "new delete": APPLIES },
			},
			state: { subcommands: { "list show pull": USES_STATE, "mv rm push replace-provider": APPLIES } },
			providers: { subcommands: { schema: USES_STATE, "lock mirror": CHANGES_FILES }, bare: USES_STATE },
			validate: { unproven: "runs the providers in the project's .terraform" },
			"output show graph test": USES_STATE,
			console: { ...USES_STATE, interpreter: true },
			plan: { ...USES_STATE, syntax: "whole", outputs: "-out -generate-config-out" },
			"init get": CHANGES_FILES,
			"apply destroy import refresh taint untaint force-unlock login logout": APPLIES,
		},
		examples: {
			read: ["terraform version -json", "terraform -chdir=a fmt -check -diff -recursive", "tofu workspace show"],
			unproven: ["terraform plan", "terraform validate", "terraform output", "terraform fmt -check -check=false"],
			write: ["terraform fmt", "terraform fmt . -check", "terraform plan -out=a", "terraform state rm a", "tofu apply"],
		},
	}),
];
