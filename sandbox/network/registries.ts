/** The hosts that the package managers use when nothing is configured. */
export const REGISTRIES: readonly string[] = [
	"registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com",
	"pypi.org files.pythonhosted.org",
	"crates.io index.crates.io static.crates.io",
	"proxy.golang.org sum.golang.org",
	"repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org",
	"rubygems.org index.rubygems.org",
].flatMap((line) => line.split(" ").flatMap((host) => [`${host}:443`, `${host}:80`]));

/** Where a tool's user-wide and system-wide settings are, and which of their keys matter to the network. */
export interface Tool {
	readonly name: string;
	/** `$NAME` is a variable. A path with one that is not set is left out. */
	readonly files: string;
	/** What the names of its variables start with. The rest of such a name is taken for a key. */
	readonly prefix?: RegExp;
	/** Keys are matched whole, in lower case, and with `-` for `_`. */
	readonly registry?: RegExp;
	readonly proxy?: RegExp;
	readonly noProxy?: RegExp;
	readonly authorities?: RegExp;
}

export const TOOLS: readonly Tool[] = [
	{
		name: "environment",
		files: "",
		prefix: /^/,
		registry: /corepack-npm-registry|bun-config-registry|mvnw-repourl/,
		authorities: /(nix-)?ssl-cert-file|(curl|requests)-ca-bundle|node-extra-ca-certs|git-ssl-cainfo/,
	},
	{
		name: "npm",
		files: `$HOME/.npmrc $NPM_CONFIG_USERCONFIG $npm_config_userconfig $NPM_CONFIG_GLOBALCONFIG $npm_config_globalconfig
			$NODE_PREFIX/etc/npmrc /etc/npmrc /usr/local/etc/npmrc /opt/homebrew/etc/npmrc $XDG_CONFIG_HOME/pnpm/rc
			$HOME/.yarnrc $HOME/.yarnrc.yml $HOME/.bunfig.toml`,
		prefix: /^(npm_config|yarn)_/i,
		registry: /(@.*:)?registry|npm-?registry-?server/,
		proxy: /(https?-?)?proxy/,
		noProxy: /no-?proxy(\[\])?/,
		authorities: /cafile|(https-?)?ca-?file-?path/,
	},
	{
		name: "pip",
		files: `$PIP_CONFIG_FILE $XDG_CONFIG_HOME/pip/pip.conf $HOME/.pip/pip.conf $APPLICATION_SUPPORT/pip/pip.conf
			/etc/pip.conf /etc/xdg/pip/pip.conf`,
		prefix: /^PIP_/,
		registry: /(extra-)?index-url|find-links/,
		proxy: /proxy/,
		authorities: /cert/,
	},
	{
		name: "uv",
		files: "$UV_CONFIG_FILE $XDG_CONFIG_HOME/uv/uv.toml /etc/uv/uv.toml /etc/xdg/uv/uv.toml",
		prefix: /^UV_/,
		registry: /url|(default-)?index|(extra-)?index-url|find-links/,
	},
	{
		name: "cargo",
		files: "$CARGO_HOME/config.toml $CARGO_HOME/config",
		prefix: /^CARGO_/,
		registry: /(.*[.-])?(registry|index)/,
		proxy: /(http[.-])?proxy/,
		authorities: /(http[.-])?cainfo/,
	},
	{
		name: "go",
		files: "$GOENV $XDG_CONFIG_HOME/go/env $APPLICATION_SUPPORT/go/env",
		prefix: /^(?=GO)/,
		registry: /goproxy|gosumdb/,
	},
	{
		name: "maven",
		files: "$HOME/.m2/settings.xml $MAVEN_HOME/conf/settings.xml $M2_HOME/conf/settings.xml /etc/maven/settings.xml",
		registry: /url/,
		proxy: /proxy/,
		noProxy: /noproxy/,
	},
	{
		name: "gradle",
		files: "$GRADLE_USER_HOME/init.gradle $GRADLE_USER_HOME/init.gradle.kts",
		registry: /(.*\{\s*)?(url|seturl|maven)/,
	},
	{
		name: "gem",
		files: "$GEMRC $HOME/.gemrc $XDG_CONFIG_HOME/gem/gemrc /etc/gemrc $HOME/.bundle/config",
		prefix: /^(?=BUNDLE_)/,
		registry: /sources|bundle-mirror--.*/,
		proxy: /http-proxy/,
		authorities: /(bundle-)?ssl-ca-cert/,
	},
	{
		name: "git",
		files: "$GIT_CONFIG_GLOBAL $HOME/.gitconfig $XDG_CONFIG_HOME/git/config /etc/gitconfig",
		proxy: /proxy/,
		authorities: /sslcainfo/,
	},
];
