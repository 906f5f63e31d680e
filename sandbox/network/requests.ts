const OVERRIDE_HEADER = /^(x[-_.])?(https?[-_.])?method([-_.]override)?$/;
const ADVERTISEMENT = "/info/refs";
const UPLOAD_PACK = "/git-upload-pack";

export const UPGRADE = "a WebSocket or other upgrade";

/** Tells the requests that only read from all others. */
export class Requests {
	/** The repositories that have said that they serve git's fetches, as addresses without a last slash. */
	private readonly repositories = new Set<string>();

	/** What makes this request more than a read, as a noun: "POST". `isAmbiguous`: its path has two readings. */
	objection({ method, headers, url }: Request, isAmbiguous: boolean): string | undefined {
		const address = new URL(url);
		const overrides = [...headers.keys()].some((name) => OVERRIDE_HEADER.test(name));
		if (overrides || address.searchParams.has("_method")) return "a request that overrides its method";
		// Java offers HTTP/2 in this way, and carries on when the proxy drops the offer.
		if ((headers.get("upgrade") ?? "h2c") !== "h2c") return UPGRADE;
		if (method === "GET" || method === "HEAD") {
			// A server that does not expect a body may take it for the next request.
			const hasBody = headers.has("transfer-encoding") || Number(headers.get("content-length")) !== 0;
			return hasBody ? `${method} with a body` : undefined;
		}
		const isFetch =
			method === "POST" &&
			!isAmbiguous &&
			headers.get("content-type") === "application/x-git-upload-pack-request" &&
			address.search === "" &&
			address.pathname.endsWith(UPLOAD_PACK) &&
			this.repositories.has(address.origin + address.pathname.slice(0, -UPLOAD_PACK.length));
		return isFetch ? undefined : method;
	}

	/** Git asks for a repository's references before it fetches, and only a git server answers with this type. */
	noteAnswer({ url }: Request, status: number, contentType: string | undefined): void {
		if (status !== 200 || !contentType?.startsWith("application/x-git-upload-pack-advertisement")) return;
		const { origin, pathname, search } = new URL(url);
		if (pathname.endsWith(ADVERTISEMENT) && search === "?service=git-upload-pack")
			this.repositories.add(origin + pathname.slice(0, -ADVERTISEMENT.length));
	}
}
