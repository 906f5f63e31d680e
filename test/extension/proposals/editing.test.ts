import * as fc from "fast-check";
import { expect, test } from "vitest";
import { forEditor, isEditable, withEdits } from "../../../extension/proposals/review/editing.ts";

test.each([
	["tabs", "a {\n\tb\n\t\tc\n}\n", ["b", "B\n    more"], "a {\n\tB\n\tmore\n\t\tc\n}\n"],
	["a Makefile's new recipe", "a:\n\tx\n\nb:\n", ["b:", "b:\n    y"], "a:\n\tx\n\nb:\n\ty\n"],
	["spaces", "a:\n    b\n", ["b", "c"], "a:\n    c\n"],
	["spaces in a file with tabs", "\ta\nx\n    b\n", ["b", "c"], "\ta\nx\n    c\n"],
	["columns", "a\tb\nc\td\n", ["c", "C"], "a\tb\nC\td\n"],
	["CRLF and a byte-order mark", "\ufeffa\r\nb\r\n", ["a", "A\nnew"], "\ufeffA\r\nnew\r\nb\r\n"],
	["blank lines around it", "\n\na\n\n\n", ["a", "b"], "\n\nb\n\n\n"],
	["no final newline", "a\nb", ["b", "b\nc"], "a\nb\nc"],
	["an indented first line", "  a: 1\n  b: 2\n", ["a: 1", "z: 0\na: 1"], "z: 0\n  a: 1\n  b: 2\n"],
	["that line's indent", "  a: 1\n  b: 2\n", ["1", "3"], "  a: 3\n  b: 2\n"],
	["tabs beside spaces", "x\n    a\n\tb\n", ["a\n    b", "A\n    B"], "x\n    A\n\tB\n"],
	["a tab that the editor has kept", "a\n", ["a", "a\n\tb"], "a\n\tb\n"],
	["nothing", "", ["", "a"], "a\n"],
])("an edit in Pi's editor keeps %s", (_what, text, [old, fresh], edited) => {
	expect(withEdits(text, forEditor(text).replace(old, fresh))).toBe(edited);
});

test("a Makefile's first recipe gets its tab", () => {
	expect(withEdits("all:\n", "all:\n    true", "sub/Makefile")).toBe("all:\n\ttrue\n");
});

test("the lines that the user leaves alone keep every byte", async () => {
	const part = fc.array(fc.constantFrom("a", " ", "    ", "\t", "\n", "\r\n")).map((pieces) => pieces.join(""));
	const property = fc.property(part, part, (head, tail) => {
		const edited = withEdits(`${head}\nOLD\n${tail}`, forEditor(`${head}\nNEW\n${tail}`));
		expect(edited.replace("NEW\r", "NEW")).toBe(`${head}\nNEW\n${tail}`);
	});
	await fc.assert(property, { seed: 23, numRuns: 500 });
});

test("what the editor would garble, or the terminal act on, is not offered", () => {
	const texts = ["a\tb\r\n", "\0", "\u001b[2J", "a\rb", "x".repeat(2 ** 20 + 1)];
	expect([...texts.map((text) => Buffer.from(text)), Buffer.of(0xe9)].map(isEditable)).toEqual([
		true,
		...Array(5).fill(false),
	]);
});
