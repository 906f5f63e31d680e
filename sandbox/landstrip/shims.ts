// Stand-ins, for the front of PATH, for everyday programs that would go wrong under landstrip.

/** Takes the shims off PATH, so that the program's own name leads to the real one. */
const HEAD = `#!/bin/sh
rest=:$PATH: here=\${0%/*}
while case $rest in *":$here:"*) ;; *) false ;; esac; do rest=\${rest%%":$here:"*}:\${rest#*":$here:"}; done
rest=\${rest#:}
PATH=\${rest%:}
`;

/** On Linux, landstrip renames a link's target in the place of the link. These two do without renaming one. */
const LINUX = {
	// `ln -sf` makes the link under another name and renames it, unless nothing is in its way.
	ln: `force= symbolic= whole= last= count=0
for word; do
	case $word in
	--force) force=1 ;; --symbolic) symbolic=1 ;; --no-dereference | --no-target-directory) whole=1 ;;
	--verbose | --relative | --) ;;
	--* | -*[!fnrsTv]*) exec ln "$@" ;;
	-?*)
		case $word in *f*) force=1 ;; esac
		case $word in *s*) symbolic=1 ;; esac
		case $word in *[nT]*) whole=1 ;; esac ;;
	*) count=$((count + 1)) source=$last last=$word ;;
	esac
done
[ "$force" ] && [ "$symbolic" ] && [ $count -gt 0 ] || exec ln "$@"
remove() { if [ -L "$2" ] || { [ ! -d "$2" ] && [ ! "$1" -ef "$2" ]; }; then rm -f -- "$2"; fi; }
[ $count -gt 1 ] || last=. count=2
if [ -d "$last" ] && ! { [ "$whole" ] && [ -L "$last" ]; }; then
	for word; do
		case $word in -?*) continue ;; esac
		[ $((count -= 1)) -gt 0 ] || break
		word=\${word%/}
		remove "$word" "$last/\${word##*/}"
	done
elif [ $count -eq 2 ]; then remove "$source" "$last"
fi
exec ln "$@"`,
	mv: `links= whole= count=0
for word; do
	case $word in
	-f | -v | --force | --verbose | --) ;;
	-T | -fT | -Tf | --no-target-directory) whole=-T ;;
	-?*) exec mv "$@" ;;
	*) count=$((count + 1)) last=$word ;;
	esac
done
[ $count -eq 2 ] || { [ $count -gt 2 ] && [ ! "$whole" ] && [ -d "$last" ]; } || exec mv "$@"
place() { to=$last; [ "$whole" ] || [ ! -d "$last" ] || { to=\${1%/}; to=$last/\${to##*/}; }; }
for word; do
	place "$word"
	[ ! -L "$word" ] && [ ! -L "$to" ] || links=1
done
[ "$links" ] || exec mv "$@"
for word; do
	case $word in -?*) continue ;; esac
	[ $((count -= 1)) -gt 0 ] || break
	place "$word"
	if [ -L "$word" ]; then cp -PT --remove-destination -- "$word" "$to" && rm -- "$word"
	else { [ ! -L "$to" ] || [ ! -e "$word" ] || rm -- "$to"; } && mv $whole -- "$word" "$to"
	fi || exit
done`,
};

export const SHIMS: Readonly<Record<string, string>> = Object.fromEntries(
	Object.entries(LINUX).map(([name, script]) => [name, `${HEAD}${script}\n`]),
);
