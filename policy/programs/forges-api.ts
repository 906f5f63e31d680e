import type { Arg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import type { Usage } from "../rules/rule.ts";
import { checkHeaders, checkMethods } from "./http.ts";

/** What gh and glab fill in, in a typed field, from the repository, the branch or the environment. */
const PLACEHOLDER = /\{(?:owner|repo|branch)\}|:(?:owner|repo|branch|fullpath|group|id|namespace|user|username)\b/;

/** GraphQL's keywords are case-sensitive and cannot be escaped, so a document without them holds only queries. */
function checkGraphql(call: Call, field: Arg, isTyped: boolean): void {
	const equals = field.text.indexOf("=");
	if (equals >= 0 && !/^query[=[]/.test(field.text)) return;
	const document = field.text.slice(equals + 1);
	if (/^mutation\b/.test(document.trimStart())) call.write("sends a GraphQL mutation", field);
	else if (call.literal(field) === undefined) return;
	else if (/(?:mutation|subscription)\b/.test(document)) call.unproven("may send a GraphQL mutation", field);
	else if (isTyped && (document[0] === "@" || PLACEHOLDER.test(document)))
		call.unproven("sends a GraphQL document that is not all in the command", field);
}

function checkApi(call: Call): void {
	const methods = call.values("-X", "--method");
	const raw = call.values("-f", "--raw-field");
	const typed = call.values("-F", "--field");
	const body = call.option("--input");
	checkHeaders(call, call.values("-H", "--header"));
	if (body) call.unproven("sends a request body that is not in the command", body);

	const [endpoint] = call.operands;
	if (endpoint?.exact && /^\/?graphql$/.test(endpoint.text)) {
		checkMethods(
			call,
			methods.filter(({ text, exact }) => !exact || text !== "POST"),
		);
		for (const field of raw) checkGraphql(call, field, false);
		for (const field of typed) checkGraphql(call, field, true);
	} else if (methods.length > 0) checkMethods(call, methods);
	else if (body || raw.length + typed.length > 0) call.write("sends a POST request when it has fields or a body");
}

/** `gh api` and `glab api`, each with the options that only it has. */
export function api(flags: string, valued: string): Usage {
	return {
		flags: `-i --include --paginate --silent ${flags}`,
		valued: `-X -f -F -H --method --raw-field --field --header --hostname --input ${valued}`,
		check: checkApi,
		note: "GET, HEAD and GraphQL queries; fields only with `-X GET` or `graphql`",
	};
}
