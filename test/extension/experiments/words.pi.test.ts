import { expect, test } from "vitest";
import { onEachBackend, reviewed } from "../../support/experiments.ts";

onEachBackend((start) => {
	test("the diff can be counted, piped, and saved as a patch that git applies", async () => {
		const files = { "gone.txt": "gone\n", "old one.txt": Buffer.from("caf\xe9\r\nx", "latin1") };
		const { pi } = await start({ files });
		const [, stat, piped, patched] = await pi.tries(
			"experiment start && sed -i s/two/2/ a.txt && seq 3000 > long && rm gone.txt && sed -i s/x/y/ old*",
			"experiment diff --stat",
			"experiment diff 2>&1 | grep -a '^+' | grep -ac '[0-9]$'",
			'experiment diff > "$TMPDIR/p" && git apply -R "$TMPDIR/p" && experiment diff && git apply "$TMPDIR/p" 2>/dev/null',
		);
		expect(stat).toBe(
			"a.txt | +1 -1\ngone.txt | +0 -1, deleted\nlong | +3000 -0, new\nold one.txt | +1 -1\n4 files (+3002 -3)\n",
		);
		expect(piped).toMatch(/^3001\n/);
		expect(patched).toMatch(/^(?!.*exited).*No changes\./s);
		expect(await reviewed(pi)).toMatch(/4 files \(\+3002 -3\)/);
	});

	test("the words work anywhere in a list, with the shell's own rules for && and ||", async () => {
		const { world, pi, before } = await start({ files: { "sub/f": "old\n" } });
		const [middle, kept, dropped, exited] = await pi.tries(
			"cd sub && X=set; cat f; experiment start a && echo new > f && cat f; experiment stop | tail -1; cat f; echo $X",
			"experiment start b; touch b; true && experiment stop || experiment discard",
			"experiment start c; touch c; false && experiment stop || experiment discard; echo after",
			"set -e; experiment start d; false; experiment discard; echo never",
		);
		expect(middle).toMatch(
			/^old\n\[Below: copy "a"\]\nnew\n\[Below: the project\]\nold\nset\n\n\[Started "a"\. Ended "a".*sub\/f/,
		);
		expect(kept).toMatch(/Ended(?!.*Discarded)/);
		expect(dropped).toMatch(/^after\n\n\[(?!.*Ended).*Discarded/);
		expect(exited).toMatch(/^(?!.*never).*exited with code 1.*Discarded.*did not run, because of/s);
		expect([pi.footer("discuss-mode-proposals"), world.hash()]).toEqual(["📝 2 proposals", before]);
	});

	test("a name discards that experiment, and leaves a running one alone", async () => {
		const { world, pi, before } = await start();
		await pi.tries(...["a", "b", "c"].map((name) => `experiment start ${name}; echo ${name} > a.txt`));
		expect(
			await pi.tries(
				"experiment discard a",
				"experiment discard a && echo never",
				"experiment start c; experiment discard b && echo more >> a.txt; cat a.txt",
				"experiment stop b",
				"experiment start d; experiment discard d; echo lost > a.txt",
			),
		).toEqual([
			'[Discarded "a".]',
			expect.stringMatching(/^(?!.*never).*code 1.*No experiment named "a"/s),
			expect.stringMatching(/^c\nmore\n\n\[.*Discarded "b"\. In copy "c"/),
			expect.stringMatching(/`experiment stop` takes no name/),
			expect.stringMatching(/Discarded "d".*The rest of this command did not run/),
		]);
		expect([pi.footer("discuss-mode-proposals"), world.hash()]).toEqual(["📝 1 proposal", before]);
	});

	test("a failed `cd` or an `exit` stops what depends on it, and a failure alone does not", async () => {
		const { pi } = await start();
		expect(
			await pi.tries(
				"experiment discard || true; experiment start; touch b",
				"cd nope && experiment discard; ls b",
				"set -e; grep -q nope a.txt && echo found; experiment diff --stat | head -1",
				"[ -f a.txt ] || exit 1; false; experiment diff >/dev/null; echo after",
				"[ -f a.txt ] && exit 0; experiment diff >/dev/null; echo never",
			),
		).toEqual([
			expect.stringMatching(/Started "try"/),
			expect.stringMatching(/\nb\n(?!.*discarded)/s),
			expect.stringMatching(/^b \| \+0 -0, new\n\n\[In/),
			expect.stringMatching(/^after\n\n\[In/),
			expect.stringMatching(/^\(no output\).*because of `exit`/s),
		]);
	});

	test("a write on the wrong side of a word stops the whole command", async () => {
		const { world, pi, before } = await start();
		const results = await pi.tries(
			"rm a.txt; experiment start",
			"experiment start; touch b; experiment stop; rm a.txt",
			"experiment start; touch b; experiment stop > log",
			"experiment start; touch b && false; experiment diff | head -1",
		);
		expect(results.slice(0, 3)).toEqual(Array(3).fill(expect.stringMatching(/nothing in this command ran/)));
		expect(results[3]).toMatch(/Started "try"/);
		expect(await reviewed(pi)).toMatch(/create b$/);
		expect(world.hash()).toBe(before);
	});
});
