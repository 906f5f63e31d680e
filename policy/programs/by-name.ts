// Generated from the rules by `npm run generate`.
import type { Rule } from "../rules/rule.ts";

export const FAMILY_INDEX: readonly { readonly rules: () => Promise<readonly Rule[]>; readonly names: string }[] = [
	{
		rules: async () => (await import("./archives.ts")).ARCHIVES,
		names: `
			tar gtar bsdtar unzip zipinfo zcat gzcat bzcat xzcat lzcat gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz
			lzma unlzma zstd unzstd zstdcat zip 7z 7za 7zr 7zz jar ar`,
	},
	{
		rules: async () => (await import("./builtins.ts")).BUILTINS,
		names: `
			exit return break continue shift : true false echo type help dirs times pwd cd pushd popd printf test [
			set shopt read mapfile readarray unset export declare typeset wait jobs alias umask ulimit eval source .
			trap enable`,
	},
	{
		rules: async () => (await import("./cloud-aws.ts")).AWS,
		names: `
			aws`,
	},
	{
		rules: async () => (await import("./cloud-az.ts")).AZ,
		names: `
			az`,
	},
	{
		rules: async () => (await import("./cloud-gcloud.ts")).GCLOUD,
		names: `
			gcloud`,
	},
	{
		rules: async () => (await import("./cloud-terraform.ts")).TERRAFORM,
		names: `
			terraform tofu`,
	},
	{
		rules: async () => (await import("./containers-kubernetes.ts")).KUBERNETES,
		names: `
			kubectl helm`,
	},
	{
		rules: async () => (await import("./containers.ts")).CONTAINERS,
		names: `
			docker podman docker-compose`,
	},
	{
		rules: async () => (await import("./data.ts")).DATA,
		names: `
			jq gojq yq tomlq xmllint plutil sqlite3 base64 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum
			b2sum b3sum shasum cksum sum md5 sha1 sha256 sha512 od hexdump hd strings base32 basenc readelf size
			c++filt pdfinfo pdffonts xxd file nm objdump otool ldd pdftotext sips openssl`,
	},
	{
		rules: async () => (await import("./devtools.ts")).DEVTOOLS,
		names: `
			tmux workmux bd jj hg svn claude codex gemini opencode`,
	},
	{
		rules: async () => (await import("./files-changing.ts")).FILE_CHANGERS,
		names: `
			rm rmdir unlink trash trash-put mkdir mkfifo touch truncate shred fallocate mv cp ln link ditto install
			chmod chown chgrp chflags rsync rename chattr setfacl setfattr mknod mktemp`,
	},
	{
		rules: async () => (await import("./files.ts")).FILES,
		names: `
			ls gls dir vdir eza exa lsd stat gstat du df basename pathchk namei mountpoint lsattr getfacl realpath
			grealpath dirname readlink greadlink tree getfattr xattr mdls dd`,
	},
	{
		rules: async () => (await import("./forges.ts")).FORGES,
		names: `
			gh glab`,
	},
	{
		rules: async () => (await import("./git.ts")).GIT,
		names: `
			git`,
	},
	{
		rules: async () => (await import("./languages-formatters.ts")).FORMATTERS,
		names: `
			gofmt gofumpt shfmt shellcheck ruff prettier eslint oxlint stylelint markdownlint markdownlint-cli2
			golangci-lint swiftlint clang-tidy biome @biomejs/biome black isort rustfmt goimports clang-format
			autopep8 yapf autoflake rubocop mypy pyright pylint flake8 pre-commit`,
	},
	{
		rules: async () => (await import("./languages.ts")).LANGUAGES,
		names: `
			node nodejs tsx python python3 python2 pypy3 perl ruby deno java php lua luajit Rscript R julia elixir
			swift pwsh psql mysql mariadb mongosh redis-cli osascript powershell ts-node irb ipython jshell tclsh gcc
			g++ cc c++ clang clang++ gfortran javac kotlinc xcodebuild make gmake tsc cmake ctest ninja meson nvcc
			swiftc protoc ghc vite vitest esbuild just zig pytest tox nox jest mocha playwright turbo nx next webpack
			rustc mvn gradle sbt bazel dotnet rake rspec mix`,
	},
	{
		rules: async () => (await import("./network.ts")).NETWORK,
		names: `
			curl wget dig host nslookup whois ping ping6 traceroute traceroute6 tracepath pg_isready ssh nc ncat
			netcat socat telnet ftp sftp mosh scp ssh-copy-id`,
	},
	{
		rules: async () => (await import("./packages-node.ts")).NODE_PACKAGES,
		names: `
			npm npx bunx pnpx pnpm yarn bun corepack`,
	},
	{
		rules: async () => (await import("./packages-python.ts")).PYTHON_PACKAGES,
		names: `
			pip pip3 uv uvx pipx twine poetry pdm pipenv pixi conda mamba micromamba pyenv rbenv nodenv`,
	},
	{
		rules: async () => (await import("./packages-system.ts")).SYSTEM_PACKAGES,
		names: `
			brew apt apt-get apt-cache apt-mark dpkg dpkg-query rpm dnf yum zypper apk snap flatpak port`,
	},
	{
		rules: async () => (await import("./packages.ts")).PACKAGES,
		names: `
			cargo rustup go gem bundle bundler composer mise nvm fnm`,
	},
	{
		rules: async () => (await import("./scripted.ts")).SCRIPTED,
		names: `
			sed gsed awk gawk mawk nawk original-awk`,
	},
	{
		rules: async () => (await import("./search.ts")).SEARCH,
		names: `
			grep egrep fgrep ggrep rgrep zgrep zegrep zfgrep bzgrep xzgrep zstdgrep rg ag ack find gfind fd fdfind
			which whereis locate plocate mdfind tokei cloc scc ast-grep sg`,
	},
	{
		rules: async () => (await import("./services.ts")).SERVICES,
		names: `
			systemctl journalctl timedatectl hostnamectl localectl loginctl resolvectl service launchctl crontab
			defaults diskutil scutil`,
	},
	{
		rules: async () => (await import("./system.ts")).SYSTEM,
		names: `
			ps pgrep pidof pstree pwdx top lsof free vmstat vm_stat iostat mpstat uptime w who users last uname
			whoami id groups logname tty hostid printenv locale getconf cal ncal sleep lscpu lsmem lsmod lsb_release
			sw_vers lsblk lsusb lsns findmnt systemd-detect-virt system_profiler ioreg pbpaste nproc arch htop getent
			lspci date gdate hostname mount sysctl dmesg ss netstat ip ifconfig nvidia-smi man apropos whatis kill
			killall pkill renice fuser reboot shutdown halt poweroff umount swapoff mkswap mkfs mkfs.ext4 mkfs.vfat
			mkfs.xfs insmod rmmod userdel usermod adduser deluser groupadd groupdel groupmod chpasswd useradd
			modprobe passwd chsh visudo pbcopy`,
	},
	{
		rules: async () => (await import("./text.ts")).TEXT,
		names: `
			cat head tail tac rev nl gcat ghead gtail gtac cut tr paste join comm column fold fmt pr expand unexpand
			col colrm look tsort numfmt envsubst expr bc factor wc seq diff cmp diff3 sdiff sort gsort uniq guniq
			shuf gshuf iconv tee sponge less more zless zmore bzless xzless bat batcat split csplit patch dos2unix
			unix2dos mac2unix unix2mac vi vim nvim view vimdiff gvim ex ed red nano pico emacs emacsclient micro hx
			joe code cursor subl gedit`,
	},
	{
		rules: async () => (await import("./wrappers.ts")).WRAPPERS,
		names: `
			env command builtin exec time gtime timeout gtimeout nice ionice nohup stdbuf watch xargs gxargs bash sh
			dash zsh fish ksh mksh csh tcsh setsid caffeinate unbuffer busybox parallel flock script strace ltrace
			dtruss taskset chrt chroot nsenter unshare bwrap entr expect sudo sudoedit doas su pkexec runuser rtk`,
	},
];
