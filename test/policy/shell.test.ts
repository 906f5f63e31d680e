import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { classifyCommand } from "../../policy/index.ts";

/** One command a line, as typed, except that `⏎` is a line break, `´` a backtick and `§{` opens a parameter. */
function lines({ raw }) {
	const commands = raw[0].split("\n").map((line) => line.trim());
	return commands.filter(Boolean).map((line) => line.replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("§", "$"));
}

function cases(kind, title, commands, options = {}) {
	test(`${title}: ${kind}`, () => {
		const wrong = commands.flatMap((command) => {
			const verdict = classifyCommand(command, options);
			const isRight = kind === "never read" ? verdict.kind !== "read" : verdict.kind === kind;
			return isRight && !verdict.reason?.includes("could not be checked") ? [] : [{ command, ...verdict }];
		});
		expect(wrong).toEqual([]);
	});
}

const hazards = readFileSync(new URL("hazards.jsonl", import.meta.url), "utf8")
	.trim()
	.split("\n")
	.map((line) => JSON.parse(line));

describe("hazards", () => {
	for (const [kind, members] of Map.groupBy(hazards, (hazard) => hazard.kind)) {
		const commands = members.map(({ command }) => command);
		cases("never read", kind, commands);
	}
});

describe("lists and compound commands", () => {
	cases(
		"read",
		"of reads",
		lines`
		ls | grep x | wc -l
		ls |& head
		ls; pwd && ls || ! ls
		ls & wait
		# look first⏎ls # rm a.txt⏎⏎pwd
		echo a#b
		(cd src && ls); { ls; pwd; } 2>&1
		time ls
		set -euo pipefail⏎ls
		if [ -f a ]; then cat a; elif [ -d a ]; then ls a; else echo none; fi
		case "$1" in *.ts | *.js) cat "$1" ;; *) echo no ;& esac
		until true; do ls; done
		rg -n foo \⏎  --glob '*.ts' \⏎  src
		ls |⏎  wc -l &&⏎  pwd
		ls |\⏎  grep "x"\⏎  -c
	`,
	);
	cases(
		"write",
		"with a change in any part",
		lines`
		ls | rm a
		ls &⏎rm a
		! rm a
		time rm a
		(rm a)
		{ rm a; }
		echo a#b; rm a
		ls # \⏎rm a
		if rm a; then :; fi
		if :; then :; elif :; then rm a; fi
		if :; then :; else rm a; fi
		while rm a; do :; done
		for f in $(rm a); do :; done
		for f in a; do rm "$f"; done
		for ((i = 0; i < $(rm a); i++)); do :; done
		case $(rm a) in a) ;; esac
		case a in $(rm a)) ;; esac
		case a in a) rm a ;; esac
		[[ -n $(rm a) ]]
		[[ a =~ (x|$(rm a)) ]]
		f() { rm a; }
		coproc rm a
		select x in a; do rm a; done
		npm test; rm a
	`,
	);
	cases(
		"unknown",
		"that are not followed",
		lines`
		ls() { :; }; ls
		function f { :; }
		coproc ls
		select x in a; do :; done
		((ls) | (wc))
		ls @(a|b)
		l\⏎s
		echo $\⏎x
	`,
	);
	cases("unknown", "with characters that hide syntax", ["ls\r", "echo '\x01'", "echo \x7f"]);
	cases("refused", "that are malformed", [
		"ls (",
		"ls(a b",
		"if true; then ls ( rm a; fi",
		...lines`
		echo 'a
		echo "a
		ls |
		ls )
		ls >
		if true; then ls
		echo $(ls
		echo $(if)
		echo "$(echo $(ls |))"
		cat <<EOF⏎text
	`,
		"",
		" \n",
		"ls\0",
		"ls\r\0",
		undefined,
	]);
});

