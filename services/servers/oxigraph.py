"""Oxigraph, in memory: /query, /update, and /store for the Graph Store protocol."""

from services.install import pip
from services.instance import Instance
from services.service import Service


class Oxigraph(Service):
    packages = ("oxigraph==0.5.13",)

    def install(self) -> None:
        pip(self.prefix, *self.packages)

    def start(self, instance: Instance) -> dict[str, str]:
        address = f"127.0.0.1:{instance.port()}"
        instance.spawn(self.prefix / "bin" / "oxigraph", "serve", "--bind", address)
        instance.wait_for_port(instance.port())
        return {"url": f"http://{address}/query", "graph_store": f"http://{address}/store"}


SERVICE = Oxigraph()
