// Preloaded into Pi and its children. It refuses every connection to another machine, and records it.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
	const [first, second] = args.flat();
	const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
	if (!host || /^(?:localhost|127\.[\d.]+|::1)$/.test(host)) return connect.apply(this, args);
	appendFileSync(process.env.TEST_HOSTS_LOG, `${host}\n`);
	process.nextTick(() => this.destroy(new Error(`the test has no network, so no ${host}`)));
	return this;
};
