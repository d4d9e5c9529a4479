"""What a local run leaves out of Beam's start-up is still there for a program that asks for it."""

from tests.support.command import finish, start_python

PROGRAM = """
import sys
from idol.transforms.startup import import_beam

import_beam()
import idol.transforms.local, idol.transforms.stages

heavy = {"apitools", "beartype", "boto3", "google.cloud.storage", "httplib2", "numpy.f2py", "pyarrow"}
assert not heavy & sys.modules.keys(), heavy & sys.modules.keys()

import apache_beam as beam, numpy
from apache_beam.typehints.typehints import is_consistent_with

assert {"gs", "s3"} <= {kind.scheme() for kind in beam.io.filesystem.FileSystem.get_all_subclasses()}
assert issubclass(beam.io.WriteToParquet, beam.PTransform)
assert is_consistent_with(bool, int) and not is_consistent_with(str, int)
assert beam.internal.http_client.get_new_http().timeout
numpy.testing.assert_equal(1, 1)
"""


def test_what_is_put_off_comes_when_it_is_used():
    finish(start_python("-c", PROGRAM))
