"""Run by CKAN's Python: set up the database and an administrator, then serve on the given port.

CKAN's own commands do the same, but each of the five would load the application anew.
"""

import sys
from pathlib import Path

from ckan import logic, model
from ckan.cli import load_config
from ckan.config.middleware import make_app
from werkzeug.serving import run_simple

application = make_app(load_config("ckan.ini"))
with application._wsgi_app.test_request_context():
    model.repo.init_db()
    administrator = logic.get_action("get_site_user")({"ignore_auth": True}, {})["name"]
    created = logic.get_action("api_token_create")(
        {"user": administrator}, {"user": administrator, "name": "tests"}
    )
Path("token").write_text(created["token"])
run_simple("127.0.0.1", int(sys.argv[1]), application, threaded=True)