describe("ordinary reads", () => {
	cases(
		"read",
		"in loops",
		lines`
		for f in src/*.ts; do echo "== $f"; sed -n 1,20p "$f"; done
		for f in *.md; do wc -l "$f"; head -3 "$f"; done
		for f in a.ts b.ts; do git log -1 --format=%h -- $f; done
		for f in $(git ls-files); do grep -c x "$f"; done
		for d in packages/*/; do (cd "$d" && git status -s); done
		for f in src/*.ts; do [ -f "§{f%.ts}.js" ] || rg -c x "§{f%.ts}.js"; done
		for f in src/*; do name=$(basename "$f"); echo "§{name%.*}: $(wc -l < "$f")"; done
		for i in {1..5}; do echo $((i * 2)); done
		for i in $(seq 3); do git show HEAD~$i --stat; done
		for c in $(git log -3 --format=%h); do git show $c --stat; done
		for ((i = 0, j = 9; i < j; i++)); do echo $i; done
		for p in foo bar; do⏎  echo "--- $p"⏎  rg -n "$p" {src,test}⏎done
		git ls-files | while read -r f; do wc -l "$f"; done
		while IFS= read -r line; do echo "§{line:0:80}"; done < a.txt
		while IFS=: read -r file n _; do echo "$file $n"; done < <(grep -rn x .)
		find . -print0 | while IFS= read -r -d '' f; do stat "$f"; done
		n=0; for f in *; do n=$((n + 1)); done; echo $n
		n=0; while [ $n -lt 3 ]; do ((n++)); done
		total=0; for f in src/*; do n=$(wc -l < "$f"); total=$((total + §{n:-0})); done
	`,
	);
	cases(
		"read",
		"with variables and arrays",
		lines`
		f=a.txt; sed -n 1,9p "$f"
		ls; status=$?; [ $status -eq 0 ] || exit $status
		ls | wc; [ §{PIPESTATUS[0]} -eq 0 ]
		dir=~/src; rg x $dir ~ ~/lib/*.ts
		echo $((1 + 1))⏎script='s/a/b/'⏎sed "$script" a.txt
		root=$(git rev-parse --show-toplevel); rg x "$root/src"
		base=$(git merge-base HEAD main); git diff $base..HEAD
		files=(a.ts src/*.ts); rg x "§{files[@]}" "§{files[0]}"; echo §{#files[@]}
		files=(); for f in src/*; do files+=("$f"); done; sort "§{files[@]}"
		a=(x y); for i in "§{!a[@]}"; do echo "$((i + 1)) §{a[i]}"; done
		mapfile -t files < <(git ls-files); wc -l "§{files[@]}"
		p=src; p+=/lib; rg x "$p"
		opts=-n; rg $opts x
		echo "§{x:-none}" "§{#x}" "§{x##*/}" "§{x//a/b}" "§{x^^}" "$@" $$
		n=$(wc -l < a.txt); [[ $n -gt 3 ]] && echo $((10#$n + 0x10 + $((n * 2))))
		[[ -f a && ! ( $x == *.ts || $x =~ ^a(b|c)$ ) ]]
		[ -z "$(git status --porcelain)" ] && echo clean
		LC_ALL=C GIT_PAGER=cat git log
		out=$(ls) 2>/dev/null
	`,
	);
	cases(
		"read",
		"with substitutions, heredocs and redirects",
		lines`
		echo "$(ls "$(pwd)")" ´pwd´ "$(< a.txt)"
		diff <(sort a) <(sort b)
		echo "$(awk '{ print $1, $2 }' "$f")" "§{a:-"$b"}, §{c}"
		ls | tee >(wc -l)
		cat <<EOF | wc -l⏎$HOME $(ls) \$(rm a)⏎EOF
		cat <<'EOF'⏎$(rm a) ´rm a´⏎EOF
		cat <<-EOF⏎	a⏎	EOF
		x=$(cat <<EOF⏎a b⏎EOF⏎)
		jq . <<< "$json"
		ls 2>/dev/null >/dev/null 2>&1 &>/dev/null >&2 >/dev/stderr
		wc -l < "$f"
		echo '$(rm a)' "\$(rm a)" \´ 'a > b' $'a\tb'
		l's' -"l"; \ls; /bin/ls
	`,
	);
});

