import type { Call } from "../call.ts";
import type { Arg } from "../value.ts";

const CHANGING_METHOD = /^(?:POST|PUT|PATCH|DELETE)$/i;

/** Lets only GET and HEAD pass. */
export function checkMethods(call: Call, methods: readonly Arg[]): void {
	for (const method of methods) {
		const text = call.literal(method) ?? "GET";
		if (CHANGING_METHOD.test(text)) call.write(`sends a ${text.toUpperCase()} request`, method);
		else if (!/^(?:GET|HEAD)$/i.test(text)) call.unknown("is known to only read with GET and HEAD", method);
	}
}

/** A header's name must be certain, as `X-HTTP-Method-Override` and its kin replace the method. `@file` hides it. */
export function checkHeaders(call: Call, headers: readonly Arg[]): void {
	for (const header of headers) {
		const name = /^[\w-]+(?=[:;])/.exec(header.text)?.[0];
		if (name ? /method/i.test(name) : call.literal(header) !== undefined)
			call.unknown("may replace the request's method with this header", header);
	}
}
