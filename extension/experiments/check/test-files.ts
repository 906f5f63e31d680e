const FOLDER = /^(?:tests?|specs?|e2e|cypress|test[-_]?data|(?:unit|integration)[-_]?tests?|__\w+s__|.+\.tests?)$/i;
/** Gradle's and Xcode's folders, such as `androidTest` and `AppTests`. */
const CAPITALISED_FOLDER = /[a-zA-Z]Tests?$/;
const NAME = new RegExp(
	[
		// test.js, test_a.py, conftest.py
		String.raw`^(?:conftest|tests?(?:[-_].*)?)\.\w+$`,
		// a.test.ts, a_test.go, a_spec.rb, a.cy.js
		String.raw`[._-](?:(?:unit)?tests?|spec|test-d|e2e|cy|SUITE)\.\w+$`,
		// ATest.java, ATests.cs, ASpec.scala
		String.raw`(?:\w(?:Tests?|Spec)|[a-z\d]IT|^Test[A-Z]\w*)\.(?:java|kt|scala|groovy|cs|fs|php|swift|cpp|hs)$`,
		String.raw`\.(?:t|bats|feature|snap|golden|phpt|Tests\.ps1)$`,
	].join("|"),
);

/** Goes by the ecosystems' conventions for a path relative to the project's top. A test's data and helpers count too. */
export function isTestFile(name: string): boolean {
	const folders = name.split("/");
	return NAME.test(folders.pop() ?? "") || folders.some((one) => FOLDER.test(one) || CAPITALISED_FOLDER.test(one));
}
