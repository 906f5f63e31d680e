// Every Node inside the sandbox loads this first, so that `fetch`, `https` and any other client use the proxy.
// Node's own NODE_USE_ENV_PROXY is missing before 22.21, prints a warning, and about doubles the cost of every start.

const { writeSync } = require("node:fs");
const { Socket } = require("node:net");

const [proxyPort, login, direct = ""] = (process.env.PI_DISCUSS_PROXY || "").split(" ");
const { connect } = Socket.prototype;

function optionsOf(first, second) {
	if (typeof first === "object") return { ...first, host: first?.host || "localhost" };
	return Number(first) > 0 ? { port: first, host: typeof second === "string" ? second : "localhost" } : { path: first };
}

function isDirect({ host, port, path, lookup }) {
	if (path || !port || lookup || !/^[\w.:-]+$/.test(host)) return true;
	if (host === "127.0.0.1" && String(port) === proxyPort) return true;
	return direct !== "" && (direct.split(",").includes(host) || /^::(ffff:127\.0\.0\.1)?$|\.localhost$/.test(host));
}

function connectThroughProxy(...given) {
	// `net.connect` hands its arguments over as one array.
	const args = Array.isArray(given[0]) ? given[0] : given;
	const options = optionsOf(...args);
	if (isDirect(options)) return connect.apply(this, given);

	const target = `${options.host.includes(":") ? `[${options.host}]` : options.host}:${options.port}`;
	const authorization = `Basic ${Buffer.from(login).toString("base64")}`;
	const request = `CONNECT ${target} HTTP/1.1\r\nProxy-Authorization: ${authorization}\r\nPrefer: no-answer\r\n\r\n`;
	// Written to the descriptor, since a TLS socket would encrypt it. It has no way to skip an answer either.
	this.prependOnceListener("connect", () => {
		try {
			writeSync(this._handle.fd, request);
		} catch (error) {
			this.destroy(error);
		}
	});
	const proxy = { ...options, host: "127.0.0.1", port: Number(proxyPort), family: 4 };
	return connect.call(this, proxy, ...args.filter((arg) => typeof arg === "function"));
}

if (login && !process.versions.bun && !process.versions.deno) Socket.prototype.connect = connectThroughProxy;
