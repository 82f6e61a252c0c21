"""The figures of docs/performance.md. Arguments name the parts to run; the default is all."""

import sys

from tests.bench import catalogs, peer_speed, replicas, serving

PARTS = {
    "peers": peer_speed.main,
    "serving": serving.main,
    "users": catalogs.many_users,
    "items": catalogs.many_items,
    "replicas": replicas.main,
    "replica-shop": replicas.shop,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"{', '.join(unknown)}: the parts are {', '.join(PARTS)}")
    sys.stdout.reconfigure(line_buffering=True)
    for name in sys.argv[1:] or PARTS:
        print(f"\n# {name}")
        PARTS[name]()
