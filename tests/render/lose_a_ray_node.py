"""Render RECIPE into OUT on a local cluster of two nodes, and kill one on the way.

Run it in a network namespace of its own: Ray looks for cloud metadata as it starts.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_health_check_period_ms": "1000"}
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

from ray.cluster_utils import Cluster  # noqa: E402

recipe, out = sys.argv[1:]
node = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
try:
    second = cluster.add_node(**node)
    run = subprocess.Popen(
        [sys.executable, "-m", "signstage", "render", recipe, "--out", out, "--ray", cluster.address]
    )
    while run.poll() is None and len(list(Path(out).glob("images/*/*.jpg"))) < 20:
        time.sleep(0.05)
    assert run.poll() is None, "the run ended before a node was lost"
    cluster.remove_node(second, allow_graceful=False)
    sys.exit(run.wait())
finally:
    cluster.shutdown()
