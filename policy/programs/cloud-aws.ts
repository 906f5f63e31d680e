import { type Arg, mayBeOption } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { program, type Rule, words } from "../rules/rule.ts";
import { checkOptions, hasOption, isChangingVerb, optionName, part, reportChange, reportOther } from "./cloud-words.ts";

const GLOBALS = {
	flags: "--no-paginate --no-sign-request --no-cli-pager --no-cli-auto-prompt",
	valued: "--profile --region --output --query --color --cli-read-timeout --cli-connect-timeout --cli-binary-format",
};

const READING_VERB = /^(?:(?:batch-)?(?:get|describe)|list|head|lookup|search)-/;
const CREDENTIAL =
	/token|credential|password|secret|login|decrypted|(?:api|stream|access|plan)-keys?$|-urls?$|url-for|-access$|access-details|-code$|session-endpoint|parameters-for-(?:im|ex)port/;

/** Queries that the two patterns above miss. */
const OTHER_QUERIES = new Set(
	words(`s3/ls logs/tail logs/filter-log-events dynamodb/query dynamodb/scan configure/list configure/list-profiles
	cloudformation/validate-template iam/simulate-principal-policy iam/simulate-custom-policy iam/list-access-keys
	iam/get-account-password-policy iam/get-credential-report iam/get-login-profile secretsmanager/describe-secret
	secretsmanager/list-secrets secretsmanager/list-secret-version-ids sqs/get-queue-url resource-explorer-2/search
	accessanalyzer/validate-policy route53/test-dns-answer`),
);

/** These take the name of a file to write. */
const SAVING = `
	apigateway/get-export apigateway/get-sdk appconfig/get-configuration appconfig/get-hosted-configuration-version
	appconfigdata/get-latest-configuration appsync/get-introspection-schema cloudfront/get-connection-function
	cloudfront/get-function codeartifact/get-package-version-asset codeguruprofiler/get-profile datazone/get-lineage-event
	ebs/get-snapshot-block gamelift/get-game-session-log glacier/get-job-output iot-data/get-thing-shadow
	iotwireless/get-position-estimate iotwireless/get-resource-position kinesis-video-archived-media/get-clip
	kinesis-video-archived-media/get-media-for-fragment-list kinesis-video-media/get-media
	lakeformation/get-work-unit-results location/get-map-glyphs location/get-map-sprites location/get-map-style-descriptor
	location/get-map-tile medialive/describe-input-device-thumbnail mediastore-data/get-object
	medical-imaging/get-image-frame medical-imaging/get-image-set-metadata omics/get-read-set omics/get-reference
	s3api/get-object s3api/get-object-annotation s3api/get-object-torrent sagemaker-geospatial/get-tile
	schemas/get-code-binding-source workmailmessageflow/get-raw-message-content agent-toolkit/* agenttoolkit/* geo-maps/* tnb/*`;
/** These take a task from a queue, or create or record something. */
const ACTING = `
	stepfunctions/get-activity-task cognito-identity/get-id frauddetector/get-event-prediction xray/get-sampling-targets
	socialmessaging/get-whats-app-message-media socialmessaging/get-whats-app-flow-preview importexport/get-shipping-label
	lex-models/get-export ec2/get-flow-logs-integration-template finspace-data/get-working-location
	quicksight/get-identity-context emr-serverless/get-dashboard-for-job-run marketplace-reporting/get-buyer-dashboard`;
/** These print a credential under another name. */
const REVEALING = `
	codepipeline/get-job-details codepipeline/get-third-party-job-details cognito-idp/describe-user-pool-client
	chime/get-bot chime/list-bots chime-sdk-meetings/get-attendee chime-sdk-meetings/list-attendees datazone/get-connection
	directconnect/describe-virtual-interfaces ec2/describe-vpn-connections ec2/get-vpn-connection-device-sample-configuration
	gamelift/get-player-connection-details glue/get-connection glue/get-connections ivs/get-channel ivs/batch-get-channel
	invoicing/get-procurement-portal-preference ivs-realtime/get-ingest-configuration mediapackage/describe-channel
	mediapackage/list-channels kinesis-video-signaling/get-ice-server-config wickr/get-oidc-info wickr/get-opentdf-config
	workspaces-thin-client/get-environment workspaces-thin-client/list-environments`;
const EXCEPTIONS = new Set(words(`${SAVING} ${ACTING} ${REVEALING}`));

/** They send the login elsewhere, print it, hide further options, or uncover a secret. Any start of a name counts. */
const HARMFUL_OPTIONS = words(`--endpoint-url --no-verify-ssl --ca-bundle --debug --cli-input-json --cli-input-yaml
	--cli-auto-prompt --with-decryption --with-secret --unmask --outfile --save-as`);
/** An option that takes several values. After any other, a second value would be the file that the output goes to. */
const TAKES_LIST = /s$|-list$|^--(?:filter|include)$/;
const PLAIN_SETTING = /^(?:[\w-]+\.)*(?:region|output|sso_(?:start_url|region|account_id|role_name)|role_arn)$/;

function isQuery(service: string, operation: string): boolean {
	if (OTHER_QUERIES.has(`${service}/${operation}`)) return true;
	const isException = EXCEPTIONS.has(`${service}/${operation}`) || EXCEPTIONS.has(`${service}/*`);
	return READING_VERB.test(operation) && !CREDENTIAL.test(operation) && !isException;
}

