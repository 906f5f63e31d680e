import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { lazy, load } from "../../lib/lazy.ts";
import { messageOf } from "../../lib/text.ts";
import type { Gateway } from "../backend.ts";
import { type Authority, createAuthority } from "./authority.ts";
import { Folder } from "./folder.ts";
import { forward } from "./forward.ts";
import { type Access, localServers } from "./hosts.ts";
import type { ClientFor } from "./proxy.ts";
import { REGISTRIES } from "./registries.ts";
import { isOwnConnection } from "./socket-table.ts";
import { type Environment, readUserSetup, type UserSetup } from "./user-setup.ts";
import { setUpToolchains, type Toolchains } from "./variables.ts";

export interface Rules {
	readonly registries: boolean;
	readonly allow: readonly string[];
	readonly localPorts: readonly number[];
}

const CLOSED: Rules = { registries: false, allow: [], localPorts: [] };
/** A contained program must not be able to use up Pi's file descriptors. */
const MAX_CONNECTIONS = 400;

/** A session's way out to the network. It listens nowhere: the backends hand it their connections. */
export class NetworkGateway {
	readonly setup: UserSetup;
	private readonly authority: Authority;
	private readonly folder = new Folder();
	private readonly toolchains: Toolchains;
	/** With `false`, the network is off. */
	private readonly rules: () => Rules | false;
	/** The proxy's password. */
	private readonly token = randomBytes(16).toString("hex");
	private readonly connections = new Set<Socket>();
	private readonly proxy = lazy(async () => {
		const { ReadingProxy } = await load(() => import("./proxy.ts"));
		return ReadingProxy.open(this.authority, this.setup);
	});
	private isClosed = false;

	private constructor(authority: Authority, project: string, env: Environment, rules: NetworkGateway["rules"]) {
		this.authority = authority;
		this.rules = rules;
		this.setup = readUserSetup(project, env);
		this.toolchains = setUpToolchains(authority, this.folder, this.setup, env);
	}

	static async open(
		project: string,
		env: Environment,
		rules: NetworkGateway["rules"],
		authority = createAuthority(),
	): Promise<NetworkGateway> {
		return new NetworkGateway(await authority, project, env, rules);
	}

	access(): Access {
		const { registries, allow, localPorts } = this.rules() || CLOSED;
		return {
			allow: [...allow, ...localPorts.map((port) => `localhost:${port}`)],
			registries: registries ? REGISTRIES : [],
			mirrors: registries ? this.setup.mirrors : [],
			localPorts,
		};
	}

	/** The gateway of one command, whose programs give `tag` to the proxy if they can. */
	gateway(tag: string, clientFor: ClientFor): Gateway {
		this.folder.restore();
		const access = this.access();
		return {
			ports: [...localServers(access).keys()],
			directPorts: access.localPorts,
			files: this.toolchains.files,
			variables: (port, localhost = "direct") => this.toolchains.variables(port, `${tag}:${this.token}`, localhost),
			accept: (connection, port) => {
				this.accept(connection, port, clientFor).catch((error: unknown) => {
					clientFor(undefined).report({ kind: "malformed", name: "the proxy", why: messageOf(error) });
					connection.destroy();
				});
			},
		};
	}

	close(): void {
		this.isClosed = true;
		for (const connection of this.connections) connection.destroy();
		this.proxy.loaded?.close();
		this.folder.remove();
	}

	private async accept(
		connection: Socket,
		port: Parameters<Gateway["accept"]>[1],
		clientFor: ClientFor,
	): Promise<void> {
		connection.on("error", () => connection.destroy()).once("close", () => this.connections.delete(connection));
		if (this.isClosed || connection.destroyed) return void connection.destroy();
		if (this.connections.size >= MAX_CONNECTIONS) throw new Error(`more than ${MAX_CONNECTIONS} connections are open`);
		this.connections.add(connection);
		if (typeof port === "number" && this.access().localPorts.includes(port))
			return forward(connection, port, clientFor(undefined).report);

		const proxy = await this.proxy.get();
		if (connection.destroyed) return;
		if (typeof port === "string") {
			// Java cannot be made to send the token, but Linux can tell whose connection it is.
			const admits = (token: string | undefined): boolean =>
				port === "proxy" || token === this.token || isOwnConnection(connection);
			return proxy.serve(connection, clientFor, admits);
		}
		// A workspace may still listen on a port that the settings no longer name. The filter refuses its requests.
		const destination = localServers(this.access()).get(port) ?? { host: "localhost", port };
		await proxy.serveAs(destination, connection, clientFor(undefined));
	}
}
