"""One node of a Ray cluster on loopback: `python -m tests.simulate.ray_node FOLDER [HEAD]`."""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams


class QuietNode(Node):
    def start_api_server(self, **_):
        """Even with its dashboard and usage reports off, it asks cloud metadata services."""


if __name__ == "__main__":
    folder, *head = sys.argv[1:]
    settings = RayParams(
        node_ip_address="127.0.0.1",
        gcs_address=head[0] if head else None,
        temp_dir=folder,
        num_cpus=1,
        num_gpus=0,
        resources={"TPU": 0},  # or it would look for one
        object_store_memory=100 << 20,
        min_worker_port=0,
        max_worker_port=0,
        node_manager_port=0,
        no_monitor=True,
        include_dashboard=False,
        include_log_monitor=False,
        _system_config=None if head else {"enable_metrics_collection": False},
    )
    node = QuietNode(settings, head=not head, spawn_reaper=False)
    print(node.gcs_address, flush=True)
    signal.pause()
