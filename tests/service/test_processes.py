import os
import signal
import threading
from contextlib import closing

import pytest

from gate.service.processes import Crew, CrewError

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def die_while_answering(size):
    threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGKILL)).start()
    return bytes(size)


def test_each_task_gets_its_own_result_or_error():
    with closing(Crew(int, 2)) as crew:
        first, bad, last = map(crew.submit, ["1", "x", "3"])
        assert (first.result(), type(bad.exception()), last.result()) == (1, ValueError, 3)


def test_a_child_that_is_killed_in_the_middle_of_an_answer_is_noticed():
    with closing(Crew(die_while_answering, 1)) as crew:
        submitted = [crew.submit(2**26) for _ in range(3)]
        with pytest.raises(CrewError):
            submitted[-1].result(60)
