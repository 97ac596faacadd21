"""Taking, moving and releasing a lease, and being refused one."""

import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import lance
import pyarrow
import pytest
from support import Namespace, admin, api_server, eventually, loss, rows

import squire


def test_a_cleanup_spares_the_version_while_it_is_read_and_takes_it_after(
    namespace: Namespace,
) -> None:
    with squire.lease("docs", version=2) as held:
        table = lance.dataset(held.uri, version=held.version)
        assert namespace.clean_up() == [2, 3]
        assert table.to_table()["id"].to_pylist() == [2]

    assert loss(held) == "Released"
    assert namespace.leases() == []
    eventually(lambda: not namespace.pins())
    assert namespace.clean_up() == [3]


def test_a_new_table_is_leased_by_its_database_and_name(namespace: Namespace) -> None:
    database = namespace.directory / "tenants"
    database.mkdir()
    namespace.create("LanceDatabase", "tenants", {"uri": database.as_uri(), "interval": "1h"})
    eventually(lambda: namespace.reason("lancedatabases/tenants"))
    lance.write_dataset(pyarrow.table({"id": [7]}), database / "eu/Tenant_Acme.lance")

    with squire.lease("tenants:eu/Tenant_Acme") as held:
        assert rows(held) == [7]


def test_each_way_to_choose_a_version(namespace: Namespace) -> None:
    then = datetime.now(timezone(timedelta(hours=9)))
    namespace.write(4)
    lance.dataset(namespace.path).tags.create("prod", 1)
    branch = lance.dataset(namespace.path).create_branch("dev", 2)
    branch = lance.write_dataset(pyarrow.table({"id": [5]}), branch, mode="overwrite")

    with squire.lease("docs", tag="prod", and_later=True, holder="trainer") as held:
        assert rows(held) == [1]
        held.move(as_of=then)
        assert rows(held) == [3]
        spec = namespace.leases()[0]["spec"]
        assert (spec["retain"], spec["holderIdentity"]) == ("VersionAndLater", "trainer")
    with squire.lease("docs", branch="dev") as held:
        assert (held.branch, held.version, rows(held)) == ("dev", branch.version, [5])


def test_a_move_follows_the_head_and_one_that_fails_changes_nothing(namespace: Namespace) -> None:
    with squire.lease("docs") as held:
        namespace.write(4)
        held.move()
        assert rows(held) == [4]

        with pytest.raises(squire.LeaseError, match="99") as refusal:
            held.move(99)

        assert refusal.value.reason == "VersionGone"
        assert (held.version, loss(held)) == (4, None)
        assert [
            (lease["metadata"]["name"], lease["status"]["version"]) for lease in namespace.leases()
        ] == [(held.name, 4)]
        eventually(lambda: len(namespace.pins()) == 1)


def test_a_refusal_says_why_and_leaves_nothing(namespace: Namespace) -> None:
    def refused(table: str, reason: str, words: str, **options: Any) -> None:
        with pytest.raises(squire.LeaseError, match=words) as refusal:
            squire.lease(table, **options)
        assert refusal.value.reason == reason
        assert namespace.leases() == []

    refused("dosc", "TableNotReady", "There is no LanceTable dosc")
    refused("docs", "VersionGone", "nope", tag="nope")
    refused("docs", "Rejected", "spec.version", version=0)
    refused("docs", "AccessDenied", "squire-lease-holder in namespace default", context="bare")
    refused("docs", "AccessDenied", "Set KUBECONFIG", context="missing")
    namespace.kubeconfig(token=namespace.account(("create", "get", "delete")))
    refused("docs", "AccessDenied", "cannot patch")
    namespace.kubeconfig(token="stale")
    refused("docs", "AccessDenied", "Log in")


