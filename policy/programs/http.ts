import type { Arg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";

const CHANGING_METHOD = /^(?:POST|PUT|PATCH|DELETE)$/i;

/** A request to the loopback address can go to a server that was started inside the sandbox. */
export type Sending = "write" | "writeElsewhere";

const LOOPBACK = /^(?:https?:\/\/)?(?:(?:[\w-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::\d*)?(?:[/?#]|$)/i;

export function sendingTo(addresses: readonly Arg[]): Sending {
	// Of an address known only at run time, the host must be whole: `localhost:$port`.
	const isLoopback = ({ text, exact }: Arg): boolean =>
		LOOPBACK.test(text) && (exact || /[:/?]/.test(text.replace(/^\w+:\/\/|\[::1\]/g, "")));
	return addresses.length > 0 && addresses.every(isLoopback) ? "write" : "writeElsewhere";
}

/** Lets only GET and HEAD pass. */
export function checkMethods(call: Call, methods: readonly Arg[], send: Sending = "writeElsewhere"): void {
	for (const method of methods) {
		const text = call.literal(method) ?? "GET";
		if (CHANGING_METHOD.test(text)) call[send](`sends a ${text.toUpperCase()} request`, method);
		else if (!/^(?:GET|HEAD)$/i.test(text)) call.unproven("is known to only read with GET and HEAD", method);
	}
}

/** A header's name must be certain, as `X-HTTP-Method-Override` and its kin replace the method. `@file` hides it. */
export function checkHeaders(call: Call, headers: readonly Arg[]): void {
	for (const header of headers) {
		const name = /^[\w-]+(?=[:;])/.exec(header.text)?.[0];
		if (name ? /method/i.test(name) : call.literal(header) !== undefined)
			call.unproven("may replace the request's method with this header", header);
	}
}
