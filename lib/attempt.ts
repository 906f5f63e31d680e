/** What the step gives, or nothing if it throws. */
export function attempt<Result>(step: () => Result): Result | undefined {
	try {
		return step();
	} catch {
		return undefined;
	}
}
