const words = (list: string): string[] => list.split(/\s+/);

export const READING_VERBS: readonly string[] = words(
	"get list read search find fetch show view describe lookup count",
);

const READING_SUBCOMMANDS = new Set(words("ls status log logs info query diff history test"));

/** These name a thing as often as an action, so only what comes after them can show that they are the verb. */
const ALSO_NOUNS = new Set(words("list read view count show"));

const WRITING_VERBS = new Set(
	words(`abandon abort accept ack acknowledge activate add adjust allocate allow alter amend annotate answer append
	apply approve archive assign associate attach authorize ban bind block book boot bump buy call cancel capture change
	charge checkout claim clean cleanup clear click clone close collapse commit compact complete configure confirm connect
	consume convert copy create deactivate decline decrease decrement dedupe del delete demote deny deploy deprecate
	dequeue deregister destroy detach disable discard disconnect dislike dismiss dispatch do download drain drop dump
	duplicate edit emit empty enable enqueue enroll erase escalate eval evaluate evict exec execute expire export extend
	favorite fill finalize finish fire fix flag flush follow forget fork forward freeze generate grant hide import increase
	increment incr ingest init initialize insert install invalidate invite invoke join kick kill launch leave like lock
	login logout make manage mark merge migrate mint mkdir modify mount move mutate mute navigate new notify open overwrite
	patch pause pay perform persist pin play pop populate post press promote provision prune publish pull purchase purge
	push put react reassign reboot rebase rebuild recalculate recreate redeem redeploy redo refresh refund regenerate
	register reindex reject release reload remove rename renew reopen reorder repair replace replay reply rerun reschedule
	reserve reset resize resolve restart restore resume retry revert revoke rewrite rm rollback rotate run save scale
	schedule seed sell send set setup share shift shuffle shutdown sign snooze sort spawn star start stop store submit
	subscribe suspend swap switch sync take terminate toggle touch track transfer transition trash trigger trim truncate
	unarchive unassign unban unblock undo unfollow unhide uninstall unlink unlock unmute unpin unpublish unset unshare
	unstar unsubscribe update upgrade upload upsert vote wipe withdraw write build
	optimize prioritize rearrange reprocess resend resync unsnooze vacuum`),
);

/** Writing verbs that name a thing right after a leading reading verb: `get_pull_request`, `list_open_issues`. */
const ALSO_THINGS = new Set(
	words(`answer block book call change charge checkout empty favorite flag fork invite like login mount new open pin play
	pull purchase refund release reply schedule setup share shift star track transfer transition trash vote`),
);

/** Things that a name can begin with, and that are not taken for its verb: `user_list`, `issue_read`. */
const SUBJECTS = new Set(
	words(`calendar channel cluster customer database directory doc document event folder issue member namespace node page
	pod product project repo repository resource table task team ticket user wiki`),
);

/** These announce a second verb, which may be one that the list lacks. */
const JOINERS = new Set(words("and or then"));
/** After one of these, a word is no verb's object: `tag_list_as_done`, `spam_list_with_mail`. */
const PREPOSITIONS = new Set(words("as to into onto with from in on off"));
/** What is in a list or a view, so that the word before it is no verb: `check_list_item`. */
const PARTS = new Set(words("item entry member element row field column filter order name title status state receipt"));

/** Pi cuts a name that is too long for providers to this length, of which the last nine characters are a hash. */
const CUT_NAME = /^.{55}_[\da-f]{8}$/;

/** The words of a name in any style, in small letters. */
export function wordsIn(name: string): string[] {
	return name
		.replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$3_$2")
		.toLowerCase()
		.split(/[^a-z]+/)
		.filter(Boolean);
}

/** Whether a subcommand, such as `delete` or `add-comment`, begins with a writing verb. */
export function isWritingVerb(word: string): boolean {
	return WRITING_VERBS.has(/^[a-z]+(?=$|[-_:][a-z_:-]+$)/.exec(word)?.[0] ?? "");
}

/** Whether a client's subcommands, such as `issue delete`, name a change. `release list` and `run tests` do not. */
export function namesChange(subcommands: readonly string[]): boolean {
	const reads = (word: string): boolean => READING_VERBS.includes(word) || READING_SUBCOMMANDS.has(word);
	return (
		!subcommands.flatMap(wordsIn).some(reads) &&
		subcommands.some((word) => isWritingVerb(word) && !/^(?:run|exec|execute|eval|call)\b/.test(word))
	);
}

/** Whether an MCP tool's name shows that it reads. `namespace` is its `mcp__server` part. */
export function isReadingName(fullName: string, namespace: string): boolean {
	if (!fullName.startsWith(`${namespace}__`) || CUT_NAME.test(fullName)) return false;
	const name = fullName.slice(namespace.length + 2);
	// Pi also turns each letter outside ASCII into `_`, which can blank out a verb.
	if (/^_|___|_$/.test(name)) return false;
	const parts = wordsIn(name);
	const at = parts.findIndex((word) => READING_VERBS.includes(word));
	// Git's fetch changes the repository.
	if (parts[at] === "fetch" && parts[at - 1] === "git") return false;
	if (at < 0 || !isTheVerb(parts, at, namespace)) return false;
	const namesThing = (word: string, index: number): boolean =>
		ALSO_THINGS.has(word) && index > at && (at === 0 || index === at + 1 || !ALSO_NOUNS.has(parts[at] ?? ""));
	return !parts.some((word, index) => JOINERS.has(word) || (WRITING_VERBS.has(word) && !namesThing(word, index)));
}

/** No list of verbs is whole, so `frob_list` does not read just because `frob` is missing from it. */
function isTheVerb(parts: readonly string[], at: number, namespace: string): boolean {
	if (at === 0 || !ALSO_NOUNS.has(parts[at] ?? "")) return true;
	const next = parts[at + 1];
	const server = namespace.toLowerCase().split(/[^a-z]+/);
	if (parts.slice(0, at).every((word) => server.includes(word))) return true;
	if (next === undefined && at === 1 && SUBJECTS.has(parts[0] ?? "")) return true;
	// A plural is no verb: `channels_list`.
	if (next === undefined) return /[^su]s$/.test(parts[at - 1] ?? "") && (at === 1 || server.includes(parts[0] ?? ""));
	return !PREPOSITIONS.has(next) && !PARTS.has(next) && !PARTS.has(next.replace(/s$/, ""));
}
