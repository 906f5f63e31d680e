import { expect, test } from "vitest";
import { judgeCommand } from "../../policy/judge.ts";

/** The commands whose judgement lacks what `holds` asks for. */
async function failing(text, holds, options) {
	const commands = text.trim().split(/\s*(?:\n| ; )\s*/);
	const judgements = await Promise.all(commands.map((command) => judgeCommand(command, options)));
	return commands.filter((_, index) => !holds(judgements[index]));
}

test("a change to a server, a service or the system reaches elsewhere", async () => {
	const commands = `
		git push ; git -C a push --force ; git lfs push origin ; git subtree push -P a b c ; git maintenance start
		jj git push ; hg push ; svn commit -m a ; gh pr create ; gh api -X DELETE a ; gh api a -f b=c ; glab mr merge 1
		gh auth logout ; npm publish ; pnpm publish ; yarn npm publish ; cargo publish ; uv publish ; gem push a.gem
		docker rm a ; docker compose up ; docker-compose down ; kubectl delete pod a ; helm upgrade a b ; helm push a b
		brew install jq ; apt-get install jq ; dpkg -i a.deb ; rpm -U a.rpm ; dnf install jq ; systemctl restart a
		service a stop ; launchctl unload a ; crontab -r ; defaults write a b c ; reboot ; useradd a ; date -s noon
		sysctl a=1 ; ip link set a down ; mount a b ; tmux send-keys a ; pbcopy ; scp a host: ; rsync a host:/tmp/
		curl -d a https://example.com ; curl -X PUT "$url" ; curl --json {} example.com ; curl -T a localhost example.com
		curl -d a localhost.example.com ; curl -d a http://localhost:1@example.com ; curl -d a "http://localhost$x"
		aws s3 rm s3://a ; aws s3 cp a s3://b ; gcloud run deploy a ; az vm delete ; terraform apply ; docker exec a rm b
		curl -d a -x example.com localhost ; wget -O - --post-data a example.com ; rm a && git push
		twine upload a ; dpkg -x a.deb b -i c.deb`;
	expect(await failing(commands, ({ reach }) => reach === "elsewhere")).toEqual([]);
});

test("a change to files or to the model's own processes is local", async () => {
	const commands = `
		rm a ; git stash ; git fetch ; git pull ; git commit -m a ; git clone https://example.com/a ; git config a.b c
		npm install ; npm audit fix ; pip install a ; uv sync ; cargo add a ; go mod tidy ; kill 1 ; pkill a
		fuser -k 3000/tcp ; gh pr checkout 1 ; gh repo clone a/b ; gh run download 1 ; gh release download ; apt download jq
		helm create a ; helm dependency update ; helm repo add a b ; kubectl config use-context a ; docker ps > a
		docker compose config -o a.yml ; curl -o a https://example.com ; wget https://example.com/a ; scp host:a .
		curl -d a localhost:3000/a ; curl -X DELETE http://127.0.0.1/a ; curl --json {} "http://localhost:$port/a"
		aws s3 cp s3://a b ; gcloud config set a b ; az account set -s a ; terraform fmt ; terraform init
		curl -F a=b 'http://[::1]:80' ; wget -O - --post-data a localhost ; dpkg -x a.deb b ; brew bundle dump`;
	expect(await failing(commands, ({ reach }) => reach === "local")).toEqual([]);
});

test("a change that names a temporary folder as its destination stays there", async () => {
	const temporary = `
		git clone --depth 1 https://example.com/a /tmp/a ; git init -b main /tmp/a ; gh repo clone a/b /tmp/a
		pip install --target /tmp/a b ; uv venv /tmp/a ; cargo new /tmp/a ; cd /tmp/a && npm install
		npm i --prefix /tmp/a b ; pip install --target=/tmp/a b ; uv pip install -p /tmp/v/bin/python a
		. /tmp/v/bin/activate && pip install a ; v=$(mktemp -d) && source "$v/bin/activate" && python -m pip install a
		cargo install --root /tmp/a b ; black -l 80 /tmp/a.py ; npx prettier --write /tmp/a.ts ; ruff format /tmp/a.py`;
	expect(await failing(temporary, ({ isTempOnly }) => isTempOnly)).toEqual([]);
	const kept = `
		git clone /tmp/a ; git clone -b a /tmp/a ; git clone /tmp/a b ; pip install /tmp/a ; git init ; npm i --prefix a b
		. .venv/bin/activate && pip install a ; . /tmp/v/bin/activate && pip install -t lib a ; black /tmp/a.py b.py
		. /tmp/v/bin/activate && npm install ; cd /tmp && npm i --prefix /srv/a b`;
	expect(await failing(kept, ({ isTempOnly }) => isTempOnly === false)).toEqual([]);
});

