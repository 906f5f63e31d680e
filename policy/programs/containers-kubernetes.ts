import { NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing } from "./previews.ts";
import { CHANGES_SETTINGS, CREATES_FILES, INSTALLS, PUBLISHES, runner } from "./tooling.ts";

const CHANGES_CLUSTER = changing(
	"changes a cluster",
	"--dry-run --dry-run=client --dry-run=server --list --local view-last-applied",
);

const OUTPUT = "-o --output --template";
const SELECTORS = "-l --selector --field-selector";
const EVERYWHERE = "-A --all-namespaces";
const FORMATTED: Usage = { valued: "-o --output" };
const CHART_VALUES = "-f --values --set --set-string --set-json --set-file --set-literal --kube-version";

export const KUBERNETES: readonly Rule[] = [
	program("kubectl", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		// --kubeconfig can name a program to run for credentials, --cache-dir and --profile-output write files, and
		// --server sends the credentials elsewhere.
		valued: "-n -v --namespace --context --cluster --user --as --as-group --request-timeout",
		inherited: true,
		about: "-h --help help",
		subcommandHelp: true,
		subcommands: {
			get: {
				// --raw reaches proxy and exec endpoints, and -k can clone repositories.
				flags: `${EVERYWHERE} -w -R --watch --watch-only --recursive --show-kind --show-labels --show-managed-fields`,
				optional: "--no-headers --ignore-not-found",
				valued: `${OUTPUT} ${SELECTORS} -f -L --filename --label-columns --sort-by --subresource --chunk-size`,
			},
			describe: { flags: EVERYWHERE, optional: "--show-events", valued: "-f -l --filename --selector" },
			logs: {
				flags: "-f -p --follow --all-pods --ignore-errors",
				optional: "--previous --all-containers --prefix --timestamps",
				valued: "-c -l --container --selector --since --since-time --tail --limit-bytes --max-log-requests",
			},
			top: {
				subcommands: {
					"pod pods po node nodes no": {
						flags: `${EVERYWHERE} --containers --no-headers --sum --show-capacity`,
						valued: `${SELECTORS} --sort-by`,
					},
				},
			},
			events: { flags: `${EVERYWHERE} -w --watch --no-headers`, valued: `${OUTPUT} --for --types` },
			wait: { flags: `${EVERYWHERE} --all`, valued: `${SELECTORS} --for --timeout` },
			explain: { optional: "--recursive", valued: "-o --output --api-version" },
			"api-resources": { optional: "--namespaced --no-headers", valued: "-o --output --api-group --verbs --sort-by" },
			"api-versions cluster-info": NO_ARGUMENTS,
			version: { ...FORMATTED, optional: "--client --short" },
			auth: {
				subcommands: {
					"can-i": { flags: `${EVERYWHERE} -q --quiet --list --no-headers`, valued: "--subresource" },
					whoami: FORMATTED,
					reconcile: CHANGES_CLUSTER,
				},
			},
			config: {
				subcommands: {
					view: { flags: "--minify --flatten --raw", valued: OUTPUT },
					"current-context get-contexts get-clusters get-users": { ...FORMATTED, flags: "--no-headers" },
					[`use-context use set unset set-context set-cluster set-credentials rename-context delete-context
						delete-cluster delete-user`]: CHANGES_SETTINGS,
				},
			},
			rollout: {
				subcommands: {
					status: { flags: "-w", optional: "--watch", valued: "-l --selector --revision --timeout" },
					history: { valued: `${OUTPUT} -l --selector --revision` },
					"restart undo pause resume": CHANGES_CLUSTER,
				},
			},
			exec: runner({ flags: "-i -t -q --stdin --tty", valued: "-c --container" }, 1),
			[`apply create delete edit patch replace scale autoscale expose run set label annotate taint cordon uncordon drain
				cp debug certificate`]: CHANGES_CLUSTER,
		},
		examples: {
			read: [
				"kubectl get pods -A -o wide",
				"kubectl -n web logs deploy/api --tail=50 -f",
				"kubectl config current-context",
				"kubectl rollout status deploy/api",
				"kubectl auth can-i delete pods",
			],
			unproven: [
				"kubectl get pods --kubeconfig a.yml",
				"kubectl get pods --cache-dir .",
				"kubectl get --raw /x",
				"kubectl cluster-info dump",
				"kubectl exec web -- ls",
				"kubectl apply --dry-run=client -f a.yml",
			],
			write: ["kubectl delete pod web", "kubectl -n a rollout restart deploy/b", "kubectl exec web -- rm a"],
		},
	}),
	program("helm", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		// --kubeconfig and --post-renderer can run programs; --output-dir and --dependency-update write files.
		flags: "--debug",
		valued: "-n --namespace --kube-context",
		inherited: true,
		about: "-h --help help",
		subcommandHelp: true,
		subcommands: {
			"list ls": {
				flags: `${EVERYWHERE} -a -d -q -r --all --date --short --reverse --deployed --failed --pending --no-headers
					--superseded --uninstalled --uninstalling`,
				valued: "-o -f -l -m --output --filter --selector --max --offset --time-format",
			},
			"status history hist": { flags: "--show-desc --show-resources", valued: "-o --output --revision --max" },
			get: {
				subcommands: {
					"all values manifest notes hooks metadata": {
						flags: "-a --all",
						valued: "-o --output --revision --template",
					},
				},
			},
			"show inspect": {
				subcommands: { "all chart values readme crds": { flags: "--devel", valued: "--version --repo --jsonpath" } },
			},
			search: {
				subcommands: {
					"repo hub": {
						flags: "-l -r --versions --regexp --devel --list-repo-url --fail-on-no-result",
						valued: "-o --output --version --max-col-width",
					},
				},
			},
			template: {
				needsHost: false,
				check(call) {
					if (!/^[./]/.test(call.operands.at(-1)?.text ?? "")) call.needsHost();
				},
				flags: "--include-crds --no-hooks --skip-tests --skip-crds --is-upgrade -g --generate-name --release-name",
				valued: `${CHART_VALUES} -s -a --show-only --api-versions --version --name-template`,
			},
			lint: { needsHost: false, flags: "--strict --quiet --with-subcharts", valued: CHART_VALUES },
			version: { flags: "-c --client --short", valued: "--template" },
			"env help": {},
			verify: { valued: "--keyring" },
			registry: { subcommands: { "login logout": PUBLISHES } },
			repo: { subcommands: { "list ls": FORMATTED, "add remove rm update up index": CHANGES_SETTINGS } },
			"dependency dep plugin": {
				elsewhere: false,
				subcommands: { "list ls": { valued: "--max-col-width" }, "build update up install uninstall": INSTALLS },
			},
			"install upgrade uninstall delete rollback test": CHANGES_CLUSTER,
			"create package pull": CREATES_FILES,
			push: PUBLISHES,
		},
		examples: {
			read: [
				"helm list -A",
				"helm status web --show-resources",
				"helm get values web -n a",
				"helm template web ./chart -f a.yml",
			],
			unproven: ["helm template ./chart --post-renderer ./x", "helm template ./chart --output-dir out"],
			write: ["helm upgrade --install web ./chart", "helm repo update"],
		},
	}),
];
