/** Why a request did not get through. `name` is the destination as `network.allow` would name it. */
export type Refusal =
	| { readonly kind: "change"; readonly name: string; readonly what: string }
	| { readonly kind: "host"; readonly name: string; readonly answer: Exclude<Answer, "allowed"> }
	/** `address` is the entry that would allow it. */
	| { readonly kind: "private"; readonly name: string; readonly address: string }
	| { readonly kind: "malformed" | "unreachable"; readonly name: string; readonly why: string };

/** What came of asking the user about a host. */
export type Answer = "allowed" | "refused" | "unanswered" | "unasked";

const ANSWERS = {
	refused: "the user refused it. They",
	unanswered: "the user had not answered. They",
	unasked: "it is not an allowed host. The user",
};

/** For the program that made the request, and for the model. */
export function sentenceFor(refusal: Refusal): string {
	const { name } = refusal;
	switch (refusal.kind) {
		case "change": {
			const isLocal = /^(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(name);
			const remedy = isLocal ? "add the port to `network.localPorts`" : "run it themselves";
			return `Network: ${refusal.what} to ${name} was refused, as only GET, HEAD and git's fetches pass. The user can ${remedy}.`;
		}
		case "host":
			return `Network: ${name} was not reached, as ${ANSWERS[refusal.answer]} can add "${name}" to \`network.allow\`.`;
		case "private":
			return `Network: ${name} was refused, as it is a private or local address. The user can add "${refusal.address}" to \`network.allow\`.`;
		case "malformed":
			return `Network: a request to ${name} was refused (${refusal.why}).`;
		case "unreachable":
			return `Network: ${name} is allowed, but the request failed (${refusal.why}).`;
	}
}

/** The request that one of those sentences is about, if it is refused for its method or address, with no question. */
export function hostOnlyRequestIn(sentence: string): string | undefined {
	const [, change] = /^Network: (.+) was refused, as only GET/.exec(sentence) ?? [];
	const [, name] = /^Network: (.+) was refused, as it is a private/.exec(sentence) ?? [];
	return change ? `its ${change}` : name && `its request to the private address ${name}`;
}