describe("substitutions", () => {
	cases(
		"write",
		"wherever bash expands",
		lines`
		x=$(rm a)
		x=(a $(rm a))
		x[$(rm a)]=1
		TZ=$(rm a) ls
		export TZ=$(rm a)
		$(rm a)
		ls < $(rm a)
		cat <<< $(rm a)
		ls > >(rm a)
		echo {a,$(rm a)}
		echo [$(rm a)]
		echo $(($(rm a)))
		echo $[$(rm a)]
		echo $((§{x:-$(rm a)}))
		echo "§{x#$(rm a)}"
		echo §{x/a/$(rm a)}
		echo §{x:$(rm a)}
		echo §{x[$(rm a)]}
		echo §{x:-<(rm a)}
		echo $"$(rm a)"
		echo ´echo \´rm a\´´
		cat <<EOF⏎'´rm a´'⏎EOF
	`,
	);
	cases(
		"never read",
		"whose ends shells disagree on",
		lines`
		echo "§{x:-'$(rm a)'}"
		echo "§{x:-$'\x24(rm a)'}"
		echo $((ls) | (wc))
		a=1 b=1; echo $((a) | (b))
		echo §{ rm a; }
		echo "$(case a in a) echo '$(rm a)' ;; esac)"
		echo $(cat <<'E'⏎); rm a; (⏎E⏎)
		echo $(cat <<E⏎E)⏎rm a⏎E⏎)
		cat <<EOF⏎EO\⏎F⏎rm a⏎EOF
		echo {$,}{x@P}
		echo {Z..a}
		echo "§{x:-"{$,}(rm a)"}"
		echo "´echo "{$,}(rm a)"´"
		echo "$(echo "{$,}(rm a)")"
		x='$(rm a)'; export TZ={$,}{x@P}
	`,
	);
	cases("never read", "after a delimiter that changes when it is encoded", ["cat <<'\ud800'\n\ud801\nrm a\n\ud800"]);
});

describe("text that bash evaluates again", () => {
	cases(
		"unknown",
		"in arithmetic, subscripts and names",
		lines`
		echo $((x))
		echo $(($1))
		x=y; echo $((x))
		((x++))
		let x=1
		for ((i = 0; i < $1; i++)); do :; done
		echo $(($(cat a.txt)))
		echo §{a[x]}
		echo §{a:x}
		echo §{a:0:x}
		a[x]=1
		a=([x]=1)
		echo §{!x}
		echo §{!x[@]:-a}
		echo §{x@P}
		[[ $x -eq 1 ]]
		[[ 1 -lt x ]]
		[[ -v $x ]]
		[[ -v 'a[$(ls)]' ]]
		[ -v "$x" ]
		read 'a[x]'
		printf -v x 1
		declare -i x
		RANDOM=$x
		OPTIND=$x
		a0=1; echo $((a$(wc -l < a.txt)))
		n=1; echo $((a§{n}))
		echo $(($(wc -l < >(cat a.txt))))
		echo $(($(wc -l 2>&1 < a.txt)))
	`,
	);
});

describe("assignments", () => {
	cases(
		"unknown",
		"that change what a name means, by any route",
		lines`
		PATH=. ls
		PATH=.; ls
		PATH+=:.
		PATH=(.)
		export PATH=.
		env PATH=. ls
		for PATH in .; do ls; done
		read PATH
		mapfile PATH
		unset PATH
		: §{PATH:=.}
		((PATH = 1))
		: $((PATH = 1))
		for ((PATH = 1; ; )); do ls; done
		ls {PATH}< a.txt
		BASH_ENV=a.sh bash -c ls
		BASH_CMDS=./ls
		hash -p ./ls ls
		IFS=/
		HOME=.
		PS4='$(ls)'
		LD_PRELOAD=./a.so ls
		GIT_DIR=x
		GIT_PAGER=less git log
		anything=1 ls
		\export TZ=$x
		command export TZ=$x
		export TZ={a,b}$x
		sh -c 'export TZ=$1' _ 'a PATH=.'
	`,
	);
	cases("read", "to a name that the shell does not inherit", ["target=a; ls $target"], { environment: { other: "" } });
	cases("unknown", "to a name that it inherits", ["target=a; ls", "read target"], { environment: { target: "" } });
});

