import { homedir } from "node:os";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { translating } from "../../../sandbox/copy/translation.ts";

const root = "/tmp/pidm-a1B22";
const storage = { home: `${root}/h/home`, copies: `${root}/c` };
/** What a command prints, and what the model is to see. */
const PIECES = [
	[`${root}/c/0/r/tmp/p`, "/tmp/p"],
	[`${root}/c/123/r/app/`, "/app/"],
	[`${root}/h/home/.npm`, `${homedir()}/.npm`],
	...[`${root}/t/x`, "/", "/tmp/", "1/r", "\xff\0", "\n"].map((text) => [text, text]),
];

test("private paths become the user's wherever the output is cut, and all other bytes stay", async () => {
	const property = fc.property(
		fc.array(fc.constantFrom(...PIECES)),
		fc.integer({ min: 1, max: 70 }),
		(pieces, size) => {
			const [printed, expected] = [0, 1].map((side) => Buffer.from(pieces.map((one) => one[side]).join(" "), "latin1"));
			const chunks = [];
			const stream = translating((chunk) => chunks.push(chunk), storage);
			for (let at = 0; at < printed.length; at += size) stream.add(printed.subarray(at, at + size));
			stream.flush();
			expect(Buffer.concat(chunks).toString("latin1")).toBe(expected.toString("latin1"));
		},
	);
	await fc.assert(property, { seed: 1, numRuns: 2000 });
});