test("what needs the network, a login, a socket or the process list says so", async () => {
	const needing = `
		curl example.com ; dig example.com ; ssh host ls ; git ls-remote ; git remote show origin ; git push -n ; gh pr view
		gh browse ; npm view a ; npm audit ; npm outdated ; pnpm outdated ; pip list -o ; pip index versions a ; brew info a
		docker ps ; docker run a ; kubectl get pods ; helm list ; helm template a repo/b ; systemctl status ; tmux ls
		aws s3 ls ; gcloud projects list ; az vm list ; terraform plan
		ps aux ; lsof -i ; ss -ltn ; kill -0 1 ; psql -c a ; rsync -n a host: ; ls | xargs -n1 dig -q`;
	expect(await failing(needing, ({ needsHost }) => needsHost)).toEqual([]);
	const others = "ls ; git log ; npm ls ; npm test ; pip list ; pytest ; date ; uname -a ; helm template a ./chart";
	expect(await failing(others, ({ needsHost }) => needsHost === false)).toEqual([]);
});

test("every way to point a program at a folder is reported", async () => {
	const commands = `
		git -C a/b status ; git -C a -C b log ; cd a && git -C b diff ; git ls-remote a/b ; git remote show a/b
		env -C a/b git status ; rtk git -C a/b status ; cd a/b && gh pr view ; npm --prefix a/b ls ; npm ls -C a/b
		npm ls --prefix=a/b ; npm -w a/b ls ; go -C a/b env ; uv --directory a/b version ; uv version --project=a/b
		docker compose --project-directory a/b ps ; helm lint a/b ; svn info a/b ; cd a/b && just --list`;
	expect(await failing(commands, ({ folders }) => folders?.includes("a/b"))).toEqual([]);
});

test("an allow rule lifts a plain preview, but not a word that may be a value", async () => {
	const options = { allow: [["git"], ["cargo"], ["scp"]] };
	const plain = "git push --dry-run ; cargo fmt --all -- --check";
	expect(await failing(plain, ({ kind }) => kind === "read", options)).toEqual([]);
	const doubtful = "git push -o -n ; git rm -- a -n ; scp a b --help";
	expect(await failing(doubtful, ({ kind }) => kind === "unproven", options)).toEqual([]);
});

test("a header may hold an inherited variable that has no line break and cannot get one", async () => {
	const environment = { KEY: "a b", GH_TOKEN: "a", PEM: "a\r\nb", REPLY: "a", _: "a", 1: "a" };
	const curl = (value) => `curl -H "Authorization: Bearer ${value}" https://example.com`;
	const proven = [
		curl("$KEY"),
		curl("${GH_TOKEN}"),
		`t=$KEY && ${curl("$t")}`,
		"GH_TOKEN=$KEY gh pr list",
		'wget -O - --header="A: $KEY" example.com',
	];
	expect(await failing(proven.join("\n"), ({ kind }) => kind === "read", { environment })).toEqual([]);
	const doubtful = [
		...["$PEM", "$OTHER", "$REPLY", "$_", "$1", "$KEY$x", "${KEY:-$x}", "${KEY/a/$x}", "$(echo $KEY $x)"].map(curl),
		...[
			"KEY=$x",
			"GH_TOKEN=$x",
			"GH_TOKEN+=$x",
			"export GH_TOKEN=$'\\n'",
			"read GH_TOKEN",
			"printf -v GH_TOKEN 'a\\nb'",
		].map((change) => `${change} && ${curl("$KEY$GH_TOKEN")}`),
		`for GH_TOKEN in "$x"; do ${curl("$GH_TOKEN")}; done`,
		`env GH_TOKEN="$x" sh -c '${curl("$GH_TOKEN")}'`,
		`xargs -I% ${curl("$KEY%")}`,
		'curl -G --data-binary "$KEY" https://example.com',
	];
	expect(await failing(doubtful.join("\n"), ({ kind }) => kind === "unproven", { environment })).toEqual([]);
});

test("a cloud's profile and region may be set by name", async () => {
	const named = "AWS_PROFILE=prod aws s3 ls ; AWS_REGION=eu-west-1 AWS_PAGER= aws eks list-clusters";
	expect(await failing(named, ({ kind }) => kind === "read")).toEqual([]);
	const others = "AWS_REGION=a.example.com/ aws s3 ls ; AWS_PAGER=sh aws s3 ls ; AWS_CONFIG_FILE=a aws s3 ls";
	expect(await failing(others, ({ kind }) => kind === "unproven")).toEqual([]);
});

test("a remembered test runner covers options that print, and none that save", async () => {
	const options = { allow: [{ remembered: ["go", "test"] }, { remembered: ["cargo", "test"] }] };
	const printing = "go test -count=1 -cover ./... ; cargo test -- --show-output";
	expect(await failing(printing, ({ kind }) => kind === "read", options)).toEqual([]);
	const saving = "go test -c ; go test -trace a.out ; go test -blockprofile=a.out";
	expect(await failing(saving, ({ kind }) => kind === "unproven", options)).toEqual([]);
});
