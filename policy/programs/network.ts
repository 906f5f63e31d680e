import { type Arg, exactly, is, ONE_LINE, toArg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import type { Option } from "../rules/options.ts";
import { program, type Rule, words } from "../rules/rule.ts";
import { checkHeaders, checkMethods, sendingTo } from "./http.ts";
import { changing, isPreviewed, writeUnlessPreviewed } from "./previews.ts";

const READING_SCHEME = /^(?:https?|file):\/\//i;
const BARE_HOST = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?[/?]/i;
/** Without a scheme, curl guesses the protocol from the start of the host's name. */
const GUESSED_SCHEME = /^(?:ftp|dict|ldap|imap|smtp|pop3)\./i;

/** Other schemes, such as gopher, dict, smtp and telnet, send the address or the input as commands. */
function checkAddresses(call: Call, addresses: readonly Arg[]): void {
	for (const address of addresses) {
		const { text, exact } = address;
		const isHttp =
			READING_SCHEME.test(text) || (BARE_HOST.test(exact ? `${text}/` : text) && !GUESSED_SCHEME.test(text));
		if (!isHttp && call.literal(address) !== undefined) call.unproven("is known to only read over HTTP", address);
	}
}

/** A line break in a header can start a second request, and a value known only at run time could hold one. */
function checkSentAsIs(call: Call, sent: readonly Arg[]): void {
	for (const word of sent)
		if (!word.exact && !is(word, ONE_LINE)) call.unprovenWord(word, "could start a second request");
}

/** Besides a line break, many frameworks let `_method` replace the method. */
function checkSmuggling(call: Call, sent: readonly Arg[]): void {
	const word = sent.find(({ text }) => /[\r\n]|(?:^|[?&])_method=/.test(text));
	if (word) call.unproven("may send another request than GET with this word", word);
}

/** Judges a file that is named after the address, in `folder` or else the current one. */
function saveInto(call: Call, folder: Arg | undefined, at: Arg): void {
	if (call.isTemporary(folder ?? toArg(exactly("."), at))) call.unproven("writes a temporary file");
	else call.write("writes a file");
}

const CURL_DATA = words("-d --data --data-raw --data-ascii --data-binary --data-urlencode");
const CURL_UPLOADS = words("-F -T --form --form-string --upload-file --json");
const CURL_SENT = words("-H --header -A --user-agent -e --referer -b --cookie -r --range --oauth2-bearer --url-query");

/** Curl encodes what follows `name=` in two options, and a login unless the server may ask for Digest. */
function isSentAsIs(call: Call, { name, value }: Option): boolean {
	if (name === "--data-urlencode" || name === "--url-query") return !/^[\w.-]*=/.test(value?.text ?? "");
	if (name === "-u" || name === "--user") return call.option("--digest", "--anyauth") !== undefined;
	return CURL_SENT.includes(name) || CURL_DATA.includes(name);
}

function checkCurl(call: Call): void {
	const methods = call.values("-X", "--request");
	const addresses = [...call.operands, ...call.values("--url")];
	const isRerouted = call.option("-x", "--proxy", "--resolve", "--connect-to", "--unix-socket");
	const send = isRerouted ? "writeElsewhere" : sendingTo(addresses);
	const upload = call.option(...CURL_UPLOADS);
	if (upload) call[send]("sends a request that makes a change", upload);
	checkMethods(call, methods, send);
	checkHeaders(call, call.values("-H", "--header"));
	checkAddresses(call, addresses);
	checkSmuggling(call, [...addresses, ...call.values(...CURL_SENT, ...CURL_DATA)]);
	checkSentAsIs(
		call,
		call.options.flatMap((option) => (option.value && isSentAsIs(call, option) ? [option.value] : [])),
	);
	for (const file of call.values("--data-binary"))
		if (file.text === "" ? !file.exact : file.text[0] === "@")
			call.unproven("may send a file's line breaks as they are", file);

	const data = call.option(...CURL_DATA);
	if (data && !call.option("-G", "--get")) {
		if (methods.length > 0) call.unproven("sends a request body", data);
		else call[send]("sends a POST request", data);
	}
	for (const format of call.values("-w", "--write-out")) {
		if (/^@|%output\{/.test(call.literal(format) ?? "")) call.unproven("can write a file with `%output{…}`", format);
	}
	const save = call.option("-O", "--remote-name", "--remote-name-all");
	const folder = call.option("--output-dir");
	if (save) saveInto(call, call.values("--output-dir").at(-1), save.word);
	else if (folder) call.unproven("moves every output file into a folder", folder);
}

function checkWget(call: Call): void {
	const [address] = call.operands;
	const send = sendingTo(call.operands);
	const post = call.option("--post-data", "--post-file");
	if (post) call[send]("sends a POST request", post);
	checkMethods(call, call.values("--method"), send);
	checkHeaders(call, call.values("--header"));
	checkAddresses(call, call.operands);
	const headers = call.values("--header", "-U", "--user-agent", "--referer");
	checkSmuggling(call, [...call.operands, ...headers]);
	checkSentAsIs(call, headers);
	if (address && !call.option("-O", "--output-document", "--spider"))
		saveInto(call, call.values("-P", "--directory-prefix").at(-1), address);
}

// The options that choose a port are left out of the DNS and whois rules: the query would reach any service as text.
export const NETWORK: readonly Rule[] = [
	program("curl", {
		needsHost: true,
		// -K reads more options, --next starts a request that -G does not cover, -Q sends FTP commands, --request-target
		// rewrites the request line, --proto-default changes the scheme, and --variable with --expand-* builds any value.
		flags: `-s -S -f -L -I -i -v -k -g -G -N -4 -6 -0 -q -n -Z -O -J -# -h -V --silent --show-error --fail
			--fail-with-body --fail-early --location --location-trusted --head --include --show-headers --verbose --insecure
			--globoff --get --no-buffer --ipv4 --ipv6 --http1.0 --http1.1 --http2 --http2-prior-knowledge --http3 --compressed
			--raw --disable --netrc --netrc-optional --parallel --progress-bar --no-progress-meter --no-keepalive --path-as-is
			--tcp-nodelay --retry-all-errors --retry-connrefused --basic --digest --anyauth --tlsv1 --tlsv1.0 --tlsv1.1
			--tlsv1.2 --tlsv1.3 --ssl-no-revoke --trace-time --remote-name --remote-name-all --remote-header-name --help
			--version`,
		valued: `${CURL_DATA.join(" ")} ${CURL_SENT.join(" ")} -X -w -m -u -x -y -Y -z -E --request --write-out --url
			--max-time --connect-timeout --max-redirs --max-filesize --retry --retry-delay --retry-max-time --limit-rate
			--speed-limit --speed-time --user --proxy --noproxy --resolve --connect-to --interface --cacert --capath --cert
			--key --tls-max --proto --time-cond --netrc-file --parallel-max --output-dir
			${CURL_UPLOADS.join(" ")}`,
		outputs: "-o -D -c --output --dump-header --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl",
		dashIsStdout: true,
		writes: "--hsts --alt-svc",
		runs: "-K --config",
		check: checkCurl,
		note: "GET or HEAD over HTTP to standard output; data only with `-G`",
		examples: {
			read: [
				"curl -fsSL https://example.com/a",
				"curl -s -o /dev/null -w '%{http_code}\\n' localhost:3000/health",
				'curl -sD - -o - -X GET -H "Accept: text/plain" "https://example.com/$path"',
				'curl -G -u "me:$token" --data-urlencode "q=$x" https://example.com',
				"curl -G --data-urlencode 'q=a b' https://example.com",
				"curl -I example.com",
				"curl --version",
			],
			unproven: [
				'curl "$url"',
				'curl -H "Authorization: Bearer $token" https://example.com',
				'curl -A "$x" https://example.com',
				'curl -b "a=$(cat a.txt)" https://example.com',
				'curl -G -d "q=$x" https://example.com',
				'curl --digest -u "$x" https://example.com',
				"curl -K a.txt",
				"curl -o /tmp/a https://example.com",
				"cd /tmp && curl -O https://example.com/a",
				"curl -o - --output-dir src https://example.com",
				"curl -w '%output{c.txt}x' https://example.com",
				"curl -w @a.txt https://example.com",
				"curl gopher://localhost:6379/_FLUSHALL",
				"curl gopher:/localhost:6379/_FLUSHALL",
				"curl '{gopher,http}://localhost/'",
				"curl dict.localhost:6379/FLUSHALL",
				"curl user@dict.localhost/x",
				"curl --url smtp://localhost",
				"curl -H 'X-HTTP-Method-Override: DELETE' https://example.com",
				"curl -H @a.txt https://example.com",
				"curl -A $'a\\r\\n\\r\\nDELETE / HTTP/1.1' https://example.com",
				"curl 'https://example.com/1?_method=DELETE'",
				"curl -X GET -d x=1 https://example.com",
				"curl -G https://example.com --next -d x=1 https://example.com",
			],
			write: [
				"curl -sO https://example.com/a",
				"curl -so c.txt https://example.com",
				"curl -c jar.txt https://example.com",
				"curl -XDELETE https://example.com/1",
				"curl -d x=1 https://example.com",
				"curl -T a.txt https://example.com",
			],
		},
	}),
	program("wget", {
		needsHost: true,
		// -e and --config set any option, -i reads addresses, -b writes a log, and -r makes folders even with --spider.
		flags: `-q -v -d -S -4 -6 --quiet --verbose --no-verbose --debug --server-response --spider --inet4-only
			--inet6-only --no-check-certificate --no-proxy --no-cache --no-cookies --no-hsts --no-config --content-on-error
			--save-headers --retry-connrefused --https-only --auth-no-challenge --show-progress`,
		// -nv and -nc are -n with a value.
		valued: `-t -T -w -U -n -P --tries --timeout --dns-timeout --connect-timeout --read-timeout --wait --waitretry
			--header --user-agent --referer --method --max-redirect --limit-rate --user --password --http-user --http-password
			--compression --ca-certificate --progress --directory-prefix --post-data --post-file`,
		outputs: "-O -o -a --output-document --output-file --append-output",
		dashIsStdout: true,
		writes: "--save-cookies --warc-file",
		runs: "-e --execute --config --use-askpass",
		about: "-V -h --version --help",
		check: checkWget,
		note: "GET or HEAD over HTTP, with `-O -` or `--spider`",
		examples: {
			read: ["wget -qO- https://example.com", "wget -nv -O - example.com", "wget -S --spider https://example.com"],
			unproven: [
				"wget -P /tmp https://example.com/a",
				"wget -O - -e method=DELETE https://example.com",
				'wget -O - --referer "$x" https://example.com',
				"wget --spider -r https://example.com",
			],
			write: [
				"wget https://example.com/a",
				"wget -O - -O c.txt https://example.com",
				"wget -O - -o log.txt https://example.com",
				"wget -O - --post-data x=1 https://example.com",
				"wget -O - --method DELETE https://example.com",
			],
		},
	}),
	program("dig", {
		needsHost: true,
		// -f reads more options from a file.
		flags: "-4 -6 -r -u -v -h",
		valued: "-c -q -t -x",
		examples: { read: ["dig +short example.com MX @1.1.1.1", "dig -x 127.0.0.1"], unproven: ["dig -p 6379 +tcp x"] },
	}),
	program("host", {
		needsHost: true,
		flags: "-4 -6 -a -C -d -r -s -T -U -v -V -w",
		valued: "-c -N -R -t -W",
		examples: { read: ["host -t TXT example.com"], unproven: ["host -p 6379 x"] },
	}),
	program("nslookup", {
		needsHost: true,
		syntax: "whole",
		flags: "-debug -nodebug -recurse -norecurse -vc",
		optional: "-type -query -querytype -q -class -timeout -retry",
		noDoubleDash: true,
		about: "-version",
		check(call) {
			const [name] = call.operands;
			if (!name || name.text === "-" || (name.many && name.text === "")) call.unproven("takes commands from its input");
		},
		note: "with a name to look up",
		examples: { read: ["nslookup -type=mx example.com"], unproven: ["nslookup", "nslookup -port=6379 x"] },
	}),
	program("whois", {
		needsHost: true,
		flags: "-H -I --verbose",
		about: "--version --help",
		examples: { read: ["whois example.com"], unproven: ["whois -h localhost -p 6379 FLUSHALL"] },
	}),
	program("ping ping6", {
		needsHost: true,
		// -f floods the network.
		flags: "-4 -6 -D -n -o -O -q -v -V",
		valued: "-c -i -I -s -t -w -W",
		examples: { read: ["ping -c 3 -W 1 example.com"], unproven: ["ping -f example.com"] },
	}),
	program("traceroute traceroute6 tracepath", {
		needsHost: true,
		flags: "-4 -6 -I -n",
		valued: "-f -m -q -w",
		about: "-V --version --help",
		examples: { read: ["traceroute -n -m 10 example.com"] },
	}),
	program("pg_isready", {
		needsHost: true,
		flags: "-q --quiet",
		valued: "-d -h -p -t -U --dbname --host --port --timeout --username",
		about: "-V --version --help",
		check(call) {
			for (const name of call.values("-d", "--dbname")) {
				if (call.literal(name)?.includes("=")) call.unproven("can write a file through `sslkeylogfile`", name);
			}
		},
		note: "no connection parameters in `-d`",
		examples: { read: ["pg_isready -h localhost -p 5432 -d app"], unproven: ["pg_isready -d sslkeylogfile=c.txt"] },
	}),
	program("ssh", {
		needsHost: true,
		unproven: "runs commands on another machine",
		interpreter: true,
		about: "-V",
		syntax: "custom",
		check: (call) => call.runRemotely(afterSshOptions(afterSshOptions(call.args).slice(1))),
		examples: { read: ["ssh -V"], unproven: ["ssh example.com ls"] },
	}),
	program("nc ncat netcat socat telnet ftp sftp mosh", {
		needsHost: true,
		unproven: "can send anything to another program",
		interpreter: true,
		examples: { unproven: ["nc localhost 6379", "sftp example.com"] },
	}),
	program("scp", {
		needsHost: true,
		syntax: "custom",
		neverReads: true,
		check(call) {
			const isUpload = call.args.at(-1)?.text.includes(":") && !isPreviewed(call);
			if (isUpload) call.writeElsewhere("copies files to another machine");
			else writeUnlessPreviewed(call, "copies files");
		},
		examples: { write: ["scp a.txt example.com:", "scp example.com:a.txt ."] },
	}),
	program("ssh-copy-id", {
		elsewhere: true,
		needsHost: true,
		...changing("installs a key on another machine", "-h -n"),
		examples: { write: ["ssh-copy-id example.com"] },
	}),
];

/** ssh takes options both before and after the destination. */
function afterSshOptions(args: readonly Arg[]): readonly Arg[] {
	let index = 0;
	for (let text = args[0]?.text; text?.startsWith("-"); text = args[index]?.text)
		index += /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/.test(text) ? 2 : 1;
	return args.slice(index);
}
