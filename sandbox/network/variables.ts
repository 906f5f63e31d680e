import { readFileSync } from "node:fs";
import { readText } from "../../lib/read.ts";
import { type Authority, javaTrustStore } from "./authority.ts";
import type { Folder } from "./folder.ts";
import { certificatesIn } from "./formats.ts";
import { LOCAL_HOSTS } from "./hosts.ts";
import type { Environment, UserSetup } from "./user-setup.ts";

const PROXY =
	"http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY npm_config_proxy npm_config_https_proxy";
const DIRECT = "no_proxy NO_PROXY npm_config_noproxy";
const TRUST = `SSL_CERT_FILE NIX_SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS npm_config_cafile DENO_CERT
	REQUESTS_CA_BUNDLE PIP_CERT HTTPLIB2_CA_CERTS CONDA_SSL_VERIFY CARGO_HTTP_CAINFO BUNDLE_SSL_CA_CERT`;
/** An audit is a POST, and the others ask for what nobody inside will read. */
const OFF = "npm_config_audit npm_config_fund npm_config_update_notifier";

export interface Toolchains {
	readonly files: readonly string[];
	/** `login` is for the proxy: `name:password`. */
	variables(port: number, login: string, localhost: "direct" | "proxied"): Record<string, string>;
}

/** What makes each toolchain use the proxy and trust its authority. */
export function setUpToolchains(
	{ certificate }: Authority,
	folder: Folder,
	setup: Pick<UserSetup, "proxySettings">,
	env: Environment,
): Toolchains {
	// The proxy signs for every host. The user's extra authorities are for servers inside, and on local ports.
	const extra = certificatesIn(readText(env.NODE_EXTRA_CA_CERTS ?? ""));
	const bundle = folder.add("authority.pem", [certificate.toString(), ...extra, ""].join("\n"));
	const trustStore = folder.add("authority.jks", javaTrustStore(certificate));
	const preload = folder.add("node.cjs", readFileSync(new URL("node-preload.cjs", import.meta.url)));
	// GnuTLS, which wget uses, reads no variable.
	const wgetrc = folder.add("wgetrc", `ca_certificate = ${bundle}\n`);
	const all = (names: string, value: string): Record<string, string> =>
		Object.fromEntries(names.match(/\S+/g)?.map((name) => [name, value]) ?? []);
	const after = (name: string, ...words: string[]): Record<string, string> => ({
		[name]: [env[name], ...words].filter(Boolean).join(" "),
	});
	const fixed = {
		...all(TRUST, bundle),
		...all(OFF, "false"),
		SYSTEM_WGETRC: wgetrc,
		PIP_DISABLE_PIP_VERSION_CHECK: "1",
		YARN_ENABLE_TELEMETRY: "0",
		...after("NODE_OPTIONS", "--require", JSON.stringify(preload)),
		// Otherwise git sends the login only when asked for it.
		GIT_HTTP_PROXY_AUTHMETHOD: "basic",
	};
	return {
		files: [bundle, trustStore, preload, wgetrc],
		variables(port, login, localhost) {
			const direct = localhost === "direct" ? [...LOCAL_HOSTS, "0.0.0.0"] : [];
			const url = `http://${login}@127.0.0.1:${port}`;
			const { proxySettings } = setup;
			return {
				...fixed,
				PI_DISCUSS_PROXY: `${port} ${login} ${direct.join()}`,
				// Some programs take an empty list for none, and fall back on their own.
				...all(DIRECT, direct.join() || "direct.invalid"),
				...all(`${PROXY} YARN_HTTP_PROXY YARN_HTTPS_PROXY`, url),
				// A proxy in a tool's own settings comes before the usual variables, and cannot be reached from inside.
				...(proxySettings.has("pip") && { PIP_PROXY: url }),
				...(proxySettings.has("cargo") && { CARGO_HTTP_PROXY: url }),
				...(proxySettings.has("git") && {
					CARGO_HTTP_PROXY: url,
					...after("GIT_CONFIG_PARAMETERS", `'http.proxy=${url}'`),
				}),
				...after(
					"JAVA_TOOL_OPTIONS",
					...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`),
					`-Dhttp.nonProxyHosts=${direct.join("|").replace("::1", "[::1]")}`,
					`-Djavax.net.ssl.trustStore="${trustStore}"`,
					// Maven from 3.9 ignores the properties above without this.
					"-Daether.connector.http.useSystemProperties=true",
				),
			};
		},
	};
}
