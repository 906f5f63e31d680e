// landstrip can refuse a server that asks for every address, but cannot give it another. Most servers ask for that, so Node
// and Python are made to ask for the loopback instead. The refusal is the guard, and this only a convenience.

const NODE = `const { prototype } = require("node:net").Server;
const listen = prototype._listen2;
prototype._listen2 = function (address, port, family, backlog, fd, ...rest) {
	const isAny = port >= 0 && fd === undefined && /^[0:.]*$/.test(address || "");
	return listen.call(this, ...(isAny ? ["127.0.0.1", port, 4] : [address, port, family]), backlog, fd, ...rest);
};
// Such a server goes on to list its addresses, which fails here.
const lo = { address: "127.0.0.1", netmask: "255.0.0.0", family: "IPv4", mac: "00:00:00:00:00:00", internal: true };
require("node:os").networkInterfaces = () => ({ lo: [{ ...lo, cidr: "127.0.0.1/8" }] });
`;

/** It ends by loading the module of the same name that it stands in front of. */
const PYTHON = `import os, socket, sys
def bind(self, address, bind=socket.socket.bind):
    if isinstance(address, tuple) and address[0] in ("", "0.0.0.0", "::"):
        is_six = self.family == socket.AF_INET6
        is_only_six = is_six and self.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)
        address = ("::1" if is_only_six else "::ffff:127.0.0.1" if is_six else "127.0.0.1",) + address[1:]
    return bind(self, address)
socket.socket.bind = bind
sys.path.remove(os.path.dirname(__file__))
own = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = own
`;

export const LOOPBACK_FILES = { "loopback.cjs": NODE, "sitecustomize.py": PYTHON };

/** Bash that has them loaded from this folder. */
export function loopbackOnly(folder: string): string {
	return `export NODE_OPTIONS="\${NODE_OPTIONS-} --require ${folder}/loopback.cjs" PYTHONPATH=${folder}\${PYTHONPATH:+:$PYTHONPATH}\n`;
}