def test_a_table_of_another_namespace_needs_its_consent_and_no_right_there(
    namespace: Namespace, tmp_path: Path
) -> None:
    lake = Namespace(tmp_path / "lake")
    with pytest.raises(squire.LeaseError, match="leaseNamespaces"):
        squire.lease(f"{lake.name}/docs")

    admin("PATCH", lake.url("lancetables/docs"), {"spec": {"leaseNamespaces": [namespace.name]}})
    with squire.lease(f"{lake.name}/docs") as held:
        assert held.uri == lake.path.as_uri()


def test_the_first_of_several_kubeconfigs_chooses_the_context(
    namespace: Namespace, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "later").write_text("current-context: bare")
    files = [tmp_path / "missing", namespace.kubeconfig(), tmp_path / "later"]
    monkeypatch.setenv("KUBECONFIG", ":".join(map(str, files)))
    with squire.lease("docs"):
        assert len(namespace.leases()) == 1


def test_a_pod_uses_its_service_account_and_namespace(
    namespace: Namespace, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "kubeconfig").unlink()
    with pytest.raises(squire.LeaseError, match="there is no kubeconfig"):
        squire.lease("docs")

    (tmp_path / "token").write_text(namespace.token)
    (tmp_path / "namespace").write_text(namespace.name)
    mounts = "kubernetes.config.incluster_config"
    monkeypatch.setattr(f"{mounts}.SERVICE_TOKEN_FILENAME", str(tmp_path / "token"))
    monkeypatch.setattr(f"{mounts}.SERVICE_CERT_FILENAME", api_server()["certificate"])
    monkeypatch.setattr("squire._cluster.POD_NAMESPACE_FILE", tmp_path / "namespace")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", api_server()["url"].rstrip("/").split(":")[-1])
    with squire.lease("docs") as held:
        assert [lease["metadata"]["name"] for lease in namespace.leases()] == [held.name]


def test_a_version_that_others_remove_is_lost_even_if_the_callback_fails(
    namespace: Namespace, caplog: pytest.LogCaptureFixture
) -> None:
    held = squire.lease("docs", version=1, duration=16, on_lost=lambda error: sys.exit(1))
    namespace.path.rename(namespace.path.with_name(f"{namespace.path.name}.dropped"))
    eventually(lambda: "on_lost failed" in caplog.text)

    sooner = {"spec": {"ttlSecondsAfterFinished": 0}}
    admin("PATCH", namespace.url(f"readerleases/{held.name}"), sooner)
    eventually(lambda: not namespace.leases())

    with pytest.raises(squire.LeaseLostError) as lost:
        held.close()
    assert lost.value.reason == "Lost"


def test_neither_a_move_nor_the_end_of_the_block_hides_a_loss(namespace: Namespace) -> None:
    with squire.lease("docs", version=1) as held:
        admin("DELETE", namespace.url(f"readerleases/{held.name}"))
        with pytest.raises(squire.LeaseLostError, match="deleted"):
            held.move()
        assert (held.version, namespace.leases()) == (1, [])

    with pytest.raises(squire.LeaseLostError, match="removed its pin"), squire.lease("docs"):
        grant = namespace.leases()[0]["status"]["grant"]
        (namespace.path / grant["pin"]).unlink()
        eventually(lambda: namespace.leases()[0]["status"]["grant"] != grant)

    with pytest.raises(KeyError), squire.lease("docs") as held:
        admin("DELETE", namespace.url(f"readerleases/{held.name}"))
        raise KeyError


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ("s3://lake/docs.lance", {}, "does not name a table"),
        ("docs", {"version": 1, "tag": "prod"}, "at most one"),
        ("docs", {"version": "prod"}, "A tag goes in tag="),
        ("docs", {"as_of": "2026-01-31"}, "time zone"),
        ("docs", {"as_of": datetime.fromisoformat("2026-01-31T08:00")}, "time zone"),
        ("docs", {"duration": 1}, "5 s or more"),
    ],
)
def test_bad_arguments(table: str, options: dict[str, Any], words: str) -> None:
    with pytest.raises((ValueError, TypeError), match=words):
        squire.lease(table, **options)
