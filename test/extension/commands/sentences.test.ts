import { expect, test } from "vitest";
import { commandOrSentence, taskOrSentence } from "../../../extension/commands/sentences.ts";
import { ROOT } from "../../../scripts/paths.ts";

const lines = (text) => text.trim().split(/\n\s*/);

const AFTER_CHECK_OR_ALLOW = {
	argument: lines(`
		git
		git push
		git log --oneline | head
		git commit -m "fix the thing that is broken"
		make check
		npm run build
		aws s3 ls
		acme s3 ls *
		frobnicate --all
		npm run test:unit
		terraform plan
		pytest test
		./scripts/missing.sh
		which node
		type ls
		who
		time make
		test -f a.txt
		find . -name x
		grep -r the src
		cd ..
		env node
		tail README.md
		"my tool" --help
		[ -f a ] && echo it is there
		ls;rm x
		FOO=1 node x.js
		for f in *; do cat $f; done
		if true; then ls; fi
		(cd src && ls)
		\`error handling\``),
	sentence: lines(`
		us to skip the tests
		why the build fails
		Why?
		if the tests pass
		out the new parser
		users' right to log in with SSO
		anonymous access to the API
		\`a.txt\` and tell me what you see
		retries, or is that risky?
		warum der Build fehlschlägt`),
	unclear: lines(`
		me to explain
		acme s3 ls
		just this
		the v2 api
		if user_id is null
		why x = 3
		if x > 5 fails
		the *new* parser
		that the unit tests pass; then tell me
		me
		rm a b
		npm why react
		frobnicate list
		echo this is a test
		whether it works with --force
		for memory leaks
		which files are unused
		who calls this function
		what's wrong
		make sure the tests pass
		git history for the cause
		README.md
		"foo" is handled
		https://example.com/docs
		cart.js:12
		package.json for typos
		npm test, it's failing for me
		network access
		curl access
		python 3.8 support
		npm test passes
		IPv6 addresses
		test coverage
		type errors
		write access
		read-only access
		line 42
		tree shaking
		code quality
		为什么失败`),
};

const AFTER_PLAN = {
	argument: lines(`
		a cache
		add retries
		the migration
		run
		run --fresh
		tick 2
		run --note this is urgent
		load is.md
		status
		tests for the parser
		or-patterns in the parser`),
	unclear: lines(`
		B is better
		A or plan B?
		b sounds fine
		2 won't work
		B
		looks good
		would be too slow
		won't work
		needs more work
		failed
		or not
		mode is slow
		the second is better
		step 3 is wrong
		3 new endpoints
		ahead or wing it?`),
};

test.each(Object.entries(AFTER_CHECK_OR_ALLOW))("text after check or allow can be %s", (meaning, texts) => {
	expect(texts.filter((text) => commandOrSentence(text, ROOT) !== meaning)).toEqual([]);
});

test.each(Object.entries(AFTER_PLAN))("text after plan can be %s", (meaning, texts) => {
	expect(texts.filter((text) => taskOrSentence(text) !== meaning)).toEqual([]);
});

test("with nobody to ask, the first word settles more, and the rest stays unclear", () => {
	const texts = ["for memory leaks", "which files are unused", "gh pr list", "curl access", "network access"];
	const meanings = ["sentence", "sentence", "argument", "unclear", "unclear"];
	expect(texts.map((text) => commandOrSentence(text, ROOT, false))).toEqual(meanings);
	for (const command of ["node manage.js migrate", "acorn parse this", "s3cmd ls", "rails db:status"])
		expect(commandOrSentence(command, ROOT, false), command).toBe("argument");
	const tasks = ["add tests that are fast", "B is better"];
	expect(tasks.map((text) => taskOrSentence(text, false))).toEqual(["argument", "unclear"]);
});
