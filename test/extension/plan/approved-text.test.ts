import * as fc from "fast-check";
import { expect, test } from "vitest";
import { followPlan } from "../../../extension/plan/model/plan.ts";
import { takeChecklist } from "../../../extension/plan/parse/drafts.ts";
import { approvalPrompt } from "../../../extension/plan/prompts.ts";

/** Sentences that sound like talk about the mode, a question, or an instruction on how to merge. */
const SENTENCES = [
	"This deletes all audit rows, so let me know if you have no backup #.",
	"Plan mode is still on, so type /plan run for #.",
	"Nothing has been changed in #.",
	"Once you approve, I drop table #.",
	"Which files change in #?",
	"Does # look right?",
	"Please choose a window for #:",
	"The rest is unchanged, as is #.",
	"Step 2 should insert in batches of #:",
	"Risks of #:",
	"先备份 #。",
	"We run # on Postgres 14.",
	"It rewrites # in main.c.",
	'The log of # says "gone."',
];
const sentences = fc.array(fc.constantFrom(...SENTENCES), { minLength: 1, maxLength: 3 }).map((some) => some.join(" "));
const rows = (...fronts) =>
	fc
		.tuple(
			fc.constantFrom(...fronts),
			fc.integer({ min: 1, max: 3 }),
			fc.array(sentences, { minLength: 1, maxLength: 3 }),
		)
		.map(([front, from, texts]) => texts.map((text, at) => front(from + at, "abc"[at]) + text).join("\n"));
const steps = rows(
	(n) => `- [ ] ${n}. `,
	(n) => `${n}. [ ] `,
	(n) => `- [ ] T00${n} `,
);
const block = fc.oneof(
	fc.tuple(fc.constantFrom("", "## ", "> ", "  "), sentences).map((parts) => parts.join("")),
	sentences.map((text) => `\`\`\`\n${text}\n\`\`\``),
	rows(
		() => "- ",
		(n) => `${n}. `,
		(_n, letter) => `- (${letter}) `,
	),
	steps,
	sentences.map((text) => `Also:\n- [ ] ${text}\n\nSo:`),
);
/** A question and its options have no mark, so they alone may leave. */
const ending = fc.oneof(
	fc.array(sentences, { maxLength: 2 }).map((lines) => lines.join("\n")),
	fc
		.tuple(
			fc.constantFrom("", ...SENTENCES.filter((it) => !it.endsWith(":")).map((it) => `${it} `)),
			fc.constantFrom("- (a) Redis\n- (b) SQLite", "- [ ] Redis\n- [ ] SQLite"),
		)
		.map(([before, options]) => `${before}Which store?\n${options}`),
);
const replies = fc
	.tuple(fc.array(block, { maxLength: 4 }), steps, ending, fc.constantFrom("\n", "\n\n"))
	.map(([blocks, last, end, gap]) => `${blocks.join(gap)}\n\n${last}\n\n${end}`)
	.map((reply) => {
		let marks = 0;
		return reply.replace(/(?<!#)#(?!#)/g, () => `mark${"x".repeat(++marks)}y`);
	});

test("no sentence of a reply is missing from the approved plan, however the reply is read", async () => {
	const earlier = fc.constantFrom("", "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n- [ ] 4. D\n- [ ] 5. E", "- [ ] A\n- [ ] B");
	const property = fc.property(earlier, replies, (first, reply) => {
		const planOf = (data) => followPlan(undefined, { type: "custom", customType: "discuss-mode:plan", data });
		let plan = first ? planOf({ text: first }) : undefined;
		const save = (entry) => {
			plan = planOf(entry);
		};
		const ctx = { hasUI: true, ui: { notify() {} }, sessionManager: { getBranch: () => [] } };
		const { all } = takeChecklist({ current: () => plan, save }, reply, ctx);
		const chosen = all.filter(({ title }) => title !== "The plan as it was").map(({ text }) => planOf({ text }));
		const marks = reply.match(/markx+y/g);
		const said = marks.map((mark) => {
			const forms = SENTENCES.map((sentence) => sentence.replace("#", mark));
			return forms.find((sentence) => reply.includes(sentence));
		});
		for (const approved of [plan, ...chosen].map((it) => approvalPrompt(it))) {
			expect(said.filter((sentence) => !approved.includes(sentence))).toEqual([]);
			expect(approved).not.toContain("Redis");
		}
	});
	await fc.assert(property, { seed: 25, numRuns: 200 });
});