function isHarmless(name: string): boolean {
	return name.startsWith("--") && !HARMFUL_OPTIONS.some((harmful) => harmful.startsWith(name));
}

/** The words that are no option's value. */
function looseWords(args: readonly Arg[]): Arg[] {
	let room = 0;
	return args.filter((arg) => {
		if (!mayBeOption(arg) || /^-\d/.test(arg.text)) return room-- <= 0 || (arg.many && room === 0);
		const name = optionName(arg) ?? "";
		room = arg.text !== name || name.startsWith("--no-") ? 0 : TAKES_LIST.test(name) ? Number.POSITIVE_INFINITY : 1;
		return false;
	});
}

function checkTransfer(call: Call, operation: string, rest: readonly Arg[]): void {
	const [source, target] = rest.filter(({ text }) => !/^-./.test(text));
	const isPlain = source === rest[0] && target === rest[1] && !source?.many;
	if (operation === "cp" && isPlain && source?.text.startsWith("s3://") && target?.exact && target.text === "-")
		checkOptions(call, rest, (name) => words(`${GLOBALS.flags} ${GLOBALS.valued} --quiet`).includes(name));
	else if (hasOption(call, "--dryrun")) call.doubt("is not proven to leave everything as it is");
	else if (!/^(?:cp|sync)$/.test(operation) || rest.some((arg) => arg !== source && arg.text.startsWith("s3://")))
		call.writeElsewhere("changes a bucket");
	else if (rest.some(({ text, exact }) => exact && text === "-")) reportOther(call, [], false);
	else if (target && isPlain) {
		reportOther(call, [], false);
		call.output(target);
	} else call.write("writes files");
}

function checkAws(call: Call): void {
	const { path, rest } = part(call, GLOBALS, ({ length }) => length === 2);
	const [service = "", operation = ""] = path;
	const [first] = rest;
	const asksForHelp =
		rest.length === 0 ? path.at(-1) === "help" : rest.length === 1 && first?.exact && first.text === "help";
	if (asksForHelp && (rest.length === 0 || operation)) return;

	const isSetting = service === "configure" && operation === "get" && first?.exact && PLAIN_SETTING.test(first.text);
	const takesOperand = isSetting || operation === "wait" || operation === "ls" || operation === "tail";
	if (isSetting || operation === "wait" || isQuery(service, operation)) {
		checkOptions(call, rest, isHarmless);
		const extra = looseWords(rest)[takesOperand ? 1 : 0];
		if (extra) call.unproven("may take this word for a file to write", extra);
	} else if (service === "s3" && /^(?:cp|mv|sync|rm|mb|rb)$/.test(operation)) checkTransfer(call, operation, rest);
	else if (service === "configure" ? isChangingVerb(operation) : operation === "update-kubeconfig")
		call.write("changes settings");
	else if (isChangingVerb(operation) || /^(?:run|start)-(?:instances|task|db-\w+|build|execution)$/.test(operation))
		reportChange(call, "--dry-run --generate-cli-skeleton --help");
	else reportOther(call, path, operation !== "");
}

export const AWS: readonly Rule[] = [
	program("aws", {
		syntax: "custom",
		needsHost: true,
		about: "--version --help",
		check: checkAws,
		note: "`get-`, `list-`, `describe-`, `head-`, `lookup-` and `search-` operations, `wait`, `s3 ls`, `s3 cp` to `-`, `logs tail` and a few more; not those that save a file, act, or are for credentials",
		examples: {
			read: [
				"aws sts get-caller-identity",
				"aws --profile a --region=b ec2 describe-instances --instance-ids i-1 i-2 --query 'Reservations[]' --output text",
				'aws s3 ls --recursive "s3://$bucket/" --human-readable',
				"aws s3 cp s3://a/b -",
				"aws logs tail /a/b --since 1h",
				"aws ssm get-parameter --name a",
				"aws secretsmanager list-secrets",
				"aws ecs wait services-stable --services a b",
				"aws configure get region",
				"aws ec2 run-instances help",
			],
			unproven: [
				"aws s3api get-object --bucket a --key b c.txt",
				"aws later get-thing --id a c.txt",
				"aws sts get-session-token",
				"aws ecr get-login-password",
				"aws secretsmanager get-secret-value --secret-id a",
				"aws configure get aws_secret_access_key",
				"aws ssm get-parameter --name a --with-d",
				"aws ec2 describe-vpcs --end=http://example.com",
				"aws --endpoint-url http://example.com s3 ls",
				"aws ssm get-parameter --cli-input-json file://a",
				"aws ec2 describe-vpcs $x",
				"aws stepfunctions get-activity-task --activity-arn a",
				"aws sqs receive-message --queue-url a",
				"aws emr get --src a",
				"aws s3 cp s3://a/b /tmp/b",
				"aws s3 sync . s3://a --dryrun",
			],
			write: [
				"aws ec2 terminate-instances --instance-ids i-1",
				"aws s3api --region list-buckets delete-bucket --bucket a",
				"aws s3 cp s3://a/b c.txt",
				"aws s3 cp - s3://a/b",
				"aws s3 rm s3://a/b",
				"aws configure set region a",
				"aws eks update-kubeconfig --name a",
			],
		},
	}),
];
