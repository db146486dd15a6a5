"""Object stores, through fsspec. Each finds its own credentials, and termchurn never sees them."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import fsspec

from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import public_name
from termchurn.inputs.places.remote import Changed

# Each store's client has its own classes for a connection that failed.
CUT_SHORT = (Exception,)

_GOOGLE = "gcsfs", "Check GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`."
# Each protocol's package, and where its credentials come from.
_SERVICES = {
    "s3": ("s3fs", "Check AWS_ACCESS_KEY_ID or AWS_PROFILE. For a public bucket, set FSSPEC_S3_ANON=true."),
    "gs": _GOOGLE,
    "gcs": _GOOGLE,
    "hf": ("huggingface_hub", "Check HF_TOKEN, or run `hf auth login`."),
}
_VERSION_KEYS = ("ETag", "generation", "blob_id", "xet_hash")


@contextlib.contextmanager
def _store(url: str) -> Iterator[fsspec.AbstractFileSystem]:
    if (protocol := url.partition("://")[0].lower()) not in _SERVICES:
        raise Fault("its kind of address is not read. Give a path, or an s3://, gs://, hf:// or https:// address.")
    package, credentials = _SERVICES[protocol]
    if public_name(url) != url:
        raise Fault(f"its address holds a login or a query. {credentials}")
    try:
        yield fsspec.filesystem(protocol)
    except ImportError:
        raise Fault(f"{protocol}:// needs a package. Install it: pip install {package}") from None
    except Exception as problem:
        kind = type(problem).__name__
        if isinstance(problem, FileNotFoundError) or "ParamValidation" in kind:
            raise Fault("there is no such object or folder. Check the address.") from None
        if re.search("Permission|Credential|Profile|Token|GatedRepo", kind):
            raise Fault(f"access is denied ({kind}). {credentials}") from None
        raise


def files(url: str) -> tuple[str, list[InputFile]]:
    protocol, _, path = url.rstrip("/").partition("://")
    with _store(url) as store:
        # A process that runs again must see what has changed since.
        store.invalidate_cache()
        if re.search(r"[*?[]", root := path) and not store.isfile(path):
            root = re.split(r"[*?[]", path)[0].rpartition("/")[0]
            found = store.glob(path, detail=True)
        else:
            found = {path: store.info(path)}
        for name, info in list(found.items()):
            # Some tools mark a folder with an empty object, and an object may share a folder's name.
            if not path.endswith("**") and (info["type"] != "file" or not info["size"] or url.endswith("/")):
                found |= store.find(f"{name}/", detail=True)
        if not found:
            raise FileNotFoundError
    folders = {name[: step.start()] for name in found for step in re.finditer("/", name)}
    return f"{protocol.lower()}://{root}", [
        InputFile(address := f"{protocol.lower()}://{name}", address, "", info["size"], _version(info), has_ranges=True)
        for name, info in found.items()
        if info["type"] == "file" and (info["size"] or name.rstrip("/") not in folders)
    ]


def opened(file: InputFile, position: int) -> BinaryIO:
    with _store(file.path) as store:
        store.invalidate_cache(file.path)
        stream = store.open(file.path, cache_type="none")
        if _version(stream.details) != file.version:
            raise Changed
        stream.seek(position)
        return stream


def _version(info: dict[str, Any]) -> str | None:
    return next((f"{info[key]} {info['size']}".replace('"', "") for key in _VERSION_KEYS if info.get(key)), None)
