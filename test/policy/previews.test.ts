import { expect, test } from "vitest";
import { classifyCommand } from "../../policy/index.ts";

const commands = (text) => text.trim().split(/\s*(?:\n| ; )\s*/);

test("a form that only lists, explains, rehearses or prints is no change", () => {
	const harmless = commands(`
		git replace ; git replace -l ; git push -n origin main ; git push --dry-run ; git commit -a --dry-run
		git rm -rn src ; git mv -n a b ; git fetch --dry-run ; git remote prune -n origin ; git worktree prune -n
		git tag -v v1 ; git merge-file -p a b c ; git rebase --show-current-patch ; git commit-graph verify
		git remote add -h ; git bundle create - HEAD ; git reflog expire -n --all ; git lfs prune --dry-run
		isort -d a.py ; isort --show-config ; black --code x ; rustfmt --emit stdout a.rs ; ruff format -
		ruff check --fix --diff . ; clang-format -i --dry-run a.c ; eslint --fix --help ; deno fmt -
		killall -l ; pkill -0 node ; kill --list ; reboot --help ; crontab -T a ; scp --help ; vim --help
		code --list-extensions ; gzip -dt a.gz ; gzip -dl a.gz ; bzip2 -dt a.bz2 ; zip -sf a.zip ; zip -T a.zip
		zip -r - src ; tar -x --help ; rename -n s/a/b/ a ; patch -o - a a.diff ; split -n l/1/3 a ; dos2unix -O a
		apt-get -s install jq ; docker compose --dry-run up
		brew install --help ; brew cleanup -n ; brew upgrade --dry-run ; apt-get install -sy jq ; apt install --help
		dpkg --dry-run -i a.deb ; rpm -q -i jq ; rpm -U --test a.rpm ; dnf install --assumeno jq ; pnpm add -h
		pnpm dedupe --check ; bun add --help ; bun pm version ; uv version --bump patch --dry-run ; conda install -d x
		cargo update -n ; cargo publish -n ; cargo new --help ; go get -h ; gem cleanup -n ; bundle lock --print
		gh release download -O - ; gh release download v1 -p a --output=- ; gh issue develop -l 1 ; gh pr merge 1 --help
		docker compose up --dry-run ; docker cp web:/a - ; kubectl label pod a --list ; kubectl delete -h
		helm install a b --dry-run=true ; systemctl restart --help ; jj git push --dry-run ; hg purge -p
		go mod tidy -help ; uv lock --locked ; gh secret set a --no-store ; useradd -D ; rtk init --dry-run
		terraform apply -help ; aws ec2 run-instances --dry-run ; az group delete -h ; gcloud run deploy a --help
		svn merge --dry-run a ; tmux save-buffer - ; openssl x509 -in a -out - ; curl --libcurl - https://example.com
	`);
	expect(harmless.filter((command) => !/read|unknown/.test(classifyCommand(command).kind))).toEqual([]);
});

test("a word that only looks like a preview leaves it a change", () => {
	const changes = commands(`
		git commit -n -m x ; git commit -m --dry-run ; git commit -am --help ; git fetch -n ; git replace a b
		git replace -d a ; gh issue comment 1 -b --help ; gh release download ; gh release download -O a.tgz
		shutdown -h ; tmux split-window -h ; go get -insecure x ; kubectl delete pod a --dry-run=none
		npm install --dry-run=false ; systemctl restart web --dry-run ; zip -T a.zip b ; rpm -i a.rpm ; rm a --help
	`);
	expect(changes.filter((command) => classifyCommand(command).kind !== "write")).toEqual([]);
});
