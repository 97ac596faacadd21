"""The one module that uses the Kubernetes client."""

import atexit
import json
import os
from pathlib import Path
from typing import Any

from kubernetes import client, config

from squire._errors import ACCESS_DENIED, LeaseError, RequestFailed

POD_NAMESPACE_FILE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")

# The client writes a kubeconfig's certificates to files, and removes them at exit. A forked child
# would do that too, and its parent could then never connect again.
_remove_certificates = getattr(config.kube_config, "_cleanup_temp_files", lambda: None)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: atexit.unregister(_remove_certificates))


class Cluster:
    """The ReaderLeases of one namespace, found as kubectl would find them."""

    def __init__(self, context: str | None, namespace: str | None) -> None:
        settings = client.Configuration()
        try:
            own_namespace = _load(settings, context)
        except config.ConfigException as failure:
            raise LeaseError(
                f"Found no cluster to ask for a lease ({failure}). Set KUBECONFIG and the context"
                " as for kubectl, or run in a pod that has a service account token.",
                ACCESS_DENIED,
            ) from failure
        settings.retries = False
        self.namespace = namespace or own_namespace or _pod_namespace() or "default"
        self._api = client.CustomObjectsApi(client.ApiClient(settings))

    def send(self, verb: str, timeout: float, **arguments: object) -> dict[str, Any]:
        try:
            answer: dict[str, Any] = getattr(self._api, f"{verb}_namespaced_custom_object")(
                group="squire.dev",
                version="v1alpha1",
                plural="readerleases",
                namespace=self.namespace,
                _request_timeout=(timeout, timeout),
                **arguments,
            )
        except client.ApiException as failure:
            raise _refusal(failure) from failure
        except Exception as failure:  # Sockets, TLS and credential plugins each have their own.
            raise RequestFailed(f"{type(failure).__name__}: {failure}", 0) from failure
        return answer


def _load(settings: client.Configuration, context: str | None) -> str | None:
    """Fills in the server and the credentials, and returns the context's namespace."""
    paths = os.environ.get("KUBECONFIG") or "~/.kube/config"
    files = [Path(path).expanduser() for path in paths.split(os.pathsep)]
    found = os.pathsep.join(str(file) for file in files if file.is_file() and file.stat().st_size)
    if not found:
        if context or "KUBERNETES_SERVICE_HOST" not in os.environ:
            raise config.ConfigException(f"there is no kubeconfig at {paths}")
        config.load_incluster_config(settings)
        return None
    merged = config.kube_config.KubeConfigMerger(found)
    # kubectl takes the current context from the first file that has one, the client from the last.
    current = (file.get("current-context") for file in merged.config_files.values())
    context = context or next(filter(None, current), None)
    loader = config.kube_config.KubeConfigLoader(
        merged.config, context, config_base_path=None, config_persister=merged.save_changes
    )
    loader.load_and_set(settings)
    namespace: str | None = loader.current_context["context"].get("namespace")
    return namespace


def _pod_namespace() -> str | None:
    if "KUBERNETES_SERVICE_HOST" not in os.environ or not POD_NAMESPACE_FILE.exists():
        return None
    return os.environ.get("POD_NAMESPACE") or POD_NAMESPACE_FILE.read_text().strip()


def _refusal(failure: client.ApiException) -> RequestFailed:
    try:
        status = json.loads(failure.body or "")
        message, reason = status["message"], status.get("reason", "")
    except (ValueError, KeyError, TypeError):
        message, reason = failure.reason, ""
    cause = f"HTTP {failure.status}: {message}" if failure.status else str(message)
    return RequestFailed(cause, failure.status or 0, reason)
