import psutil

import termchurn


def waiting():
    return set(psutil.Process().children())


def test_one_process_waits_for_the_next_query_until_the_store_is_closed(ticket_store):
    others = waiting()
    with termchurn.Store(ticket_store.path) as store:
        assert store.console("SELECT 1 AS one").rows == [{"one": 1}]
        [spare] = waiting() - others
        spare.kill()
        spare.wait()
        assert store.console("SELECT 2 AS two").rows == [{"two": 2}]
        assert len(waiting() - others) == 1
    assert waiting() <= others