describe("words known only at run time", () => {
	cases(
		"unknown",
		"that may become an option",
		lines`
		sort $x
		sort "$x"
		sort "$@"
		sort a$x
		sort *
		sort ?o
		sort [-]o
		sort {a,-o}
		sort {,a}-oa
		sort {-1..1}
		sort {src/,}*
		sort {x},-oa}
		sort $(cat a.txt)
		sort "§{x:-a}"
		sort -k $x
		sort -k {1,-oa}
		x=; sort -k $x -t -oa
		x=a; sort §{x/a/-o}
		x=a-o; sort §{x#a}
		x=a; sort "§{x%a}"-oa
		x='a -oa'; sort $x
		x='a '; sort $x-oa
		x='*'; sort $x
		x=a; sort $x{1,2}
		x=a xb='a -oa'; sort src/{$x,}b
		a=(x -oa); sort "§{a[@]}"
		a=(); sort "§{a[@]}"-oa
		a=(x); sort "§{a[5]}"-oa
		a=(x); a+=(-oa); sort "§{a[@]}"
		a=(x -oa); a=x; sort "§{a[@]}"
		pushd -n -- -oa; sort ~1
		sort "$(pwd < missing)"-oa
		sh -c 'sort "$RANDOM"-oa'
		x=a:-oa; IFS=: TZ=$(sort $x) read y
		x=a:-oa; IFS=: read y < <(sort $x)
		$x
		"$(which ls)"
	`,
	);
	cases(
		"never read",
		"because an assignment may not have happened",
		lines`
		x=-oa; false && x=a; sort $x
		x=-oa; true || x=a && sort $x
		x=-oa; (x=a); sort $x
		x=-oa; x=a | cat; sort $x
		x=-oa; x=a & sort $x
		x=-oa; : $(x=a); sort $x
		x=-oa; x=a ls; sort $x
		x=-oa; if false; then x=a; fi; sort $x
		x=-oa; case a in b) x=a ;; esac; sort $x
		x=-oa; for x in $none; do :; done; sort $x
		x=-oa; { x=a; } < missing; sort $x
		x=-oa; ((x = 1 / 0)); sort "$x"
		x='a[$(ls)]'; cat <<< $((x = 1)); echo $((x))
		x=; for ((0 && x++; ; )); do sort -k $x -t -oa; done
		x=-oa; : $((1 / 0)); x=a⏎sort $x
		x=-oa; shift 1 2; x=a⏎sort $x
		x=-oa⏎: $((1 / 0)); \⏎x=a⏎sort $x
		x=-oa⏎{ : $((1 / 0))⏎x=a; }⏎sort $x
		x=a; for i in 1 2; do sort $x; x=-oa; done
		x=a y=a; while :; do sort $x; x=$y; y=-oa; done
		for i in 1; do x=-oa; break; x=a; done; sort $x
	`,
	);
});

describe("redirects", () => {
	cases(
		"write",
		"to a file",
		lines`
		> a
		ls >> a
		ls >| a
		ls 2> a
		ls &>> a
		ls 3<> a
		ls > "$f"
		ls > /dev/null/../a
		ls > /dev/nul?
		(ls) > a
		for f in a; do ls; done > a
		cat <<EOF > a⏎x⏎EOF
		exec 3> a
		(cd /tmp); ls > a
		: $(cd /tmp); ls > a
	`,
	);
	cases(
		"never read",
		"that reopen a file or reach the network",
		lines`
		echo x < a > /dev/stdin
		echo x 3< a > /dev/fd/3
		echo x 3< a > /proc/self/fd/3
		echo x 1< a > /dev/stdout
		echo x 2< a > /dev/stderr
		echo x 3< a 1>&3 > /dev/stdout
		exec 1< a; echo x > /dev/fd/1
		tee /dev/stdout >&-
		uniq a /dev/stdout <&01-
		x=1; echo 3< a > /dev/fd/$x $((x = 3))
		y=1 x=--; : $(($x y)); echo < a > /dev/fd/$y
		x=<(:); echo > $x
		ls >& $x
		sort 99999999999< a
		echo x > /dev/tcp/127.0.0.1/9
		cat < /dev/tcp/127.0.0.1/9
		cat < /dev/udp/$host/9
		for p in a /dev/tcp/127.0.0.1/9; do cat < $p; done
	`,
	);
	cases("unknown", "to a temporary file", ["ls > /tmp/a", "cd /tmp; ls > a", 'ls > "$TMPDIR/a"', "ls > $(mktemp)"]);
	const project = "/tmp/project";
	cases("write", "into a project under /tmp", ["ls > /tmp/project/a", "cd /tmp/project; rm a"], { project });
	cases("unknown", "beside a project under /tmp", ["ls > /tmp/project2/a"], { project });
});

