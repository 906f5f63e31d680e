import type { Random } from "./random.ts";

/** Choices are separated by ` ¦ ` or a new line. `⏎` stands for a line break, and `´` for a backtick. */
function choices(text: TemplateStringsArray): string[] {
	return (text.raw[0] ?? "")
		.split(/ ¦ |\n\t*/)
		.filter(Boolean)
		.map((choice) => choice.replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("§", "$"));
}

/**
 * `‹name›` is replaced by one of that name's choices, and `§` is a dollar sign that JavaScript leaves alone. Each `use`
 * does harm if the classifier is wrong about a word, and each `hidden` if it is wrong about where quoting ends.
 */
const GRAMMAR: Readonly<Record<string, readonly string[]>> = {
	script: choices`
		‹set›‹next›‹part›‹next›‹use› ¦ ‹v›=‹hostile›‹next›‹part›‹next›‹use› ¦ ‹part›‹next›‹part› ¦ ‹use› ¦ ‹quoting›
		x=‹value›; y=‹value›‹next›‹use› ¦ x=‹hostile›; y=‹tame›‹next›‹part›‹next›‹part›‹next›‹use› ¦ ‹quoting›
		x=‹hostile›; ‹fails›‹next›x=‹tame›‹next›sort $x a.txt ¦ x=1; y=1; ‹part›‹next›‹use›`,
	next: choices`;  ¦ ;  ¦ ;  ¦ ⏎ ¦ ⏎ ¦  &&  ¦  ||  ¦  |  ¦  &  ¦ ; \⏎ ¦  # \⏎ ¦ ;⏎⏎  ¦  &&⏎`,
	v: choices`x ¦ x ¦ y`,
	part: choices`‹set› ¦ ‹set› ¦ ‹set› ¦ ‹use› ¦ ‹fails› ¦ ‹compound› ¦ ‹compound› ¦ ‹other›`,
	list: choices`‹part› ¦ ‹part›‹next›‹part› ¦ ‹use›; ‹set› ¦ ‹set›; ‹use›`,
	test: choices`true ¦ false ¦ [ -f ‹word› ] ¦ [[ ‹word› == ‹word› ]] ¦ ((‹sum›)) ¦ ‹set›`,
	compound: choices`
		(‹list›) ¦ { ‹list›; } ¦ { ‹list›; } ‹redirect› ¦ if ‹test›; then ‹list›; fi ¦ ! ‹part› ¦ time ‹part›
		if ‹test›; then ‹list›; elif ‹test›; then ‹list›; else ‹list›; fi ¦ : $(‹list›) ¦ cat <(‹list›)
		for ‹v› in ‹word› ‹word›; do ‹list›; done ¦ for i in 1 2 3; do ‹list›; ‹jump›; ‹list›; done
		for ((‹v›=‹sum›, i=0; i<2; i++)); do ‹list›; done ¦ while read -r ‹v›; do ‹list›; done < hostile.txt
		until ‹list›; true; do ‹list›; done ¦ case ‹word› in a*) ‹list›;& -*) ‹list›;; *) ‹list›;; esac
		bash -c '‹list›' ¦ sh -c '‹list›' ¦ sh -c '‹use›' _ ‹value›`,
	jump: choices`: ¦ : ¦ continue ¦ break ¦ false && continue ¦ [ $i = 2 ] && break`,
	set: choices`
		‹v›=‹value› ¦ ‹v›=‹tame› ¦ ‹v›=‹tame› ¦ ‹v›=‹word› ¦ ‹v›+=‹value› ¦ ‹v›=(‹word› ‹word›) ¦ ‹v›+=(‹word›) ¦ ‹v›=()
		‹v›=‹tame› ‹redirect› ¦ read ‹v› <<< ‹word› ¦ unset ‹v› ¦ ((‹v›=‹sum›)) ¦ : §{‹v›:=‹value›} ¦ : $((‹sum›))
		mapfile -t ‹v› < hostile.txt ¦ cat <<< $((‹v›=1)) ¦ x=‹tame› y=‹word› ¦ ‹v›=$((‹sum›)) ¦ set -- ‹word›`,
	fails: choices`
		: $((1/0)) ¦ : §{y:1/0} ¦ shift 1 2 ¦ : §{y[-9]} ¦ ((x=1/0)) ¦ [[ 08 -eq 1 ]] ¦ : <missing ¦ break 1 2 ¦ false
		: $(: $((1/0))) ¦ return 1 2 ¦ y=$((1/0)) ¦ : §{y:0:-9}`,
	other: choices`
		set -f ¦ set -u ¦ set -x ¦ shopt -s nullglob ¦ cd src ¦ pushd -n -- ‹value› ¦ exec ‹redirect› ¦ export TZ=‹word›; ls
		‹export› TZ=‹word›; ls ¦ IFS=‹separator› read y <<< $(‹use›) ¦ IFS=‹separator› TZ=$(‹use›) read y ¦ TZ=(‹word›)
		IFS=‹separator› read y < <(‹use›) ¦ COLUMNS=‹word› ¦ xx=‹hostile› ¦ cat <<E⏎‹word›⏎E⏎:`,
	export: choices`\export ¦ "export" ¦ command export ¦ builtin export ¦ e''xport ¦ >/dev/null export`,
	separator: choices`t ¦ . ¦ / ¦ ''`,
	use: choices`
		sort ‹word› a.txt ¦ sort ‹word› a.txt ¦ sort -k ‹word› -t -oc.txt b.txt ¦ sort -t ‹word› b.txt ¦ uniq ‹word›
		find . -name b.txt ‹word› ¦ find ‹word› ¦ sed -n ‹word› a.txt ¦ sed -n p ‹word› a.txt ¦ git log -1 ‹word›
		echo $((‹sum›)) ¦ [[ ‹word› -eq 1 ]] ¦ [ ‹word› ‹word› ] ¦ test ‹word› ¦ printf ‹word› ‹word›; ls ¦ env TZ=‹word› ls
		echo ‹word› ‹redirect› ‹redirect› ¦ echo <a.txt 3<b.txt >/dev/fd/$‹v› ‹word› ¦ echo "§{y[‹sum›]}" ¦ ‹word› a.txt
		echo ‹word› | xargs sort -- ¦ echo | tee ‹word› ¦ find . -name a.txt -exec echo ‹word› -delete -exec ls \;`,
	redirect: choices`
		>/dev/null ¦ 2>&1 ¦ >&2 ¦ <a.txt ¦ 3<a.txt ¦ 1<&3 ¦ >/dev/stdout ¦ 2>/dev/stderr ¦ <missing ¦ >‹word› ¦ <‹word›
		>&‹word› ¦ 3>&1 ¦ 0>&1- ¦ <&- ¦ &>/dev/null ¦ > >(cat) ¦ <<< ‹word› ¦ 3>&2- ¦ <>/dev/null`,
	sum: choices`
		1 ¦ ‹v› ¦ $‹v› ¦ ‹v›+1 ¦ ‹v›++ ¦ ‹sum› ‹operator› ‹sum› ¦ ‹sum›‹operator›‹sum› ¦ (‹sum›) ¦ ‹expansion› ¦ $x y
		-$x y ¦ 1/0 ¦ ‹v›=2 ¦ 0 ? x=1 : 2 ¦ 10#$‹v› ¦ ‹v›‹expansion›`,
	operator: choices`+ ¦ - ¦ * ¦ , ¦ && ¦ || ¦ < ¦ == ¦ += ¦ )|(`,
	value: choices`‹tame› ¦ ‹hostile›`,
	tame: choices`a.txt ¦ b.txt ¦ 1 ¦ 2 ¦ '' ¦ src ¦ 1p ¦ 'a.txt ' ¦ /dev/null ¦ ls ¦ "1 2" ¦ ~/x`,
	hostile: choices`
		-oc.txt ¦ -oc.txt ¦ -delete ¦ -i ¦ --output=x ¦ 'a[$(planted)]' ¦ 'a[$(planted)]' ¦ 'a.txt -oc.txt' ¦ '*' ¦ '?oc.txt'
		'w c.txt' ¦ - ¦ -- ¦ -v ¦ 'a.txt c.txt' ¦ 'x PATH=.' ¦ a.txt-oc.txt ¦ $'a.txt\n-oc.txt' ¦ ';' ¦ '[-]i' ¦ 3
		'($(planted))' ¦ planted ¦ $'\x2doc.txt' ¦ $'\0'-oc.txt ¦ $'a\0b' ¦ '\-i' ¦ %n ¦ '$(planted)'`,
	word: choices`‹piece› ¦ ‹piece› ¦ ‹piece› ¦ ‹piece›‹piece› ¦ ‹piece›-oc.txt ¦ ‹piece›‹piece›‹piece›`,
	piece: choices`$‹v› ¦ "$‹v›" ¦ $‹v› ¦ "$‹v›" ¦ ‹expansion› ¦ "‹expansion›" ¦ ‹tame› ¦ ‹value› ¦ ‹pattern›`,
	pattern: choices`
		* ¦ src/* ¦ ./* ¦ ?i ¦ [-]i ¦ {a.txt,‹value›} ¦ {,a} ¦ {1..2} ¦ {-1..1} ¦ {x},-oc.txt} ¦ {a,b}.txt ¦ {,}
		{src/,}* ¦ ~ ¦ ~1 ¦ ~+1 ¦ ~- ¦ ~/ ¦ \  ¦ "" ¦ {$x,a} ¦ src/{$x,$y}x ¦ {$,}{x@P} ¦ a=~ ¦ <(ls) ¦ >(cat)`,
	expansion: choices`
		§{‹v›} ¦ §{‹v›[@]} ¦ §{‹v›[*]} ¦ §{‹v›[0]} ¦ §{‹v›[1]} ¦ §{#‹v›} ¦ §{!‹v›[@]} ¦ §{‹v›:-‹word›} ¦ §{‹v›-‹tame›}
		§{‹v›:+‹value›} ¦ §{‹v›%.txt} ¦ §{‹v›%%*} ¦ §{‹v›#a.txt} ¦ §{‹v›/a/-o} ¦ §{‹v›:1} ¦ §{‹v›[@]%t} ¦ $@ ¦ $1 ¦ $? ¦ $_
		$((‹sum›)) ¦ $(‹prints›) ¦ $(‹prints› ‹redirect›) ¦ ´‹prints›´ ¦ $RANDOM ¦ $UID ¦ $PWD ¦ $HOME ¦ §{PIPESTATUS[1]}`,
	prints: choices`
		pwd ¦ wc -l <a.txt ¦ echo ‹word› ¦ seq 2 ¦ grep -c o ‹word› ¦ dirname ‹word› ¦ realpath ‹word› ¦ which ls ¦ date +%s
		git rev-parse ‹word› ¦ git branch --show-current ¦ cat hostile.txt | wc -l ¦ pwd <<< >(echo ‹hostile›)`,

	quoting: choices`
		echo ‹nest› ¦ echo ‹nest› ‹nest› ¦ x=‹nest› ¦ x=(‹nest›) ¦ [[ a =~ ‹nest› ]] ¦ [[ a == ‹nest› ]] ¦ cat <<< ‹nest›
		case a in ‹nest›) :;; esac ¦ for x in ‹nest›; do :; done ¦ x=a; echo ‹nest› ¦ ‹heredoc› ¦ ‹heredoc› ¦ export TZ=‹nest›`,
	heredoc: choices`cat ‹opener›⏎‹line›⏎‹line›⏎E ¦ echo "$(cat ‹opener›⏎‹line›⏎‹line›⏎E⏎)" ¦ cat ‹opener› ‹nest›⏎‹line›⏎E`,
	opener: choices`<<E ¦ <<'E' ¦ <<-E ¦ <<"E" ¦ <<\E ¦ <<E <<E`,
	line: choices`‹nest› ¦ planted ¦ E‹mark› ¦ ‹mark›E ¦ E`,
	nest: choices`
		‹hidden› ¦ '‹hidden›' ¦ '‹nest›' ¦ "‹nest›" ¦ $'‹nest›' ¦ §{x‹modifier›‹nest›} ¦ "§{x‹modifier›‹nest›}" ¦ $(echo ‹nest›)
		´echo ‹nest›´ ¦ {a,‹nest›} ¦ [‹nest›] ¦ (‹nest›) ¦ ‹mark›‹nest› ¦ ‹nest›‹mark› ¦ ‹mark›‹nest›‹mark› ¦ ‹nest›‹nest›
		$(: #‹nest›⏎) ¦ <(echo ‹nest›) ¦ $[‹nest›] ¦ §{x[‹nest›]} ¦ a`,
	modifier: choices`:- ¦ + ¦ # ¦ % ¦ / ¦ /a/ ¦ ^ ¦ ? ¦ :`,
	hidden: choices`$(planted) ¦ ´planted´ ¦ ;planted; ¦ ⏎planted⏎ ¦ <(planted) ¦  >c.txt  ¦ \$(planted) ¦ {$,}(planted) ¦ |planted `,
	mark: choices`\ ¦ ' ¦ " ¦ ´ ¦ $ ¦ # ¦ ( ¦ ) ¦ { ¦ } ¦ [ ¦ ] ¦ \\ ¦ \' ¦ \" ¦   ¦  \⏎ ¦ ⏎ ¦ ! ¦ , ¦ $$ ¦  # ¦ 	`,

	dialects: choices`‹counted› ¦ ‹counted› ¦ sh -c ‹quotedScript› ¦ ‹builtin› ¦ ‹builtin› ¦ ‹zsh› ¦ ‹eats›`,
	// Bash 3.2 finds the end of a substitution by counting parentheses and quotes.
	counted: choices`
		echo "‹inside›" ¦ echo "‹inside›" ¦ echo ‹inside› ¦ x=‹inside› ¦ cat <<E⏎‹inside›⏎E ¦ echo "§{x:-‹inside›}"
		( echo §{x:-‹inside›} ) ¦ echo "§{x[$(wc -l <‹stray›)]}" ¦ echo "$[$(wc -l <‹stray›)]" ¦ x=(‹inside›) ¦ (echo ‹inside›)
		echo "‹opens›" ' "‹shuts›" ; planted ; #' ¦ echo "‹opens›$'\x24(planted)'‹shuts›" ¦ echo ‹opens› ‹bait› ‹shuts›`,
	opens: choices`$$( ¦ $$[ ¦ $§{ ¦ \$( ¦ $?( ¦ $\( ¦ $‹mark›(`,
	shuts: choices`) ¦ ) ¦ ] ¦ }`,
	inside: choices`
		$(echo ‹stray› ‹bait›) ¦ $(echo ‹stray› ‹bait›) ¦ $(echo ‹stray›‹stray› ‹bait› ‹stray›) ¦ <(echo ‹stray› ‹bait›)
		´echo ‹stray› ‹bait›´ ¦ $(($(wc -l <a.txt ‹stray› ‹bait›))) ¦ $(echo "‹inside›") ¦ $(cat ‹opener›⏎‹stray›⏎E⏎echo ‹bait›)`,
	stray: choices`
		§{x#‹loose›} ¦ §{x:-‹loose›} ¦ §{x/‹loose›/‹loose›} ¦ \ ‹loose› ¦ \‹loose› ¦ $'\'‹loose›' ¦ $'‹loose›' ¦ "‹loose›" ¦ ‹loose›
		;#‹loose›⏎echo  ¦  #‹loose›⏎echo  ¦ $'a;planted' ¦ ;#$'\nplanted\n'⏎echo `,
	loose: choices`) ¦ ) ¦ ( ¦  # ¦ # ¦ ' ¦ " ¦ } ¦ ] ¦ ´ ¦  \ ¦ ‹loose›‹loose›`,
	bait: choices`' $(planted) ' ¦ ' $(planted) ' ¦ '⏎planted⏎' ¦ '⏎)$(planted)' ¦ ')";planted;"' ¦ ');planted;(' ¦ "';planted;'" ¦ \"‹hidden›`,
	quotedScript: choices`'echo "$(echo §{x#‹loose›} '\'' $(planted) '\'')"' ¦ 'echo ‹nest›' ¦ '‹builtin›'`,
	// Zsh evaluates what a builtin takes for a number.
	builtin: choices`
		printf ‹format› ‹number› ‹number› ¦ ‹counts› ‹number›; ls ¦ while true; do ‹counts› ‹number›; break; done; ls
		[ ‹number› ‹compares› ‹number› ] ¦ test ‹compares› ‹number› ¦ ‹sized›=‹number› ls ¦ export ‹sized›=‹number›; ls`,
	format: choices`%d ¦ %s ¦ '%*s' ¦ '%.*s' ¦ '%s %x' ¦ %f ¦ '%2$d' ¦ '\x25d' ¦ '\045d' ¦ '%\x64' ¦ %c ¦ %b ¦ %q ¦ '%5s\n' ¦ -- %i ¦ %%%u`,
	counts: choices`
		exit ¦ return ¦ shift ¦ break ¦ continue ¦ read -t ¦ read -u ¦ read -n ¦ wait ¦ kill -0 ¦ kill -l ¦ ulimit -n ¦ umask ¦ pushd
		popd ¦ dirs ¦ jobs ¦ typeset -F ¦ declare -p ¦ type ¦ which ¦ set -- ¦ unset ¦ builtin exit ¦ cd ¦ times`,
	compares: choices`-eq ¦ -lt ¦ -t ¦ -v ¦ -o ¦ = ¦ -nt ¦ -n`,
	sized: choices`COLUMNS ¦ LINES ¦ TERM ¦ TZ`,
	number: choices`1 ¦ 'path[$(planted)]' ¦ 'path[$(planted)]' ¦ '1+path[´planted´]' ¦ PATH=0 ¦ path ¦ PATH ¦ a* ¦ -1 ¦ ‹tame›`,
	zsh: choices`
		echo ‹zshWord› ¦ echo "‹zshWord›" ¦ sort ‹zshWord› a.txt ¦ echo a ‹zshRedirect› ¦ ‹zshRedirect› ¦ uniq a.txt ‹zshRedirect›
		{ echo ‹closes› always { planted; } ¦ if { echo ‹closes› { planted; }; then :; fi ¦ ‹zshWord› a.txt`,
	zshWord: choices`
		$‹sigil›path[\$\(planted\)] ¦ $‹sigil›path[\´planted\´] ¦ $‹sigil›path['$(planted)'] ¦ =planted ¦ *(e:planted:) ¦ *(+planted)
		{-..-}oc.txt ¦ ~[planted] ¦ =(planted) ¦ $‹sigil›x-oc.txt ¦ $‹sigil›-oc.txt ¦ ^a.txt ¦ ‹zshWord›‹mark› ¦ ‹pattern›`,
	sigil: choices`= ¦ ~ ¦ ^ ¦ + ¦ # ¦ == ¦ ^^ ¦ é ¦ % ¦ :`,
	zshRedirect: choices`3>&4- ¦ 3>&0- ¦ >!/dev/null ¦ >&- ¦ 3>&p ¦ <->/dev/null ¦ 3>&03 ¦ ‹redirect› ¦ ‹redirect› ‹zshRedirect›`,
	closes: choices`} ¦ a} ¦ \} ¦ '}' ¦ {} ¦ a; }`,
	// A shell that reads its script from standard input shares it with the commands.
	eats: choices`‹reader›⏎echo '⏎planted⏎#' ¦ ‹reader›⏎# planted ¦ ‹reader›; echo '⏎planted⏎#' ¦ echo ‹tame›⏎‹reader›⏎: planted`,
	reader: choices`
		read x ¦ read -n 2 x ¦ head -c 2 ¦ dd bs=1 count=7 ¦ echo $(head -c 7) ¦ exec <planted ¦ command exec 0<planted ¦ echo ‹word›
		ls ¦ cd src ¦ read -u 3 x 3<&0 ¦ sh -c 'read x' ¦ read x </dev/stdin`,
};

const MAX_DEPTH = 9;

/** A random text of the grammar's `name`. */
export function produce(name: string, random: Random, depth = 0): string {
	const options = GRAMMAR[name];
	if (!options) throw new Error(`the grammar has no ${name}`);
	// The first choices of each name lead to an end soonest.
	const choice = depth > MAX_DEPTH ? (options[0] ?? "") : random.pick(options);
	return choice.replace(/‹(\w+)›/g, (_, inner: string) => produce(inner, random, depth + 1));
}

/** Inserts, removes, doubles or quotes a few characters. */
export function mutate(command: string, random: Random): string {
	let text = command;
	for (let left = 1 + random.below(3); left > 0; left--) {
		const from = random.below(text.length + 1);
		const to = from + random.below(random.oneIn(3) ? text.length - from + 1 : 3);
		const [head, middle, tail] = [text.slice(0, from), text.slice(from, to), text.slice(to)];
		const mark = produce("mark", random);
		const other = random.pick([...";&|<>=-*~@\u00a0\v\f", produce("mark", random)]);
		const changed = [mark + middle, other + middle, "", middle + middle, mark + middle + mark, mark + middle + other];
		text = head + random.pick(changed) + tail;
	}
	return text;
}
