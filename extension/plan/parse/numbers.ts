// Reads and compares step numbers, such as 2.1.

/** The number at the start of a step, such as "2.", "Schritt 2:", "２．" or "第二步：". */
export interface Label {
	/** In ASCII digits, such as "2", "2.1" or "2a", or an id such as "T012". */
	readonly number: string;
	/** The number as it is written. */
	readonly numeral: string;
	/** The words in front of it, in lower case, or an id's letters, or "". */
	readonly word: string;
	/** The text after the label. */
	readonly rest: string;
}

const HAN = "一二三四五六七八九";
const ROMAN: Readonly<Record<string, number>> = { I: 1, V: 5, X: 10 };
const DIGIT = /\p{Nd}/u;

const NUMERAL = String.raw`\p{Nd}{1,3}(?:[.．]\p{Nd}{1,3})*(?!\p{Nd})(?:[a-h](?=[.):]))?|[①-⒛❶-➓Ⅰ-Ⅻ]|[${HAN}十]{1,3}|(?<!\p{L})[IVX]{1,6}(?!\p{L})`;
const EMOJI = String.raw`(?:\p{Extended_Pictographic}\ufe0f?\s*)?`;
/** Some languages need two words for "step", and others add one for "number", as in "Schritt Nr. 2". */
const WORDS = String.raw`[\p{L}\p{M}]*?|[\p{L}\p{M}]+ [\p{L}\p{M}]+[.°-]?`;
/** As in "第二步", "2️⃣", "[2]" and "2/5". */
const COUNTER = String.raw`步|단계|番目?|\ufe0f?\u20e3|[\]】]|/\p{Nd}{1,2}(?=[\s:.)])`;
const START = new RegExp(String.raw`^${EMOJI}(${WORDS})\s*([#№(（[【])?(${NUMERAL})(${COUNTER})?`, "u");
/** ASCII marks need a space after them, which tells "1. Add" from "1.x" and "3-way". */
const SEPARATOR = /^(?: \(\p{L}+\))?\s*(?:[.):—–-]+(?:\s+|$|(?=\P{ASCII}))|[、．。：），।]\s*)/u;

/** As in spec-kit's "T012", and in "TASK-3:" or "[T-02a]". */
const ID = /^\[?(([A-Z]{1,5})-?\d{1,4}(?:\.\d+)*[a-z]?)\]?(?:\s*[.:—–-])?(?:\s+|$)/;

export function isId(number: string): boolean {
	return /^[A-Z]/.test(number);
}

export function readLabel(text: string): Label | undefined {
	const [named, id = "", prefix = ""] = ID.exec(text) ?? [];
	if (named) return { number: id, numeral: id, word: prefix, rest: text.slice(named.length) };
	const [start, written = "", sign, numeral = "", counter] = START.exec(text) ?? [];
	if (start === undefined) return undefined;
	const word = written.toLowerCase();
	// These numerals are also parts of words, as in "统一：".
	if (new RegExp(`[${HAN}十]`).test(numeral) && word.length === 1 && word !== "第") return undefined;
	// "v2:" and "utf8:" are names.
	if (/^[a-z]{1,3}\d/i.test(text)) return undefined;
	const after = text.slice(start.length);
	const isBare = word === "" && after === "" && DIGIT.test(numeral);
	const isMarked = counter?.startsWith("/")
		? false
		: counter || (!word && (sign === "#" || /^[^.]+\.\S+$/.test(numeral)));
	const isEvident = isBare || isMarked || /\bstep$/.test(word) || /[①-⒛❶-➓]/.test(numeral);
	const [separator] = SEPARATOR.exec(after) ?? (isEvident ? /^\s+|^(?!\p{ASCII})/u.exec(after) : null) ?? [];
	// "Move to 2." is a sentence.
	if (separator === undefined || (word.includes(" ") && separator === after)) return undefined;
	return { number: toAscii(numeral), numeral, word, rest: after.slice(separator.length) };
}

/** Every number in a text that is written in digits, of any script. */
export function numbersIn(text: string): string[] {
	return (text.match(/\p{Nd}+(?:[.．]\p{Nd}+)*/gu) ?? []).map(toAscii);
}

/** A text up to its first number, without marks: "schritt 2" for "Schritt 2 erledigt". */
export function upToNumber(text: string): string | undefined {
	const [, words = "", number] = /^(\P{Nd}{0,20})(\p{Nd}+(?:[.．]\p{Nd}+)*)/u.exec(text) ?? [];
	return number && `${words.toLowerCase().replace(/\P{L}/gu, "")} ${toAscii(number)}`;
}

export function compareNumbers(a: string, b: string): number {
	return a.localeCompare(b, "en", { numeric: true });
}

function toAscii(numeral: string): string {
	// Three rows of circled numbers from 1 to 10, which do not decompose into digits.
	if (/[❶-➓]/.test(numeral)) return String(((numeral.charCodeAt(0) - "❶".charCodeAt(0)) % 10) + 1);
	if (/[Ⅰ-Ⅻ]/.test(numeral)) return toAscii(numeral.normalize("NFKC"));
	if (/^[IVX]/.test(numeral)) {
		const values = [...numeral].map((letter) => ROMAN[letter] ?? 0);
		return String(values.reduce((sum, value, at) => sum + (value < (values[at + 1] ?? 0) ? -value : value), 0));
	}
	const han = (digit = ""): number => (digit ? HAN.indexOf(digit) + 1 : 0);
	const [tens, ones] = numeral.split("十");
	if (ones !== undefined) return String((han(tens) || 1) * 10 + han(ones));
	if (han(numeral)) return String(han(numeral));
	const digits = numeral.normalize("NFKC").replace(/\p{Nd}/gu, digitValue);
	return (digits.match(/\d+/g) ?? []).map(Number).join(".") + numeral.replace(/[^a-h]/g, "");
}

/** Unicode keeps the digits of each script together, in order from zero. */
function digitValue(digit: string): string {
	const point = digit.codePointAt(0) ?? 0;
	let first = point;
	while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
	return String((point - first) % 10);
}
