import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/paths.ts";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => join("docs", name))];

const prose = (path) => readFileSync(path, "utf8").replace(/^```.*?^```/gms, "");

/** A page's anchors, as GitHub makes them from its headings. */
function anchors(path) {
	const headings = prose(path).match(/(?<=^#+ ).*/gm) ?? [];
	return headings.map((heading) =>
		heading
			.toLowerCase()
			.replace(/[^\w -]/g, "")
			.replaceAll(" ", "-"),
	);
}

test.each(PAGES.filter((name) => name.endsWith(".md")))("the links and anchors in %s lead somewhere", (name) => {
	const page = join(ROOT, name);
	const links = prose(page).match(/(?<=\]\(|src=")(?!https:)[^)"]+/g) ?? [];
	const broken = links.filter((link) => {
		const [file, anchor] = link.split("#");
		const target = file ? join(dirname(page), file) : page;
		return !existsSync(target) || (anchor !== undefined && !anchors(target).includes(anchor));
	});
	expect(broken).toEqual([]);
});
