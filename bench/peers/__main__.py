"""Usage: python -m bench.peers PEER JSON. Prints what PEER's `run` returns as the last line."""

import importlib
import json
import sys

if __name__ == "__main__":
    peer = importlib.import_module(f"bench.peers.{sys.argv[1]}")
    print(f"\n{json.dumps(peer.run(**json.loads(sys.argv[2])))}")
