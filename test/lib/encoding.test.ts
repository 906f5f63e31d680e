import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, encodeText } from "../../lib/encoding.ts";

const TEXT = "{ “café” }\r\n";
const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
	["utf8", TEXT, Buffer.from(TEXT)],
	["utf16le", TEXT, utf16(TEXT)],
	["utf16be", TEXT, utf16(TEXT).swap16()],
	["utf16le", "\ufeff一", utf16("\ufeff一")],
	["utf16be", "\ufeff一\u2000", utf16("\ufeff一\u2000").swap16()],
	["windows1252", TEXT, Buffer.from("{ \x93caf\xe9\x94 }\r\n", "latin1")],
	["windows1252", "é {x", Buffer.from("é {x", "latin1")],
])("%s gives %j", (encoding, text, bytes) => expect(decodeText(bytes)).toEqual({ text, encoding }));

test("any bytes without a NUL come back as they were", async () => {
	const property = fc.property(fc.uint8Array({ min: 1 }), (array) => {
		const { text, encoding } = decodeText(Buffer.from(array));
		expect(encodeText(text, encoding)).toEqual(Buffer.from(array));
	});
	await fc.assert(property, { seed: 1, numRuns: 2000 });
});
