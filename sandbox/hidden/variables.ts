/** Tells the names that the patterns cover, in which `*` stands for any text. */
export function namePattern(patterns: readonly string[]): RegExp {
	const sources = patterns.map((pattern) => pattern.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*"));
	return new RegExp(`^(?:${sources.join("|")})$`, process.platform === "win32" ? "i" : "");
}

/** A plain name counts even when it is not set, since the shell's start-up can still set it. */
export function matchingVariables(patterns: readonly string[], environment: NodeJS.ProcessEnv): string[] {
	if (patterns.length === 0) return [];
	const covered = namePattern(patterns);
	const plain = patterns.filter((pattern) => !pattern.includes("*"));
	return [...plain, ...Object.keys(environment).filter((name) => covered.test(name))];
}