describe("programs that take keys", () => {
	cases("read", "with no input", ["htop", "top", "less", "more", "watch ls", "ls | less", "top -bn1 | head"]);
	cases(
		"unknown",
		"with input",
		lines`
		printf 'k\n' | htop
		htop <<< k
		{ htop; } < a.txt
		echo k | bash -c htop
		echo k > >(htop)
		for i in 1 2; do htop; exec < a.txt; done
		echo s | watch ls
	`,
	);
});

describe("dialects", () => {
	const bashOnly = ["[[ a > b ]]", "((1 > 2))", "ls &> /dev/null", "echo $'a'", "cat <(ls)", "a=(b)", "time ls"];
	const posix = ['f=a; cat "$f"', "echo $(ls) $((1 + 1))", "cat <<E\na\nE"];
	const plain = ["ls -l | grep 'a b' && pwd", 'git log "a b" 2>/dev/null'];
	cases("read", "bash", [...bashOnly, ...posix, ...plain]);
	cases("read", "sh", [...posix, ...plain], { dialect: "posix" });
	cases("unknown", "bash's syntax in sh", bashOnly, { dialect: "posix" });
	cases("read", "plain commands in another shell", plain, { dialect: "other" });
	cases("unknown", "the rest in another shell", [...bashOnly, ...posix, "echo 'a\\'"], { dialect: "other" });
	cases("write", "a change in another shell", ["rm $x"], { dialect: "other" });
});

describe("bash 3.2's way to find the end of a substitution", () => {
	const counted = lines`
		echo "$(echo §{x#)} ' $(rm a.txt) ')"
		echo "$(echo §{x:-(} ')')"
		cat <(echo §{x/)/a})
		echo "$(echo \ #'⏎) $(rm a.txt) ')"
		echo "$(echo §{x:- #} '⏎) $(rm a.txt) ')"
		echo "$(echo a;#)⏎echo ' $(rm a.txt) ')"
		echo $(echo ;#$'\nrm a.txt\n'⏎)
		echo $(echo # \⏎echo '⏎rm a.txt⏎')
		cat <<E⏎$(echo $'\'' ') $(rm a.txt) ')⏎E
		echo $(cat <<'E'⏎a \⏎E⏎)
		echo $(($(wc -l < a.txt;#)⏎)))
		echo "§{x[$(wc -l < $'a;rm a.txt')]}"
		echo §{x:-$(echo } a)}
		echo "$$(" ' ")" ; rm a.txt ; #'
		echo "$§{" ' "}" ; rm a.txt ; #'
		echo "$$[$'\x24(rm a.txt)']"
		echo ´echo "$(echo §{x#)} ' $(rm a.txt) ')"´
	`;
	cases("unknown", "where it differs", counted);
	cases(
		"unknown",
		"behind sh -c",
		counted.map((command) => `sh -c '${command.replaceAll("'", "'\\''")}'`),
	);
	cases(
		"read",
		"where it agrees",
		lines`
		echo "$(echo §{x#a} §{#x} $# §{x##*/} a#b ')' ")" \) '#' " #")"
		echo "$(cut -d $'\t' -f 1 a.txt | (head; tail))"
		x=$(⏎# the files (all of them)⏎ls⏎)
		echo "$(echo "§{x:-$(ls)}" "$(echo ")")")" $((1 + (2 * $#)))
	`,
	);
});

describe("letters beyond ASCII, which some shells take for part of a name", () => {
	cases("unknown", "where the value matters", ["sort $é-oc.txt a", 'sort "$é-oc.txt" a', 'x=a; sort "$xª-oc.txt" a']);
	cases("read", "where it does not", ['echo "$x→$y"', "echo '$é' é$"]);
});

describe("zsh", () => {
	const evaluated = lines`
		printf %d 'path[$(rm a)]'
		printf '%*s' 'path[$(rm a)]' a
		printf '\x25d' PATH=0
		printf '%s %f' a *
		exit 'path[$(rm a)]'
		return PATH=0
		shift path
		read -t 'path[$(rm a)]'
		test -t 'path[$(rm a)]'
		[ 'path[$(rm a)]' -eq 1 ]
		typeset -F PATH
		COLUMNS='path[$(rm a)]' ls
		export LINES=PATH=0
		echo $+path[\´rm\´]
		echo "$=path[\$(rm a)]"
		echo a 3>&4-
		uniq a <->/dev/null
		{ echo } always { rm a; }
		< a.txt
	`;
	cases("read", "plain text to bash", evaluated);
	cases("unknown", "what it evaluates", evaluated, { dialect: "other" });
	const plain = [
		"printf '%-9s\\n' a *",
		"printf %d 1",
		"[ 1 -eq 2 ] || exit 1",
		"[ a = b ]",
		"COLUMNS=80 ls",
		"{ ls; } 2>&1",
		"grep '$+' a",
	];
	cases("read", "what it does not", plain, { dialect: "other" });
});

