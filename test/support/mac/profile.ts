// Reads a Seatbelt profile.

/** Lists become arrays, a string becomes `{ text }`, and a word stays as it is. Throws if the brackets do not pair up. */
export function parseProfile(source) {
	const open = [[]];
	for (const [token] of source.matchAll(/;.*|#"[^"]*"|"(?:\\.|[^"\\])*"|[()]|[^\s()]+/g)) {
		if (token === "(") open.push([]);
		else if (token === ")") {
			const list = open.pop();
			open.at(-1).push(list);
		} else if (token.startsWith('#"')) open.at(-1).push({ text: token.slice(2, -1) });
		else if (!token.startsWith(";")) open.at(-1).push(token.startsWith('"') ? { text: JSON.parse(token) } : token);
	}
	if (open.length !== 1) throw new Error("a bracket is not closed");
	return open[0]
		.filter(([head]) => head !== "version")
		.map(([action, ...rest]) => {
			if (action !== "allow" && action !== "deny") throw new Error(`not a rule: ${action}`);
			const lists = rest.filter(Array.isArray);
			return {
				action,
				operations: rest.filter((part) => typeof part === "string"),
				filters: lists.filter(([head]) => head !== "with"),
				modifiers: lists.filter(([head]) => head === "with").map(([, name]) => name),
			};
		});
}

/**
 * What the rules say of one operation, as sandbox-runtime's source describes Seatbelt: the last rule that matches wins,
 * and one that names the operation itself comes before one with a wildcard. `facts` holds a value for each kind of filter.
 */
export function allows(rules, operation, facts = {}) {
	const names = [
		(name) => name === operation,
		(name) => name.endsWith("*") && operation.startsWith(name.slice(0, -1)),
		(name) => name === "default",
	];
	const applying = rules.filter(({ filters }) => filters.length === 0 || filters.some((one) => matches(one, facts)));
	const found = names.map((isNamed) => applying.findLast(({ operations }) => operations.some(isNamed)));
	return found.find(Boolean).action === "allow";
}

function matches([kind, ...rest], facts) {
	const value = rest[0]?.text ?? rest[0];
	const { path } = facts;
	if (kind === "require-all") return rest.every((one) => matches(one, facts));
	if (kind === "require-not") return !matches(rest[0], facts);
	if (kind === "literal") return path === value;
	if (kind === "subpath") return path !== undefined && `${path}/`.startsWith(value === "/" ? "/" : `${value}/`);
	if (kind === "regex") return path !== undefined && new RegExp(value).test(path);
	if (kind === "sysctl-name-prefix") return facts["sysctl-name"]?.startsWith(value) ?? false;
	if (kind !== "local" && kind !== "remote") return facts[kind] === value;
	if (value === "unix-socket") return matches(rest[1], facts);
	const address = facts.ip?.split(":");
	return address !== undefined && rest[1].text.split(":").every((part, at) => part === "*" || part === address[at]);
}
