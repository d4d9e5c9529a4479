"""MongoDB, open to anyone on this machine."""

from services.install import conda
from services.instance import Instance
from services.service import Service


class MongoDB(Service):
    packages = ("mongodb=8.0",)

    def install(self) -> None:
        conda(self.prefix, *self.packages)

    def start(self, instance: Instance) -> dict[str, str]:
        port = instance.port()
        instance.spawn(
            self.prefix / "bin" / "mongod",
            *(f"--dbpath={instance.data}", "--bind_ip=127.0.0.1", f"--port={port}", "--nounixsocket"),
            *("--wiredTigerCacheSizeGB=1", "--quiet", "--setParameter=diagnosticDataCollectionEnabled=false"),
        )
        instance.wait_for_port(port)
        return {"url": f"mongodb://127.0.0.1:{port}"}


SERVICE = MongoDB()