describe("a command that the shell gets on standard input", () => {
	const eating = lines`
		read x⏎echo '⏎touch f⏎#'
		head -c 2⏎# touch f
		echo $(< /dev/stdin)⏎ls
		sh -c 'read x'⏎ls
		exec < a.sh
		command exec 0< a.sh
	`;
	cases("read", "as an argument", eating);
	cases("unknown", "that could eat its own text", eating, { transport: "stdin" });
	const whole = [
		"read x; cat a | head\n",
		"cd src\necho a\ncat a # b",
		"cat <<E\na\nE",
		"for f in a; do\nread x\ndone",
	];
	cases("read", "that is read whole first", whole, { transport: "stdin" });
});

describe("limits", () => {
	const refusal = (reason) => ({ kind: "refused", reason });

	test("256 KiB pass, and one byte more is refused", () => {
		const tooLong = refusal("the command is longer than 256 KiB");
		expect(classifyCommand("echo ".padEnd(256 * 1024, "a")).kind).toBe("read");
		expect(classifyCommand("echo ".padEnd(256 * 1024 + 1, "a"))).toEqual(tooLong);
		expect(classifyCommand(`echo ${"é".repeat(128 * 1024)}`)).toEqual(tooLong);
	});

	test.each([
		["", "( ", "ls", " )", ""],
		["", "{ ", "ls", "; }", ""],
		["", "if :; then ", "ls", "; fi", ""],
		["", "echo $(", "ls", ")", ""],
		["", "cat <(", "ls", ")", ""],
		["echo ", "${x:-", "a", "}", ""],
		["echo ", "$((", "1", "))", ""],
		["", "env ", "ls", "", ""],
		["", "xargs ", "ls", "", ""],
	])("%s%s nests 64 deep and no more", (head, open, core, close, tail) => {
		const nested = (depth) => classifyCommand(head + open.repeat(depth) + core + close.repeat(depth) + tail);
		expect(nested(64).kind).not.toBe("refused");
		for (const depth of [65, 3000])
			expect(nested(depth)).toMatchObject(refusal("the command is nested more than 64 deep"));
	});

	test("a long run of wrappers is refused before each has handed on all the rest", () => {
		const command = `${"xargs ".repeat(40_000)}ls`;
		expect(classifyCommand(command)).toMatchObject(refusal("the command is wrapped too deep for its length"));
		expect(classifyCommand(`env timeout 5 ls ${"a ".repeat(130_000)}`).kind).toBe("read");
	});

	test("variables cannot multiply the text without bound", () => {
		const command = `x='${"ls;".repeat(300)}'; bash -c "${"$x".repeat(5000)}"`;
		expect(classifyCommand(command)).toMatchObject(refusal("the command expands to more than 1 MiB"));
		expect(classifyCommand(`x=a; ${"x=$x$x; ".repeat(100)}`).kind).toBe("read");
	});
});

describe("reasons", () => {
	test.each([
		["ls && sort -o a.txt b.txt", "`sort -o` writes a file", "-o a.txt"],
		["npm test; echo x > a.txt", "`> a.txt` writes a file", "> a.txt"],
		["ls | frob x | wc", "`frob` is not a program known to only read", "frob x"],
		["sort --frob a", "`sort --frob` is not a known reading option", "--frob"],
		["sort a $x", "`$x` is known only at run time and could be a harmful argument of `sort`", "$x"],
		["PATH=. ls", "setting `PATH` can change what programs do", "PATH=."],
		['echo "é $(rm a)"', "`rm` changes files", "rm a"],
		["ls; bash -c 'ls; rm a'", "`rm` changes files", "'ls; rm a'"],
		["cat <<E\n$(rm a)\nE", "`rm` changes files", "rm a"],
	])("%s names its cause and points at it", (command, reason, part) => {
		const verdict = classifyCommand(command);
		expect([verdict.reason, command.slice(verdict.span.pos, verdict.span.end)]).toEqual([reason, part]);
	});

	test("a long word is cut short", () => {
		expect(classifyCommand("x".repeat(5000)).reason.length).toBeLessThan(120);
	});
});

