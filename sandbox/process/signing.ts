const SIGNING = ["commit.gpgSign", "tag.gpgSign", "tag.forceSignAnnotated"];

/**
 * Contained code reaches neither the user's keys nor their agent, so a git that is set to sign could not commit. Settings
 * in the environment come before those of every file, also in a repository that a test makes for itself.
 */
export function withoutSigning(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
	const given = /^\d+$/.test(env.GIT_CONFIG_COUNT ?? "") ? Number(env.GIT_CONFIG_COUNT) : 0;
	const settings = SIGNING.flatMap((key, index) => [
		[`GIT_CONFIG_KEY_${given + index}`, key],
		[`GIT_CONFIG_VALUE_${given + index}`, "false"],
	]);
	return { ...env, ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(given + SIGNING.length) };
}
