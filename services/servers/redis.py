"""Redis, for CKAN."""

from services.install import conda
from services.instance import Instance
from services.service import Service


class Redis(Service):
    packages = ("redis-server",)

    def install(self) -> None:
        conda(self.prefix, *self.packages)

    def start(self, instance: Instance) -> dict[str, str]:
        port = instance.port()
        instance.spawn(
            self.prefix / "bin" / "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""
        )
        instance.wait_for_port(port)
        return {"url": f"redis://127.0.0.1:{port}"}


SERVICE = Redis()