describe("roaming", () => {
	test.each(['cd "$d" && git status', "git -C /proc/1/cwd log", "for i in 1 2; do git log; cd /dev/fd/3; done"])(
		"%s may obey a folder under /proc",
		(command) => expect(classifyCommand(command)).toEqual({ kind: "read", roams: true }),
	);
	test.each(["cd src && git status", 'cd "$d" && ls', "cat /proc/cpuinfo; git log"])("%s does not", (command) =>
		expect(classifyCommand(command)).toEqual({ kind: "read" }),
	);
});

describe("the user's rules", () => {
	const allow = [
		["doctl", "s3", "ls"],
		["npm", "run", "build"],
		["sort"],
		["rm"],
		["timeout"],
		{ exact: "make -n $x" },
	];
	cases(
		"read",
		"allowed",
		lines`
		doctl s3 ls s3://bucket | head
		npm run build -- --watch
		env LC_ALL=C doctl 's3' ls
		bash -c 'doctl s3 ls'
		sort --frob a
		make -n $x
	`,
		{ allow },
	);
	cases(
		"unknown",
		"beyond what is allowed",
		lines`
		doctl s3 rm x
		doctl s3
		doctl s3 $x
		./doctl s3 ls
		doctl s3 ls; frob
		doctl s3 ls $(frob)
		doctl s3 ls > /tmp/a
		PATH=. doctl s3 ls
		timeout 5 frob
		sort $x
		make -n $x; ls
	`,
		{ allow },
	);
	const changes = ["rm a", "sort -o a b", "doctl s3 ls > a", "doctl s3 ls $(rm a)", "touch a"];
	cases("write", "a change, whatever is allowed", changes, { allow: [...allow, { exact: "touch a" }] });

	const deny = [["curl"], ["git", "log"], ["doctl", "s3", "rm"], { exact: "ls -R" }];
	const both = { deny, allow: [["curl"], ["doctl"], { exact: "curl localhost" }] };
	cases(
		"refused",
		"denied",
		lines`
		curl localhost
		/usr/bin/curl localhost
		./curl localhost
		c'ur'l localhost
		x=curl; $x localhost
		rm a; echo $(curl localhost)
		env timeout 5 xargs curl
		find . -exec curl {} \;
		sh -c 'curl localhost'
		eval curl localhost
		git log
		git -C x --no-pager log -1
		git $x
		doctl --profile p s3 --quiet rm x
		ls -R
	`,
		both,
	);
	cases("read", "not denied", ["echo curl", "git show log", 'git -C "$d" status', "doctl s3 ls rm", "ls -R src"], both);

	const starred = { deny: [["cat", ".env*"], ["git", "show*"], ["sha*"]] };
	const named = ["cat .env", "cat -n .env.local", 'cat ".e$x"', "git show", "git -C x show-ref", "/bin/sha256sum a"];
	cases("refused", "denied by the start of a word", named, starred);
	cases("read", "not denied by the start of a word", ["cat .en", "cat a.env", "git shortlog", "sh -c ls"], starred);

	cases(
		"refused",
		"denied exactly, wherever it stands",
		lines`
		sh -c 'ls -R'
		bash -lc "pwd; ls  '-R' 2>&1 | head"
		timeout 5 env /bin/ls -R
		echo $(ls -R)
		eval ls '-R;' pwd
		watch 'ls -R'
		flock a.lock ls -R
		env -S 'ls -R'
		sudo -u me ls -R
		sh -c ' cat $f | wc '
		pwd && cat $f | wc
		sh -c 'pwd; id'
	`,
		{ deny: [{ exact: "ls -R" }, { exact: "cat $f | wc" }, { exact: "pwd; id" }] },
	);

	const remembered = ["npm run lint", "npx vitest run", "go test", "make test", "pytest"].map((text) =>
		text.split(" "),
	);
	const writing = lines`
		npm run lint -- --write
		npm run lint -- src --fix
		npm run lint -- --fix-type=layout
		npm run lint -- -w
		npm run lint -- -o report.txt
		npm run lint -- --output-file=a
		npm run lint -- --in-place
		npm run lint -- --replace
		npm run lint -- --add-noqa
		npm run lint -- --suppress-all
		npm run lint -- --generate-baseline
		pytest --html=a.txt
		npm run lint -- $x
		npx vitest run -u
		npx vitest run --updateSnapshot
		pytest --snapshot-update
		pytest --junit-xml=a.xml
		go test -update
		go test -exec ./x
		make test install
	`;
	const asRemembered = { allow: remembered.map((words) => ({ remembered: words })) };
	cases("never read", "beyond a remembered rule", writing, asRemembered);
	cases(
		"read",
		"within a prefix that the user wrote",
		writing.filter((command) => !command.startsWith("pytest")),
		{ allow: remembered },
	);
	cases(
		"read",
		"within a remembered rule",
		[
			"npm run lint -- --quiet src/fix.ts -o json",
			"go test -run Update -count=1 ./...",
			"pytest -xq tests/*.py",
			"make test -j 4",
		],
		asRemembered,
	);

	test.each([
		["npx vitest run test/a.test.ts -t 'a b'", "npx vitest run"],
		["python3 -m pytest tests -q", "python3 -m pytest"],
		[".venv/bin/python -m unittest discover", ".venv/bin/python -m unittest"],
		["uv run pytest tests/test_a.py::test_b", "uv run pytest"],
		["uv run python -m pytest", "uv run python -m pytest"],
		["go test ./... -run A", "go test"],
		["cargo test parser -- --nocapture", "cargo test"],
		["pytest", "pytest"],
		["timeout 60 npm test -- a.test.ts 2>&1 | tail", "npm test"],
		["pnpm test unit", "pnpm test"],
		["pnpm --filter api test unit", "pnpm --filter api test"],
		["./gradlew test --tests ParserTest", "./gradlew test"],
		["mvn -q test -Dtest=ParserTest", "mvn -q test"],
		["pnpm exec jest src", "pnpm exec jest"],
		["./node_modules/.bin/mocha test", "./node_modules/.bin/mocha"],
		["node --test test/a.js", "node --test"],
		["make test", "make test"],
		["./gradlew test", "./gradlew test"],
		["bundle exec rspec spec/a_spec.rb:3", "bundle exec rspec"],
	])("%s suggests its test runner", (command, expected) => {
		expect(classifyCommand(command).prefixes).toEqual([expected.split(" ")]);
		expect(classifyCommand(command, { allow: [{ remembered: expected.split(" ") }] }).kind).toBe("read");
	});

	test("a refusal names the rule", () => {
		expect(classifyCommand("git -C x log", { deny }).reason).toBe("the user's settings deny `git log`");
	});

	test.each([
		["doctl s3 ls s3://bucket", ["doctl s3 ls"]],
		["npm run build", ["npm run build"]],
		["cd app && npm run build 2>&1 | tail; npm run build; cargo test", ["npm run build", "cargo test"]],
	])("%s suggests prefixes that allow it", (command, expected) => {
		const { prefixes } = classifyCommand(command);
		expect(prefixes.map((prefix) => prefix.join(" "))).toEqual(expected);
		expect(classifyCommand(command, { allow: prefixes }).kind).toBe("read");
	});

	test.each(lines`
		python3 manage
		.venv/bin/python manage
		node script
		npx vitest
		npx vitest run -u
		npm run lint -- --write
		uv run python a.py
		python3 -m pytest2
		bundle exec ruby a.rb
		bash script
		bash -c 'doctl s3 ls'
		timeout 5 doctl s3 ls
		xargs doctl s3 ls
		npm run --silent build
		npm run $x
		doctl s3 --quiet rm
		frob
		doctl s3 ls > /tmp/a
		a a; b b; c c; d d
	`)("%s suggests no prefix", (command) => {
		const verdict = classifyCommand(command);
		expect([verdict.kind, verdict.prefixes]).toEqual(["unknown", undefined]);
	});
});

test("a doubt about the input of xargs names the input, and marks the command that gets it", () => {
	expect(classifyCommand("ls | xargs git show --stat")).toEqual({
		kind: "unknown",
		reason: "the appended input is known only at run time and could be a harmful argument of `git show`",
		span: { pos: 11, end: 26 },
	});
	expect(classifyCommand("xargs tee").span).toEqual({ pos: 0, end: 9 });
});
