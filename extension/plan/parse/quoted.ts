// Steps that a reply only quotes.
import { mapProse } from "./checkboxes.ts";
import { numbersIn } from "./numbers.ts";

const ITEM = String.raw`(?:[-*]|\d+\.) \[ \] `;
/** Steps in a code block, a quotation or an indented block, under a line such as "Step 2 becomes:". */
const SET_OFF = new RegExp(
	String.raw`^(.*\p{Nd}.*[:：][*_]*)\n+(?:\x60{3}\w*\n((?:${ITEM}.*\n)+)\x60{3}$|((?:[> ]+${ITEM}.*\n?)+))`,
	"gmu",
);
/** A numbered step in backticks or quotation marks. Backticks inside it come in pairs. */
const QUOTED = new RegExp(
	String.raw`\x60+((?:\d+\. \[ \] |(?:[-*] )?\[ \] (?=\P{Nd}{0,12}\p{Nd}))(?:[^\x60]|(?<=[ (])\x60[^\x60]+\x60)+)\x60+|["“](${ITEM}[^"”]+)["”]`,
	"gu",
);
const AFTER_COLON = /^([^`>]*[:：][*_]*)\s*(`?)((?:[-*] )?\[ \] .+?)\2\.?$/;

/** Gives each step that is only quoted, as in "Step 2 becomes: `- [ ] 2. …`", a line of its own. */
export function withQuotedSteps(reply: string): string {
	const asItem = (step: string): string => step.replace(/^\[/, "- [");
	const unwrapped = reply.replace(SET_OFF, (all, lead: string, fenced?: string, quoted = "") => {
		const block: string = fenced ?? quoted;
		return numbersIn(lead).includes(numbersIn(block)[0] ?? "") ? `${lead}\n${block.replace(/^[> ]+/gm, "")}` : all;
	});
	return mapProse(unwrapped, (line) => {
		const split = line.replace(QUOTED, (_all, code?: string, said = "") => `\n${asItem(code ?? said)}\n\n`);
		if (split !== line) return split;
		return line.replace(AFTER_COLON, (_all, lead: string, _mark, step: string) => `${lead}\n${asItem(step)}`);
	});
}
