import { PRINTED_WORDS } from "../analysis/value.ts";
import { program, type Rule, type Usage } from "../rules/rule.ts";
import { KUBERNETES } from "./containers-kubernetes.ts";
import { changing } from "./previews.ts";
import { BUILDS, CHANGES_SETTINGS, PUBLISHES, runner } from "./tooling.ts";

const CHANGES: Usage = changing("changes containers, images or their resources", "--dry-run");
const COPIES: Usage = changing("copies files", "--dry-run -");
const RUNS_CONTAINER: Usage = { unproven: "runs a container", interpreter: true };
const LIFECYCLE = "create start stop restart kill rm pause unpause";
const CONTAINER_CHANGES = `${LIFECYCLE} rename update commit`;
const IMAGE_CHANGES = "pull push tag load import";

const EXEC = runner(
	{ flags: "-i -t -d -T --interactive --tty --detach", valued: "-e -u -w --env --user --workdir" },
	1,
);

const COMPOSE: Usage = {
	valued: "-f -p --file --project-name --project-directory --profile --env-file --ansi --progress",
	about: "-v --version -h --help",
	subcommandHelp: true,
	subcommands: {
		"ps ls images top volumes": {
			flags: "-a -q --all --quiet --services --no-trunc",
			valued: "--format --filter --status",
		},
		logs: {
			flags: "-f -t --follow --timestamps --no-color --no-log-prefix",
			valued: "-n --tail --since --until --index",
		},
		config: {
			// --lock-image-digests writes an override file.
			flags: `-q --quiet --services --volumes --networks --images --profiles --variables --environment --no-interpolate
				--no-normalize --no-consistency --no-path-resolution`,
			valued: "--format --hash",
			outputs: "-o --output",
		},
		port: { valued: "--index --protocol" },
		stats: { flags: "-a --all --no-stream --no-trunc", valued: "--format" },
		version: { flags: "--short", valued: "-f --format" },
		build: BUILDS,
		cp: COPIES,
		exec: EXEC,
		run: RUNS_CONTAINER,
		[`${LIFECYCLE} up down pull push scale watch`]: CHANGES,
	},
};

/**
 * Podman, which may be installed as `docker`, accepts --root, --runtime and --cpu-profile after a subcommand. `-f` and
 * `-n` take a value only in some subcommands, so no option takes the next word here: it is judged by itself.
 */
const QUERY: Usage = {
	flags: `-a -f -l -n -q -s -t -v --all --follow --latest --quiet --size --timestamps --no-trunc --no-stream --digests
		--details --verbose --tree --pretty`,
	optional: "--format --filter --tail --since --until --type --last --limit --platform",
	counts: true,
	noDoubleDash: true,
};
const LIST: Usage = {
	...QUERY,
	prints: (call) => (call.option("-q", "--quiet") && !call.option("--format") ? PRINTED_WORDS : undefined),
};
const SAVE: Usage = { unproven: "writes an archive", outputs: "-o --output" };

const SUBCOMMANDS: Readonly<Record<string, Usage>> = {
	"ps images": LIST,
	"inspect logs top stats port diff history events info version search": QUERY,
	container: {
		subcommands: {
			"ls list ps inspect logs top stats port diff": QUERY,
			[`${CONTAINER_CHANGES} prune`]: CHANGES,
			cp: COPIES,
			exec: EXEC,
			run: RUNS_CONTAINER,
		},
	},
	image: { subcommands: { "ls list inspect history": QUERY, [`${IMAGE_CHANGES} rm prune`]: CHANGES, save: SAVE } },
	"network volume": {
		subcommands: { "ls list inspect": QUERY, "create rm remove prune connect disconnect": CHANGES },
	},
	system: { subcommands: { "df info events": QUERY, "prune reset": CHANGES } },
	context: { subcommands: { "ls list show inspect": QUERY, "use create update rm": CHANGES_SETTINGS } },
	manifest: { subcommands: { inspect: QUERY, "create annotate push rm": CHANGES } },
	"service stack node": {
		subcommands: { "ls list ps inspect logs services": QUERY, "create deploy update scale rollback rm": CHANGES },
	},
	"buildx builder": { subcommands: { "ls du version": {}, "build bake": BUILDS, "create use rm prune": CHANGES } },
	compose: COMPOSE,
	cp: COPIES,
	build: BUILDS,
	exec: EXEC,
	run: RUNS_CONTAINER,
	"save export": SAVE,
	[`${CONTAINER_CHANGES} ${IMAGE_CHANGES} rmi`]: CHANGES,
	"login logout": PUBLISHES,
};

export const CONTAINERS: readonly Rule[] = [
	program("docker podman", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		// --config names plugins and credential helpers to run, and -H can run ssh.
		valued: "--context",
		about: "-v --version -h --help help",
		subcommandHelp: true,
		subcommands: SUBCOMMANDS,
		examples: {
			read: [
				"docker ps -a --format '{{.Names}}'",
				"docker inspect $(docker ps -q)",
				"docker logs --tail 50 web",
				"docker system df",
				"docker compose -f a.yml logs -f web",
				"docker run --help",
			],
			unproven: [
				"docker --config . ps",
				"podman ps -f --tail --root=.",
				"docker build .",
				"docker run alpine ls",
				"docker exec web ls",
			],
			write: [
				"docker rm web",
				"docker compose up -d",
				"docker compose config -o a.yml",
				"docker system prune",
				"docker exec -it web rm a",
			],
		},
	}),
	program("docker-compose", {
		...COMPOSE,
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		examples: { read: ["docker-compose ps"], unproven: ["docker-compose run web ls"], write: ["docker-compose down"] },
	}),
	...KUBERNETES,
];
