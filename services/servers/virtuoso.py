"""Virtuoso, which cuts every reply at 100 rows as public endpoints do at some thousands."""

from services.install import conda
from services.instance import Instance
from services.service import Service

_CONFIGURATION = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
NumberOfBuffers = 10000
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 8
[SPARQL]
ResultSetMaxRows = 100
"""


class Virtuoso(Service):
    packages = ("virtuoso-opensource=7.2",)

    def install(self) -> None:
        conda(self.prefix, *self.packages)

    def start(self, instance: Instance) -> dict[str, str]:
        configuration = instance.data / "virtuoso.ini"
        configuration.write_text(_CONFIGURATION.format(sql=instance.port("sql"), http=instance.port()))
        instance.spawn(self.prefix / "bin" / "virtuoso-t", "+foreground", "+configfile", configuration)
        base = f"http://127.0.0.1:{instance.port()}"
        instance.wait_for_url(f"{base}/sparql?query=ASK%7B%7D")
        # The Graph Store wants digest authentication, with the password of every new database.
        return {
            "url": f"{base}/sparql",
            "graph_store": f"{base}/sparql-graph-crud-auth",
            "user": "dba",
            "password": "dba",
        }


SERVICE = Virtuoso()
